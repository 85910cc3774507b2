"""Ready-made vectors, as they are in a word2vec or GloVe file."""

from collections.abc import Container, Iterator
from itertools import islice

import numpy as np
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import read_lines, storage

_Entries = Iterator[tuple[str, np.ndarray]]


def read_vectors(
    location: str, setting: str, *, keys: Container[str] | None = None, limit: int | None = None
) -> dict[str, np.ndarray]:
    """In the file's order, up to its first `limit`. With `keys`, only those are kept."""
    path = storage.existing_file(location, setting)
    binary = ".bin" in (suffix.lower() for suffix in path.suffixes)
    vectors: dict[str, np.ndarray] = {}
    for key, vector in _binary(path, setting, limit) if binary else islice(_text(path, setting), limit):
        if not np.isfinite(vector).all():
            raise InputError(f"{setting}: in {path}, the vector of {key} holds nan or inf.")
        if keys is None or key in keys:
            vectors.setdefault(key, vector)
    return vectors


def _text(path: UPath, setting: str) -> _Entries:
    """word2vec starts with a line that counts the vectors and their dimensions. GloVe has none."""
    promised, width, count = 0, 0, 0
    for number, line in enumerate(read_lines(path, setting, setting=None), 1):
        fields = line.split()
        if not fields:
            continue
        if not width and len(fields) == 2 and all(map(str.isdecimal, fields)):
            promised, width = map(int, fields)
            continue
        width = width or len(fields) - 1
        # Some keys of the published GloVe files hold spaces, or are nothing but a no-break space.
        key, *values = line.rstrip().rsplit(None, width) if len(fields) > width else line.rstrip().split(" ")
        vector = _numbers(values)
        if vector is None or len(vector) != width or _numbers(key.split()[1:2] or ["-"]) is not None:
            raise InputError(
                f"{setting}: line {number} of {path} is not a key and {width or 'its'} numbers, with spaces "
                "between them. A binary word2vec file must be named .bin or .bin.gz."
            )
        count += 1
        yield key.strip(), vector
    if not count:
        raise InputError(f"{setting}: {path} holds no vector.")
    if count < promised:
        raise InputError(f"{setting}: {path} is cut short. It ends after {count:,} vectors.")


def _numbers(fields: list[str]) -> np.ndarray | None:
    try:
        return np.array(fields, dtype=np.float32) if fields else None
    except ValueError:
        return None


def _binary(path: UPath, setting: str, limit: int | None) -> _Entries:
    from gensim.models import KeyedVectors

    try:
        with storage.local_copy(path) as local:
            keyed = KeyedVectors.load_word2vec_format(str(local), binary=True, limit=limit)
    except (EOFError, OSError, ValueError) as error:
        raise InputError(f"{setting}: {path} is not a whole file in word2vec's binary format.") from error
    return zip(keyed.index_to_key, keyed.vectors, strict=True)
