"""Measures of disproportionality, each with its 95% interval. They take arrays, and give NaN where undefined."""

from typing import NamedTuple

import numpy as np
from scipy import special

Z = 1.959963984540054
_SHRINKAGE, _TAIL = 0.5, 0.025


class Estimate(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def reporting_odds_ratio(
    cases: np.ndarray, total: np.ndarray, others: np.ndarray, other_total: np.ndarray
) -> Estimate:
    """With Woolf's interval."""
    a, b, c, d = _four_cells(cases, total, others, other_total)
    return _on_a_log_scale(a * d / (b * c), 1 / a + 1 / b + 1 / c + 1 / d)


def proportional_reporting_ratio(
    cases: np.ndarray, total: np.ndarray, others: np.ndarray, other_total: np.ndarray
) -> Estimate:
    a, b, c, d = _four_cells(cases, total, others, other_total)
    return _on_a_log_scale(a / (a + b) / (c / (c + d)), 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d))


def information_component(observed: np.ndarray, expected: np.ndarray) -> Estimate:
    """As Norén, Hopstadius and Bate (2013) shrink it, with the gamma posterior's interval."""
    shape, rate = observed + _SHRINKAGE, expected + _SHRINKAGE
    bounds = (special.gammaincinv(shape, tail) for tail in (_TAIL, 1 - _TAIL))
    return Estimate(*(np.log2(count / rate) for count in (shape, *bounds)))


def _four_cells(
    cases: np.ndarray, total: np.ndarray, others: np.ndarray, other_total: np.ndarray
) -> np.ndarray:
    """Where one is zero, each gains a half."""
    cells = np.array([cases, total - cases, others, other_total - others], float)
    return np.where(other_total > 0, cells + 0.5 * (cells.min(axis=0) == 0), np.nan)


def _on_a_log_scale(ratio: np.ndarray, variance: np.ndarray) -> Estimate:
    reach = np.exp(Z * np.sqrt(variance))
    return Estimate(ratio, ratio / reach, ratio * reach)
