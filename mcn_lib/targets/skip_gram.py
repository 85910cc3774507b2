"""Skip-gram with negative sampling over sequences of vertices, which every graph method ends in."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Vectors mean little before about this many updates, however small the graph.
_MIN_VERTICES_SEEN = 500_000
_MAX_EPOCHS = 100
# Past this, one thread takes some twenty minutes for each pass.
_MANY_VERTICES_SEEN = 50_000_000


class Embedding(NamedTuple):
    """A row for each vertex, of zeros where no sequence holds it."""

    vectors: np.ndarray
    contexts: np.ndarray

    @classmethod
    def blank(cls, vertex_count: int, dimensions: int) -> "Embedding":
        return cls(*np.zeros((2, vertex_count, dimensions), dtype=np.float32))


def fit_skip_gram(
    sequences: Iterable[Sequence[int]],
    start: Embedding,
    window: int,
    epochs: int | None,
    seed: int,
    *,
    own_context: bool = False,
) -> Embedding:
    """A vertex starts at its row of `start`, or at random if that is zero. The sequences go by way of the disk.

    With `own_context`, one vector serves a vertex in both roles.
    """
    from gensim.models import Word2Vec

    result = Embedding.blank(*start.vectors.shape)
    # One thread, because gensim's threads race and the vectors would differ from run to run.
    model = Word2Vec(
        vector_size=start.vectors.shape[1], window=window, sg=1, min_count=1, sample=0, workers=1, seed=seed
    )
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "sequences.txt")
        with corpus.open("w") as stream:
            stream.writelines(" ".join(map(str, sequence)) + "\n" for sequence in sequences)
        model.build_vocab(corpus_file=str(corpus))
        if not len(model.wv):
            return result
        rows = np.array(model.wv.index_to_key, dtype=int)
        placed = start.vectors[rows].any(axis=1)
        model.wv.vectors[placed] = start.vectors[rows[placed]]
        model.syn1neg = model.wv.vectors if own_context else start.contexts[rows]
        total = model.corpus_total_words
        epochs = epochs or (1 if total > _MANY_VERTICES_SEEN else 2)
        passes = max(epochs, min(-(-_MIN_VERTICES_SEEN // total), _MAX_EPOCHS))
        model.train(corpus_file=str(corpus), total_words=total, epochs=passes)
    result.vectors[rows], result.contexts[rows] = model.wv.vectors, model.syn1neg
    return result
