"""The tables of pattisapu_2020.py."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

import numpy as np
from paper_grid import Outputs
from tabulate import tabulate

from mcn_lib.evaluation.folds import TUNING_FOLDS
from mcn_lib.evaluation.metrics import Answer, Scores, gain_interval
from mcn_lib.linking.examples import Example
from mcn_lib.terminology import Terminology

_CONCEPTS_EACH_WAY = 5
_SAMPLES = 3
_ERRORS = 20


@dataclass
class Results:
    candidates: Terminology
    examples: Sequence[Example]
    folds: np.ndarray
    """Of each example."""
    mined: Mapping[str, Sequence[str]]
    """Each concept's phrases, best first."""
    outputs: dict[str, dict[int, Outputs]]
    """By target, then by k."""

    def predicted(self, method: str, k: int, among: Collection[str] | None = None) -> list[str]:
        """The concept of the nearest target."""
        ids, outputs = list(self.candidates.by_id), self.outputs[method][k]
        rows = [row for row, concept_id in enumerate(ids) if among is None or concept_id in among]
        return [ids[rows[place]] for place in (outputs.phrases @ outputs.targets[rows].T).argmax(axis=1)]

    def answers(
        self, method: str, k: int, among: Collection[str] | None = None, *, held_out: bool = False
    ) -> list[list[Answer]]:
        """By fold. With `among`, only those concepts are ranked, and only their phrases count."""
        by_fold = defaultdict(list)
        for fold, (_, wanted), found in zip(
            self.folds, self.examples, self.predicted(method, k, among), strict=True
        ):
            if (fold in TUNING_FOLDS) == held_out and (among is None or wanted in among):
                by_fold[fold].append(Answer(wanted, int(found == wanted), 0))
        return list(by_fold.values())

    def accuracy(self, method: str, k: int, *, held_out: bool = False) -> float:
        return _top1(self.answers(method, k, held_out=held_out))

    def best_k(self, method: str) -> int:
        """On the hold-out folds. Of equals, the smallest."""
        return max(
            sorted(filter(None, self.outputs[method])), key=lambda k: self.accuracy(method, k, held_out=True)
        )

    def best_method(self) -> str:
        return max(self.outputs, key=lambda method: self.accuracy(method, self.best_k(method), held_out=True))

    @property
    def reported_rows(self) -> list[int]:
        """The examples outside the hold-out folds whose concept is a candidate."""
        reported = np.flatnonzero(~np.isin(self.folds, TUNING_FOLDS))
        return [row for row in reported if self.examples[row].concept_id in self.candidates.by_id]


def _top1(folds: list[list[Answer]]) -> float:
    return fmean(Scores.of(fold).top1 for fold in folds)


def table_6(results: Results, not_run: Mapping[str, str], among: Collection[str] | None = None) -> str:
    rows: list[list[object]] = []
    accuracies = []
    for method in results.outputs:
        k = results.best_k(method)
        before, after = (results.answers(method, own, among) for own in (0, k))
        if not before:
            return "No test phrase has such a concept."
        accuracies.append((_top1(before), _top1(after)))
        rows.append(
            [method, *(f"{value:.1f}" for value in accuracies[-1]), k, f"{gain_interval(after, before):+}"]
        )
    rows += [[method, "not run", "not run", "", reason] for method, reason in not_run.items()]
    rows.append(
        ["standard deviation", *(f"{pstdev(column):.1f}" for column in zip(*accuracies, strict=True))]
    )
    return tabulate(
        rows, ["top-1 %", "synonyms", "with pairs", "k", "gain (95% interval)"], disable_numparse=True
    )


def against_k(results: Results) -> str:
    ks = sorted(next(iter(results.outputs.values())))
    rows = [
        [
            method,
            "hold-out" if held_out else "test",
            *(results.accuracy(method, k, held_out=held_out) for k in ks),
        ]
        for method in results.outputs
        for held_out in (True, False)
    ]
    return tabulate(rows, ["top-1 %", "folds", *(f"k = {k}" for k in ks)], floatfmt=".1f")


def table_7(results: Results, method: str) -> str:
    k, wanted = (
        results.best_k(method),
        {row: results.examples[row].concept_id for row in results.reported_rows},
    )
    before, after = (
        Counter(concept_id for row, concept_id in wanted.items() if found[row] == concept_id)
        for found in (results.predicted(method, own) for own in (0, k))
    )
    phrases = Counter(wanted.values())
    by_gain = sorted(phrases, key=lambda concept_id: (before[concept_id] - after[concept_id], concept_id))
    gains = [c for c in by_gain[:_CONCEPTS_EACH_WAY] if after[c] > before[c]]
    losses = [c for c in by_gain[-_CONCEPTS_EACH_WAY:] if after[c] < before[c]]
    rows = [
        [
            results.candidates.by_id[c].name,
            f"{before[c]} to {after[c]} of {phrases[c]}",
            f"{100 * (after[c] / before[c] - 1):+.0f}" if before[c] else "from 0",
            "; ".join(results.candidates.by_id[c].terms[:_SAMPLES]),
            "; ".join(results.mined.get(c, ())[: min(k, _SAMPLES)]),
        ]
        for c in (*gains, *losses)
    ]
    return tabulate(rows, ["concept", "right", "change %", "terms", "mined phrases"], disable_numparse=True)


def table_8(results: Results, method: str) -> str:
    found, concepts = results.predicted(method, results.best_k(method)), results.candidates.by_id
    confusions = defaultdict(list)
    for row in results.reported_rows:
        phrase, wanted = results.examples[row]
        if found[row] != wanted:
            confusions[concepts[wanted].name, concepts[found[row]].name].append(phrase)
    commonest = sorted(confusions.items(), key=lambda item: -len(item[1]))[:_ERRORS]
    rows = [[phrases[0], *names, len(phrases)] for names, phrases in commonest]
    return tabulate(rows, ["a phrase", "labelled", "predicted", "times"])
