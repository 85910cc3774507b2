"""The concepts nearest to a phrase, and the score that ranks them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcn_lib.linking import scores as rules
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.sieve import products
from mcn_lib.linking.wordings import Wordings

_QUERIES_AT_ONCE = 256
_SHORTLIST = 16
_FAVOURED_TERMS = 2048
# Too small to show in a score, it gives a term of two concepts to the one that it names.
_NAME_BONUS = 1e-5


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


class Neighbours(NamedTuple):
    terms: Near
    wordings: Near | None
    labels: Near | None


@dataclass(frozen=True)
class ConceptIndex:
    """docs/methods.md gives the score. With the defaults it is the cosine with a concept's nearest term."""

    terms: Vectors
    """In order of concept, each one's name first."""
    center_weight: float = 0.0
    centers: np.ndarray | None = None
    priors: np.ndarray | None = None
    """Zero for the concept that posts mention most, and below zero for the others."""
    wordings: Wordings | None = None
    labels: Vectors | None = None
    lesson: Lesson | None = None

    @property
    def concepts(self) -> int:
        return int(self.terms.owners[-1]) + 1

    def search(self, queries: np.ndarray, count: int = 1) -> Hits:
        """About `count` concepts or more, if there are that many. Equals come in order of id."""
        count, queries = min(max(count, _SHORTLIST), self.concepts), queries.astype(np.float32)
        parts = (
            queries[start : start + _QUERIES_AT_ONCE] for start in range(0, len(queries), _QUERIES_AT_ONCE)
        )
        found = [self.rank(part, self.near(part, count), count) for part in parts]
        if not found:
            return Hits(np.empty((0, count), int), *np.empty((2, 0, count), np.float32))
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

    def near(self, queries: np.ndarray, count: int, left_out: np.ndarray | None = None) -> Neighbours:
        """`left_out` names a label for each query, which is not to be its neighbour."""
        places, cosines = self.terms.nearest(queries, self.priors, count)
        if self._favoured:
            favoured_places, favoured = self._favoured
            more = favoured.nearest(queries, self.priors, count)
            places, cosines = np.hstack([places, favoured_places[more[0]]]), np.hstack([cosines, more[1]])
        terms = _owners(self.terms, places), cosines + np.float32(_NAME_BONUS) * self._is_name[places]
        wordings = labels = None
        if self.wordings:
            places, cosines = self.wordings.vectors.nearest(queries, None, count)
            wordings = _owners(self.wordings.vectors, places), cosines
        if self.labels:
            places, cosines = self.labels.nearest(queries, self.priors, count)
            if left_out is not None:
                places = np.where(places == left_out[:, None], -1, places)
            labels = _owners(self.labels, places), cosines
        return Neighbours(terms, wordings, labels)

    def rank(
        self, queries: np.ndarray, near: Neighbours, count: int, wanted: np.ndarray | None = None
    ) -> Hits:
        """`wanted` names one of each query's near concepts, which is shortlisted however far it is."""
        rows = self._shortlist(near, count, wanted)
        scores, cosines = self._by_terms(queries, rows, near.terms)
        if near.wordings:
            scores, cosines = self._by_wordings(queries, rows, near.wordings, scores, cosines)
        if near.labels:
            scores, cosines = self._by_labels(queries, rows, near.labels, scores, cosines)
        scores[rows < 0] = rules.OF_NO_CONCEPT
        if self.wordings and self.wordings.directions:
            penalties = rules.direction_penalties(
                scores, cosines, self.wordings.directions.agreement(queries, rows)
            )
            scores, cosines = scores - penalties, cosines - penalties
        scores[rows < 0], cosines[rows < 0] = rules.OF_NO_CONCEPT, -1
        return Hits(*_picked(np.argsort(-scores, axis=1, kind="stable"), rows, scores, cosines))

    def _shortlist(self, near: Neighbours, count: int, wanted: np.ndarray | None) -> np.ndarray:
        """In order of concept. Wordings and labels are discounted, or they would crowd out the concepts with none."""
        found = [near.terms]
        for others, allowance in ((near.wordings, rules.FOR_WORDINGS), (near.labels, rules.FOR_LABELS)):
            if others:
                found.append((others[0], others[1] - allowance.at(_closest(others))[:, None] / 2))
        rows, cosines = map(np.hstack, zip(*found, strict=True))
        rows, cosines = _picked(np.argsort(rows - cosines.astype(np.float64) / 4, axis=1), rows, cosines)
        rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = -1
        rough = cosines if self.priors is None else cosines + self.priors[rows]
        rough[rows < 0] = rules.OF_NO_CONCEPT
        if wanted is not None:
            rough[rows == wanted[:, None]] = np.inf
        return _picked(np.sort(np.argsort(-rough, axis=1, kind="stable")[:, :count]), rows)[0]

    def _by_terms(self, queries: np.ndarray, rows: np.ndarray, near: Near) -> tuple[np.ndarray, np.ndarray]:
        # A concept that only its wordings brought here is credited with the farthest term that was found.
        farthest = np.where(near[0] < 0, 1, near[1]).min(axis=1)
        cosines = np.maximum(_nearest_of(rows, near), farthest[:, None])
        scores = cosines + self._prior(rows, cosines)
        if self.centers is not None:
            scores += self.center_weight * (products(queries, self.centers, rows) - cosines)
        return scores, cosines

    def _by_wordings(
        self, queries: np.ndarray, rows: np.ndarray, near: Near, before: np.ndarray, to_terms: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        assert self.wordings is not None
        places, cosines = self.wordings.places(rows), np.maximum(to_terms, _nearest_of(rows, near))
        to_centers = products(queries, self.wordings.centers, places)
        after = cosines + self._prior(rows, cosines)
        after += self.center_weight * rules.fading(cosines) * (to_centers - cosines)
        return rules.shared(before, after, places >= 0, rules.FOR_WORDINGS.at(_closest(near))), cosines

    def _by_labels(
        self, queries: np.ndarray, rows: np.ndarray, near: Near, before: np.ndarray, to_others: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        assert self.labels is not None
        cosines = np.maximum(to_others, _nearest_of(rows, near))
        after = before + (1 - self.center_weight) * (cosines - to_others)
        after += (1 - rules.fading(cosines)) * np.maximum(cosines - after, 0) * (cosines > to_others)
        if self.lesson:
            places, corrections = self._corrections
            directions = corrections.directions[places[rows]]
            after += (queries[:, None] * directions).sum(axis=2) + corrections.biases[places[rows]]
        has = np.isin(rows, self.labels.owners)
        return rules.shared(before, after, has, rules.FOR_LABELS.at(_closest(near))), cosines

    def _prior(self, rows: np.ndarray, cosines: np.ndarray) -> np.ndarray | float:
        return 0 if self.priors is None else self.priors[rows] * rules.fading(cosines)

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
    def _favoured(self) -> tuple[np.ndarray, Vectors] | None:
        """A search through lists knows no prior, so the terms that gain most by theirs are compared in full."""
        if self.terms.lists is None or self.priors is None:
            return None
        places = np.sort(np.argsort(-self.priors[self.terms.owners], kind="stable")[:_FAVOURED_TERMS])
        return places, Vectors(self.terms.vectors[places], self.terms.owners[places])


def _picked(columns: np.ndarray, *arrays: np.ndarray) -> list[np.ndarray]:
    return [np.take_along_axis(array, columns, axis=1) for array in arrays]


def _owners(vectors: Vectors, places: np.ndarray) -> np.ndarray:
    return np.where(places < 0, -1, vectors.owners[places])


def _closest(near: Near) -> np.ndarray:
    return np.where(near[0] < 0, -1, near[1]).max(axis=1)


def _nearest_of(rows: np.ndarray, near: Near) -> np.ndarray:
    """Each concept's largest cosine among those found, or -1."""
    owners, cosines = near
    is_own = rows[:, :, None] == owners[:, None]
    return np.broadcast_to(cosines[:, None], is_own.shape).max(axis=2, initial=-1, where=is_own)
