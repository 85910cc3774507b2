"""Word vectors, and a phrase as their sum. Their lengths are kept, since the paper sums them as they are."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.preprocessing import normalize
from upath import UPath

from mcn_lib.encoders.vector_files import read_vectors
from mcn_lib.encoders.word2vec import fit_word2vec
from mcn_lib.files import storage
from mcn_lib.translation.glove import cooccurrences, fit_glove
from mcn_lib.translation.sentences import Words
from mcn_lib.translation.settings import TranslationSettings
from mcn_lib.translation.texts import Texts


class Vectors(NamedTuple):
    rows: dict[str, int]
    matrix: np.ndarray | None
    """None for one-hot vectors."""

    @classmethod
    def of(cls, vocabulary: Sequence[str], matrix: np.ndarray | None = None) -> "Vectors":
        return cls({word: row for row, word in enumerate(vocabulary)}, matrix)

    @classmethod
    def one_hot(cls, names: Sequence[Words]) -> "Vectors":
        """A word of no name needs no column: it only lengthens a phrase's vector."""
        return cls.of(sorted({word for name in names for word in name}))

    def save(self, path: UPath) -> None:
        assert self.matrix is not None
        storage.write_table(
            path, pa.table({"word": list(self.rows), "vector": storage.to_lists(self.matrix)})
        )

    @classmethod
    def load(cls, path: UPath) -> "Vectors":
        table = storage.read_table(path)
        return cls.of(table["word"].to_pylist(), storage.to_matrix(table["vector"]))

    def directions(self, phrases: Sequence[Words]) -> np.ndarray | sparse.csr_array:
        """A unit vector for each phrase, or zeros if it has no known word."""
        places = [
            (n, self.rows[word]) for n, phrase in enumerate(phrases) for word in phrase if word in self.rows
        ]
        positions = tuple(np.array(places, dtype=int).reshape(-1, 2).T)
        counts = sparse.csr_array(
            (np.ones(len(places), np.float32), positions), (len(phrases), len(self.rows))
        )
        if self.matrix is not None:
            return normalize(counts @ self.matrix)
        lengths = np.sqrt([sum(n * n for n in Counter(phrase).values()) or 1 for phrase in phrases])
        return sparse.csr_array(counts / lengths[:, None].astype(np.float32))


def train_vectors(texts: Texts, settings: TranslationSettings, seed: int) -> Vectors:
    if settings.vectors == "cbow":
        options = {"vector_size": settings.dimensions, "window": settings.window, "sg": 0, "min_count": 1}
        keyed = fit_word2vec(texts.texts, settings.cbow_epochs, seed, **options)
        return Vectors.of(keyed.index_to_key, keyed.vectors)
    rows = Vectors.of(texts.vocabulary).rows
    counts = cooccurrences(
        ([rows[word] for word in text] for text in texts.texts), len(rows), settings.window
    )
    words, contexts = fit_glove(counts, settings.dimensions, settings.glove_epochs, seed)
    return Vectors(rows, (words + contexts)[:, :-1])


def load_vectors(file: str, most: int) -> Vectors:
    """Phrases are in lower case. Of "Pain" and "pain", the file's first is kept."""
    lowered: dict[str, np.ndarray] = {}
    for word, vector in read_vectors(file, "translation.file", limit=most).items():
        lowered.setdefault(word.lower(), vector)
    return Vectors.of(list(lowered), np.stack(list(lowered.values())))
