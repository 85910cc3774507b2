"""The vectors nearest to a query: by comparing with all, or through FAISS where there are too many."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mcn_lib.encoders.grid import snapped

_NEIGHBOURS = 192
_COSINES_PER_PRODUCT = 1 << 22
_BLOCK = 16
_LISTS_PER_ROOT = 4
_TRAINING_VECTORS_PER_LIST = 40
_TRAINING_ROUNDS = 6
_PROBED_LISTS = 32
_VECTORS_PER_ADDITION = 50_000
# 16 bits give the same cosines from half the memory, a little more slowly.
_MOST_VECTORS_IN_32_BITS = 100_000


class Vectors:
    """Each belongs to a concept. `lists` is an inverted-file index over them, if they are searched approximately."""

    def __init__(self, vectors: np.ndarray, owners: np.ndarray, lists: Any = None) -> None:
        self.vectors, self.owners, self.lists = vectors, owners, lists

    def with_lists(self) -> "Vectors":
        faiss = _faiss()
        size, width = self.vectors.shape
        count = min(_LISTS_PER_ROOT * math.isqrt(size), max(size // _TRAINING_VECTORS_PER_LIST, 1))
        sample = np.random.default_rng(0).permutation(size)[: count * _TRAINING_VECTORS_PER_LIST]
        clusters = faiss.Kmeans(
            width, count, niter=_TRAINING_ROUNDS, spherical=True, min_points_per_centroid=1
        )
        clusters.train(self.vectors[np.sort(sample)].astype(np.float32))
        # On the grid too, so that the lists which a query probes do not depend on its batch.
        centroids = faiss.IndexFlatIP(width)
        centroids.add(snapped(clusters.centroids))
        metric, half = faiss.METRIC_INNER_PRODUCT, faiss.ScalarQuantizer.QT_fp16
        if size <= _MOST_VECTORS_IN_32_BITS:
            lists = faiss.IndexIVFFlat(centroids, width, count, metric)
        else:
            lists = faiss.IndexIVFScalarQuantizer(centroids, width, count, half, metric, False)
        lists.is_trained, lists.nprobe = True, _PROBED_LISTS
        for start in range(0, size, _VECTORS_PER_ADDITION):
            lists.add(self.vectors[start : start + _VECTORS_PER_ADDITION].astype(np.float32))
        return Vectors(self.vectors, self.owners, lists)

    def nearest(
        self, queries: np.ndarray, offsets: np.ndarray | None, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and their cosines, in no order. A row of -1 is none.

        `offsets` are added to each concept's cosines for the choice, unless the search is approximate.
        """
        count = min(max(count, _NEIGHBOURS), len(self.vectors))
        if self.lists is not None:
            return self._probed(queries, count)
        added = None if offsets is None else offsets[self.owners]
        found = [_largest(cosines, added, count) for cosines in self._cosines(queries)]
        return np.concatenate([rows for rows, _ in found]), np.concatenate([values for _, values in found])

    def _probed(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Like queries go one after another, and find their lists still in the processor's cache."""
        closeness, probed = self.lists.quantizer.search(queries, self.lists.nprobe)
        order = np.lexsort(np.sort(probed).T[::-1])
        cosines, rows = self.lists.search_preassigned(queries[order], count, probed[order], closeness[order])
        back = np.argsort(order)
        return rows[back], np.maximum(cosines[back], -1)

    def _cosines(self, queries: np.ndarray) -> Iterator[np.ndarray]:
        size = max(_COSINES_PER_PRODUCT // len(self.vectors), 1)
        return (queries[start : start + size] @ self._whole.T for start in range(0, len(queries), size))

    @cached_property
    def _whole(self) -> np.ndarray:
        return np.asarray(self.vectors, np.float32)


def save_lists(lists: Any, path: Path) -> None:
    _faiss().write_index(lists, str(path))


def load_lists(path: Path) -> Any:
    """Mapped into memory, so that the workers of a host share it."""
    faiss = _faiss()
    return faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)


def _faiss() -> Any:
    import faiss

    # A Spark task has one core, and on macOS its OpenMP threads clash with torch's.
    faiss.omp_set_num_threads(1)
    return faiss


def _largest(cosines: np.ndarray, added: np.ndarray | None, count: int) -> tuple[np.ndarray, np.ndarray]:
    merits = cosines if added is None else cosines + added
    queries, size = merits.shape
    blocks, rows = size // _BLOCK, np.broadcast_to(np.arange(size), merits.shape)
    if blocks > 2 * count:
        # The largest values lie in the blocks with the largest maxima, which are far quicker to rank.
        maxima = merits[:, : blocks * _BLOCK].reshape(queries, _BLOCK, blocks).max(axis=1)
        chosen = _top(maxima, count)[:, :, None] + blocks * np.arange(_BLOCK)
        rows = np.concatenate([chosen.reshape(queries, -1), rows[:, blocks * _BLOCK :]], axis=1)
        merits = np.take_along_axis(merits, rows, axis=1)
    rows = np.take_along_axis(rows, _top(merits, count), axis=1)
    return rows, np.take_along_axis(cosines, rows, axis=1)


def _top(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, -count, axis=1)[:, -count:]
