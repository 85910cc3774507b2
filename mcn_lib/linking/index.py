"""The concepts nearest to a phrase, and the score that ranks them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcn_lib.encoders.grid import widened
from mcn_lib.linking.neighbours import Vectors

_QUERIES_AT_ONCE = 512
_SHORTLIST = 32
_VECTORS_PER_CONCEPT = 6
_FAVOURED_TERMS = 2048
# Too small to show in a score, it gives a term of two concepts to the one that it names.
_NAME_BONUS = 1e-5
# Within this distance of a concept's own term, its prior fades to nothing.
_PRIOR_FADE = 0.1
_OF_NO_CONCEPT = -9.0


class Hits(NamedTuple):
    """A row for each phrase, and a column for each shortlisted concept, best first."""

    rows: np.ndarray
    """The concepts' places in the terminology. Where a phrase's neighbours are of too few, the last are -1."""
    scores: np.ndarray
    cosines: np.ndarray
    """With the concept's nearest vector."""


class Lesson(NamedTuple):
    """What labels have taught: corrections to the scores of the concepts in `rows`."""

    rows: np.ndarray
    directions: np.ndarray
    biases: np.ndarray


Near = tuple[np.ndarray, np.ndarray]
"""For each phrase, the concepts of some vectors and the cosines with those. A concept may come several times."""


@dataclass(frozen=True)
class ConceptIndex:
    """A score is the cosine with the nearest of a concept's terms and labels, mixed with that with its center,
    plus its prior and its correction. With the defaults it is the first cosine alone.
    """

    terms: Vectors
    """In order of concept, each one's name first."""
    center_weight: float = 0.0
    centers: np.ndarray | None = None
    priors: np.ndarray | None = None
    """Zero for the concept that posts mention most, and below zero for the others."""
    labels: Vectors | None = None
    lesson: Lesson | None = None

    @property
    def concepts(self) -> int:
        return int(self.terms.owners[-1]) + 1

    def search(self, queries: np.ndarray, count: int = 1) -> Hits:
        """At least `count` concepts, if there are that many. Equals come in order of id."""
        count, queries = min(max(count, _SHORTLIST), self.concepts), queries.astype(np.float32)
        parts = (
            queries[start : start + _QUERIES_AT_ONCE] for start in range(0, len(queries), _QUERIES_AT_ONCE)
        )
        found = [self.rank(part, self.near(part, count), count) for part in parts]
        if not found:
            return Hits(np.empty((0, count), int), *np.empty((2, 0, count), np.float32))
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

    def near(self, queries: np.ndarray, count: int, left_out: np.ndarray | None = None) -> list[Near]:
        """`left_out` names a label for each query, which is not to be its neighbour."""
        wanted = _VECTORS_PER_CONCEPT * count
        found = [self.terms.nearest(queries, self._offsets, wanted)]
        if self._favoured:
            places, favoured = self._favoured
            rows, cosines = favoured.nearest(queries, self._offsets, wanted)
            found.append((places[rows], cosines))
        owners = self.terms.owners
        near = [
            (np.where(rows < 0, -1, owners[rows]), cosines + np.float32(_NAME_BONUS) * self._is_name[rows])
            for rows, cosines in found
        ]
        if self.labels:
            rows, cosines = self.labels.nearest(queries, self._offsets, wanted)
            kept = True if left_out is None else rows != left_out[:, None]
            near.append((np.where(kept, self.labels.owners[rows], -1), cosines))
        return near

    def rank(
        self, queries: np.ndarray, near: list[Near], count: int, wanted: np.ndarray | None = None
    ) -> Hits:
        """`wanted` names one of each query's near concepts, which is shortlisted however far it is."""
        rows, cosines = (np.concatenate(parts, axis=1) for parts in zip(*near, strict=True))
        rows, cosines = _picked(np.argsort(rows - cosines.astype(np.float64) / 4, axis=1), rows, cosines)
        rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = -1
        rough = np.where(
            rows < 0, _OF_NO_CONCEPT, cosines if self._offsets is None else cosines + self._offsets[rows]
        )
        if wanted is not None:
            rough[rows == wanted[:, None]] = np.inf
        rows, cosines = _picked(np.sort(np.argsort(-rough, axis=1, kind="stable")[:, :count]), rows, cosines)
        scores = self._scores(queries, rows, cosines)
        scores[rows < 0], cosines[rows < 0] = _OF_NO_CONCEPT, -1
        return Hits(*_picked(np.argsort(-scores, axis=1, kind="stable"), rows, scores, cosines))

    def _scores(self, queries: np.ndarray, rows: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        scores = cosines.copy()
        if self.centers is not None:
            to_centers = np.einsum("qd,qcd->qc", queries, widened(self.centers[rows]))
            scores += self.center_weight * (to_centers - cosines)
        if self.priors is not None:
            scores += self.priors[rows] * np.clip((1 - cosines) / _PRIOR_FADE, 0, 1)
        if self.lesson:
            places, corrections = self._corrections
            directions = corrections.directions[places[rows]]
            scores += (queries[:, None] * directions).sum(axis=2) + corrections.biases[places[rows]]
        return scores

    @cached_property
    def _is_name(self) -> np.ndarray:
        return np.diff(self.terms.owners, prepend=-1) > 0

    @cached_property
    def _corrections(self) -> tuple[np.ndarray, Lesson]:
        """The lesson with a last row of zeros, and each concept's row in it."""
        assert self.lesson is not None
        rows, directions, biases = self.lesson
        places = np.full(self.concepts, -1)
        places[rows] = np.arange(len(rows))
        return places, Lesson(rows, np.pad(directions, ((0, 1), (0, 0))), np.pad(biases, (0, 1)))

    @cached_property
    def _offsets(self) -> np.ndarray | None:
        if not self.lesson:
            return self.priors
        places, corrections = self._corrections
        return corrections.biases[places] + (0 if self.priors is None else self.priors)

    @cached_property
    def _favoured(self) -> tuple[np.ndarray, Vectors] | None:
        """An approximate search knows no prior, so the terms that gain most by theirs are compared in full."""
        if self.terms.lists is None or self._offsets is None:
            return None
        places = np.sort(np.argsort(-self._offsets[self.terms.owners], kind="stable")[:_FAVOURED_TERMS])
        return places, Vectors(self.terms.vectors[places], self.terms.owners[places])


def _picked(columns: np.ndarray, *arrays: np.ndarray) -> list[np.ndarray]:
    return [np.take_along_axis(array, columns, axis=1) for array in arrays]
