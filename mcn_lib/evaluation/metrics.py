"""Accuracy, its uncertainty, and how far scores can be trusted. All figures are in percent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from mcn_lib.linking.ranker import Candidate

DEPTH = 5

_RESAMPLES = 2000
_CALIBRATION_BINS = 10


class Answer(NamedTuple):
    """What a system made of one labelled phrase."""

    concept_id: str
    rank: int
    """Of that concept among the first five candidates, or 0."""
    score: float
    """Of the first candidate."""

    @classmethod
    def of(cls, ranking: Sequence[Candidate], concept_id: str) -> "Answer":
        ids = [candidate.concept_id for candidate in ranking[:DEPTH]]
        rank = ids.index(concept_id) + 1 if concept_id in ids else 0
        return cls(concept_id, rank, ranking[0].score if ranking else 0.0)

    @property
    def right(self) -> bool:
        return self.rank == 1


class Scores(NamedTuple):
    top1: float
    top5: float
    mrr5: float

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> "Scores":
        return cls.mean(cls(100 * a.right, 100 * (a.rank > 0), a.rank and 100 / a.rank) for a in answers)

    @classmethod
    def mean(cls, scores: Iterable["Scores"]) -> "Scores":
        return cls(*map(fmean, zip(*scores, strict=True)))


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, sign: str) -> str:
        return f"{self.value:{sign}.1f} ({self.low:{sign}.1f} to {self.high:{sign}.1f})"


def top1_interval(folds: Iterable[Sequence[Answer]]) -> Interval:
    return _bootstrap([np.array([answer.right for answer in fold], dtype=float) for fold in folds])


def gain_interval(folds: Iterable[Sequence[Answer]], others: Iterable[Sequence[Answer]]) -> Interval:
    """Paired: each resample takes the same phrases from both systems."""
    return _bootstrap(
        [
            np.array([ours.right - theirs.right for ours, theirs in zip(*both, strict=True)], dtype=float)
            for both in zip(folds, others, strict=True)
        ]
    )


def _bootstrap(folds: list[np.ndarray]) -> Interval:
    """The mean over folds and its 95% interval. Phrases are resampled within their fold."""
    generator, resampled = np.random.default_rng(0), []
    for fold in folds:
        values, counts = np.unique(fold, return_counts=True)
        resampled.append(
            generator.multinomial(len(fold), counts / len(fold), _RESAMPLES) @ values / len(fold)
        )
    low, high = np.quantile(np.mean(resampled, axis=0), [0.025, 0.975])
    return Interval(100 * fmean(fold.mean() for fold in folds), 100 * float(low), 100 * float(high))


def per_concept(answers: Iterable[Answer]) -> float:
    """Top-1 accuracy, with a rare concept weighing as much as a common one."""
    by_concept = defaultdict(list)
    for answer in answers:
        by_concept[answer.concept_id].append(answer.right)
    return 100 * fmean(map(fmean, by_concept.values()))


def calibration_error(answers: Sequence[Answer]) -> float:
    """The mean gap between score and accuracy, over ten bins of equal width."""
    scores = np.clip([answer.score for answer in answers], 0, 1)
    bins = np.minimum((scores * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, scores - [answer.right for answer in answers])
    return 100 * float(np.abs(gaps).sum()) / len(answers)


class Coverage(NamedTuple):
    min_score: float
    answered: float
    top1: float | None
    """Among the phrases answered."""

    @classmethod
    def at(cls, min_score: float, answers: Sequence[Answer]) -> "Coverage":
        kept = [answer.right for answer in answers if answer.score >= min_score]
        return cls(min_score, 100 * len(kept) / len(answers), 100 * fmean(kept) if kept else None)


def coverage_curve(answers: Sequence[Answer]) -> list[Coverage]:
    thresholds = np.quantile([answer.score for answer in answers], np.arange(10) / 10, method="lower")
    return [Coverage.at(float(threshold), answers) for threshold in np.unique(thresholds)]
