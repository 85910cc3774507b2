"""Which way a phrase points. An encoder puts "gained weight" close to Weight loss, since both are about weight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcn_lib.encoders.grid import snapped, unit
from mcn_lib.encoders.phrase_encoder import Encodes
from mcn_lib.terminology import Concept
from mcn_lib.terminology.wordings import Entry, entries
from mcn_lib.terminology.wordings.attaching import Attachment, texts
from mcn_lib.text.rewording import statement_of

CLEAR = 0.35
"""With less agreement than this, a phrase's direction is in doubt."""

_RIDGE = 0.3
_WEIGHT_OF_A_TOPIC = 3
_LIKE_A_SIDE = 0.7
_CONCEPTS_AT_ONCE = 20_000


class Directions(NamedTuple):
    """An axis runs from the wordings of an entry's opposites to its own, even if no concept is that opposite."""

    axis_of: np.ndarray
    """For each concept. The last axis, -1, is of those with no direction, and agrees with every phrase."""
    axes: np.ndarray
    middles: np.ndarray
    reaches: np.ndarray

    @classmethod
    def fit(
        cls, concepts: Sequence[Concept], centers: np.ndarray, attachment: Attachment, encoder: Encodes
    ) -> "Directions | None":
        """A concept with no wordings takes the axis of an entry that its terms are like, and clearly side with."""
        sides = [attachment.sides.get(concept.concept_id) for concept in concepts]
        if not (stated := {side: axis for axis, side in enumerate(dict.fromkeys(filter(None, sides)))}):
            return None
        names = {name for side in stated for name in (side.names[0], *side.opposites)}
        vectors = {name: encoder.encode(texts([entries()[name]])) for name in names}
        own = [vectors[side.names[0]] for side in stated]
        other = (np.vstack([vectors[name] for name in side.opposites]) for side in stated)
        fits = map(_axis, own, other, (encoder.encode(_topics(side)) for side in stated))
        axes, middles, reaches = zip(*fits, (np.zeros(centers.shape[1]), -1, 1), strict=True)
        axis_of = np.array([stated[side] if side else -1 for side in sides], np.int32)
        fitted = cls(axis_of, *(np.array(part, np.float32) for part in (axes, middles, reaches)))
        means = unit(np.array([each.mean(axis=0) for each in own]))
        bare = np.flatnonzero([concept.concept_id not in attachment.entries_of for concept in concepts])
        for start in range(0, len(bare), _CONCEPTS_AT_ONCE):
            some = centers[rows := bare[start : start + _CONCEPTS_AT_ONCE]].astype(np.float32)
            likeness = np.where(fitted._places(some)[:, :-1] >= CLEAR, some @ means.T, -1)
            axis_of[rows] = np.where(likeness.max(axis=1) >= _LIKE_A_SIDE, likeness.argmax(axis=1), -1)
        return fitted

    def agreement(self, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each query and each of its concepts: 1 at the concept's own wordings, and -1 at its opposite's."""
        return np.take_along_axis(self._places(queries), self.axis_of[rows], axis=1)

    def _places(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors @ self.axes.T - self.middles) / self.reaches


def _topics(side: Entry) -> list[str]:
    """What both sides speak of, such as "sex drive". Alone, it states neither."""
    both = texts([side]), texts(entries()[name] for name in side.opposites)
    own, other = ({s.subject for s in map(statement_of, some) if s and s.is_of_amount} for some in both)
    return [f"{word}{topic}" for topic in sorted((own & other).difference(*both)) for word in ("", "my ")]


def _axis(own: np.ndarray, other: np.ndarray, topics: np.ndarray) -> tuple[np.ndarray, float, float]:
    """A ridge regression, and where the two sides lie along it. The line between their means errs twice as often."""
    parts = own, other, topics.repeat(_WEIGHT_OF_A_TOPIC, axis=0)
    points, wanted = np.vstack(parts).astype(np.float64), np.repeat([1, -1, 0], list(map(len, parts)))
    points -= points.mean(axis=0)
    shares = np.linalg.solve(points @ points.T + _RIDGE * np.eye(len(points)), wanted - wanted.mean())
    (axis,) = snapped(unit(shares[None] @ points))
    high, low = (own @ axis).mean(), (other @ axis).mean()
    return axis, (high + low) / 2, (high - low) / 2
