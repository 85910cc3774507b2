"""Word vectors, trained with gensim or read from a file, and phrases as their average."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from sklearn.preprocessing import normalize
from upath import UPath

from mcn_lib.encoders.settings import WordVectorSettings
from mcn_lib.encoders.word2vec import fit_word2vec
from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.text.tokens import words


@dataclass(frozen=True)
class WordVectors:
    rows: dict[str, int]
    matrix: np.ndarray

    @classmethod
    def of(cls, vocabulary: Sequence[str], matrix: np.ndarray) -> "WordVectors":
        rows: dict[str, int] = {}
        for row, word in enumerate(vocabulary):
            # Phrases are in lower case. Of "Pain" and "pain", the more frequent comes first.
            rows.setdefault(word.lower(), row)
        return cls({word: row for row, word in enumerate(rows)}, normalize(matrix[list(rows.values())]))

    def average(self, phrases: Sequence[str]) -> np.ndarray:
        """For each phrase key, the direction of its known words' mean. Its length is the share that is known."""
        vectors = np.zeros((len(phrases), self.matrix.shape[1]), dtype=np.float32)
        for position, phrase in enumerate(phrases):
            spelled = phrase.split()
            if known := [self.rows[word] for word in spelled if word in self.rows]:
                total = self.matrix[known].sum(axis=0)
                vectors[position] = total * (
                    len(known) / len(spelled) / max(float(np.linalg.norm(total)), 1e-9)
                )
        return vectors

    def save(self, path: UPath) -> None:
        storage.write_table(
            path, pa.table({"word": list(self.rows), "vector": storage.to_lists(self.matrix)})
        )

    @classmethod
    def load(cls, path: UPath) -> "WordVectors":
        table = storage.read_table(path)
        rows = {word: row for row, word in enumerate(table["word"].to_pylist())}
        return cls(rows, storage.to_matrix(table["vector"]))


def train_word_vectors(
    texts: Iterable[str], settings: WordVectorSettings, min_count: int, seed: int
) -> WordVectors:
    keyed = fit_word2vec(
        map(words, texts),
        settings.epochs,
        seed,
        vector_size=settings.dimensions,
        min_count=min_count,
        max_final_vocab=settings.max_words,
    )
    if not len(keyed):
        raise InputError(
            "The posts are too few to train word vectors on. Add more, or set word_vectors.file."
        )
    return WordVectors.of(keyed.index_to_key, keyed.vectors)


def read_word_vectors(path: UPath, max_words: int) -> WordVectors:
    from gensim.models import KeyedVectors

    try:
        with storage.local_copy(path) as local:
            binary = ".bin" in path.suffixes
            keyed = KeyedVectors.load_word2vec_format(str(local), binary=binary, limit=max_words)
    except (EOFError, OSError, ValueError) as error:
        raise InputError(
            f"word_vectors.file: {path} is not in word2vec format, which starts with a line holding the "
            "number of words and of dimensions. A binary file must be named .bin or .bin.gz."
        ) from error
    return WordVectors.of(keyed.index_to_key, keyed.vectors)
