"""Scores as probabilities: a softmax over a phrase's best candidates and "none of them"."""

from typing import NamedTuple

import numpy as np

CALIBRATED_CANDIDATES = 10


class Calibration(NamedTuple):
    log_sharpness: float = 3.0
    none_score: float = 0.6
    """The score at which a lone candidate is as likely wrong as right."""

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """For scores that are best first. Those past the first few share nothing of the total."""
        best = self._log_shares(scores)[:, :1]
        return np.exp(best + np.exp(self.log_sharpness) * (scores - scores[:, :1]))

    @classmethod
    def fit(cls, scores: np.ndarray, is_right: np.ndarray) -> "Calibration":
        """By maximum likelihood, with a pull to the defaults that matters only when labels are few."""
        from scipy.optimize import minimize

        right = is_right[:, :CALIBRATED_CANDIDATES]
        outcomes = np.column_stack([right, ~right.any(axis=1)])

        def cost(values: np.ndarray) -> float:
            pull = ((values - cls()) ** 2 * (2, 10)).sum()
            return pull - cls(*values)._log_shares(scores)[outcomes].sum()

        return cls(*map(float, minimize(cost, cls(), method="Nelder-Mead").x.round(4)))

    def _log_shares(self, scores: np.ndarray) -> np.ndarray:
        options = np.column_stack([scores[:, :CALIBRATED_CANDIDATES], np.full(len(scores), self.none_score)])
        sharpened = np.exp(self.log_sharpness) * options
        return sharpened - np.logaddexp.reduce(sharpened, axis=1, keepdims=True)
