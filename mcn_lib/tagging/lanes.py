"""Texts laid end to end in lanes of about one length, so that the network reads many at once, with little padding."""

import heapq
from collections.abc import Sequence

import numpy as np

# Enough for a step's products to outweigh its fixed cost, and few enough for the processor's cache.
_MOST_LANES = 64
# A product of one row is added up in another order than one of several.
_FEWEST_LANES = 2


class Lanes:
    """A gap of one step follows each text. No text is empty."""

    def __init__(self, lengths: Sequence[int]) -> None:
        sizes = np.array(lengths)
        count = int(np.clip((sizes + 1).sum() // (sizes.max() + 1), _FEWEST_LANES, _MOST_LANES))
        free, starts = [(0, lane) for lane in range(count)], [(0, 0)] * len(sizes)
        for text in np.argsort(-sizes, kind="stable").tolist():
            step, lane = starts[text] = free[0]
            heapq.heapreplace(free, (step + lengths[text] + 1, lane))
        self._shape, self._starts = (max(free)[0], count), np.array(starts, np.int64)
        self._ends = self._starts + np.column_stack([sizes, np.ones_like(sizes)])
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        steps = np.arange(sizes.sum()) + (self._starts[:, 0] - sizes.cumsum() + sizes)[self._owners]
        self._cells = steps, self._starts[self._owners, 1]

    def inputs(self, words: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
        """`rows` gives each token's row in `words`, for one text after another."""
        laid, owners = np.zeros((2, *self._shape), np.int64)
        laid[self._cells], owners[self._cells] = rows + 1, self._owners
        return {
            "words": np.pad(words, ((1, 0), (0, 0))),
            "rows": np.pad(laid, ((1, 1), (0, 0))),
            "owners": owners,
            "starts": self._starts,
            "ends": self._ends,
        }

    def in_order(self, scores: np.ndarray) -> np.ndarray:
        """A row for each token, for one text after another."""
        return scores[self._cells]
