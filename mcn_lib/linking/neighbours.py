"""The vectors nearest to a query: by comparing with all, through a sieve, or through FAISS where there are too many."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mcn_lib.encoders.grid import snapped
from mcn_lib.linking.sieve import Sieve, products

_NEIGHBOURS = 192
_VECTORS_PER_CONCEPT = 6
_COSINES_PER_PRODUCT = 1 << 22
_BLOCK = 16
_LISTS_PER_ROOT = 4
_TRAINING_VECTORS_PER_LIST = 40
_TRAINING_ROUNDS = 6
_PROBED_LISTS = 32
_VECTORS_PER_ADDITION = 50_000
# With more, the lists are quicker, and every worker would hold too large a sieve of its own.
_MOST_SIEVED = 200_000
# A sieve keeps one vector of each block, so it must have many more blocks than concepts are wanted.
_SIEVED_PER_CONCEPT = 256


class Vectors:
    """Each belongs to a concept. An approximate search has `lists`, an inverted-file index, or is `sieved`."""

    def __init__(
        self, vectors: np.ndarray, owners: np.ndarray, lists: Any = None, *, sieved: bool = False
    ) -> None:
        self.vectors, self.owners, self.lists, self.sieved = vectors, owners, lists, sieved

    def searchable(self, most_exact: int, saved_lists: Path | None = None) -> "Vectors":
        """With the kind of search that suits their number."""
        if len(self.vectors) <= most_exact:
            return self
        if len(self.vectors) <= _MOST_SIEVED:
            return Vectors(self.vectors, self.owners, sieved=True)
        return (
            Vectors(self.vectors, self.owners, load_lists(saved_lists)) if saved_lists else self.with_lists()
        )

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
        lists = faiss.IndexIVFScalarQuantizer(centroids, width, count, half, metric, False)
        lists.is_trained, lists.nprobe = True, _PROBED_LISTS
        for start in range(0, size, _VECTORS_PER_ADDITION):
            lists.add(self.vectors[start : start + _VECTORS_PER_ADDITION].astype(np.float32))
        return Vectors(self.vectors, self.owners, lists)

    def nearest(
        self, queries: np.ndarray, offsets: np.ndarray | None, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and their cosines, in no order, enough for about `count` concepts. A row of -1 is none.

        `offsets` are added to each concept's cosines for the choice, unless there are lists.
        """
        if self.sieved and count * _SIEVED_PER_CONCEPT <= len(self.vectors):
            rows = self._sieve.candidates(queries, offsets, count)
            return rows, products(queries, self.vectors, rows)
        count = min(max(_VECTORS_PER_CONCEPT * count, _NEIGHBOURS), len(self.vectors))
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
    def _sieve(self) -> Sieve:
        return Sieve(self.vectors, self.owners)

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
