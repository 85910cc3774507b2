"""Boosted decision trees as plain numbers, which outlast any release of the library that fitted them."""

from typing import Any

import numpy as np


class Trees:
    """Every tree is complete and of one depth. The children of node n are 2n + 1 and, above its threshold, 2n + 2."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self._names: list[str] = stored["features"]
        self._columns, self._thresholds, self._leaves = map(np.array, zip(*stored["trees"], strict=True))

    def log_odds(self, features: dict[str, np.ndarray]) -> np.ndarray:
        values = np.array([features[name] for name in self._names], np.float32)
        size, inner_nodes = values.shape[1], self._columns.shape[1]
        odds = np.zeros(size)
        for columns, thresholds, leaves in zip(self._columns, self._thresholds, self._leaves, strict=True):
            goes_right = (values[columns] > thresholds[:, None].astype(np.float32)).ravel()
            nodes, rows = np.zeros(size, int), np.arange(size)
            for _ in range(inner_nodes.bit_length()):
                nodes += nodes + 1 + goes_right[nodes * size + rows]
            odds += leaves[nodes - inner_nodes]
        return odds
