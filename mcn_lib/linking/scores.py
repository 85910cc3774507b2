"""The rules by which cosines become a concept's score. Each array has a row for a phrase, a column for a concept."""

from typing import NamedTuple

import numpy as np

from mcn_lib.linking.directions import CLEAR

OF_NO_CONCEPT = -9.0

# Within this distance of one of a concept's own vectors, what else counts fades to nothing.
_FADE = 0.1
_SAME_PHRASE = 0.98
_AGAINST_ITS_DIRECTION = np.float32(0.4)
# Enough to fall below the threshold of the shortest terminology.
_IN_DOUBT = np.float32(0.8)


class Allowance(NamedTuple):
    """The most that a concept is given for lacking what its rivals have."""

    most: float
    per_distance: float
    """A phrase that is all but a known wording or label leaves little to allow."""

    def at(self, nearest: np.ndarray) -> np.ndarray:
        return np.minimum(self.most, self.per_distance * (1 - nearest), dtype=np.float32)


FOR_WORDINGS = Allowance(0.2, 3)
FOR_LABELS = Allowance(0.3, 4)


def fading(cosines: np.ndarray) -> np.ndarray:
    return np.clip((1 - cosines) / _FADE, 0, 1)


def shared(before: np.ndarray, after: np.ndarray, has: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The scores `after` wordings or labels, where a concept that has none gains what the best of the others did.

    More vectors bring any phrase closer, even a neighbour's. So they choose among the concepts that have them, and
    the scores `before` decide between those and the rest.
    """
    best_before, best_after = (np.where(has, scores, OF_NO_CONCEPT).max(axis=1) for scores in (before, after))
    return np.where(has, after, before + np.minimum(best_after - best_before, allowed)[:, None])


def direction_penalties(scores: np.ndarray, cosines: np.ndarray, agreement: np.ndarray) -> np.ndarray:
    """A concept that the phrase points away from falls back.

    If the best, before or after that, is in doubt, all fall back, and the model abstains.
    """
    agreement = np.where(cosines >= _SAME_PHRASE, 1, agreement)
    penalties = _AGAINST_ITS_DIRECTION * (agreement < 0)
    best = np.column_stack([scores.argmax(axis=1), (scores - penalties).argmax(axis=1)])
    in_doubt = (np.take_along_axis(agreement, best, axis=1) < CLEAR).any(axis=1, keepdims=True)
    return penalties + _IN_DOUBT * in_doubt
