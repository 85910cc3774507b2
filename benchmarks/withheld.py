"""Whether a concept suffers for its neighbours' wordings or labels.

    python benchmarks/withheld.py --benchmarks FOLDER --work DIR [--retrain]

DIR is that of accuracy.py, whose default models are read. The concepts are split at random, each half is withheld in
turn, and only the rows of the withheld half are scored. With --retrain, the encoder too learns only from half of the
vocabulary, which takes ten minutes.

Each cell goes from a model with no wordings or labels at all to one with the other half's. Directions are kept
throughout, since they need no concept. A phrase that has itself been labelled gets that label, which is the likely
cause of the loss on twadr_l: its phrases repeat, often under different concepts.
"""

import random
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from accuracy import BENCHMARKS, Benchmark
from tabulate import tabulate

from mcn_lib import logs
from mcn_lib.config import Config, load_config
from mcn_lib.encoders.adapter import apply_adapter
from mcn_lib.encoders.network import Network
from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.evaluation import evaluate
from mcn_lib.evaluation.folds import read_training_folds
from mcn_lib.evaluation.results import Answers
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.wordings import Wordings
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import attach
from mcn_lib.training.adapting import STEPS, fit_adapter
from mcn_lib.training.building import fit_linker, index_terms
from mcn_lib.training.settings import FittingConfig

_SETTINGS = Config().normalizer
_SPLITS = 2

Outcomes = list[tuple[bool, bool]]
"""For each withheld row: whether it is right with none at all, and with the other half's."""


def _halves(ids: Collection[str], splits: int) -> Iterator[set[str]]:
    for seed in range(splits):
        half = set(random.Random(seed).sample(sorted(ids), len(ids) // 2))
        yield from (half, set(ids) - half)


def _outcomes(folds: evaluate.Folds, withheld: set[str], without: Answers, with_half: Answers) -> Outcomes:
    return [
        (before.right, after.right)
        for fold, examples in folds.items()
        for example, before, after in zip(examples, without[fold], with_half[fold], strict=True)
        if example.concept_id in withheld
    ]


def _rows_of(folds: evaluate.Folds, ids: set[str]) -> evaluate.Folds:
    return {fold: [e for e in examples if e.concept_id in ids] for fold, examples in folds.items()}


def _with_wordings_of(linker: PhraseLinker, ids: set[str]) -> PhraseLinker:
    wordings, kept = linker.terms.wordings, None
    assert wordings is not None
    if ids:
        is_kept, every = np.array([id_ in ids for id_ in linker.terms.catalog.rows]), wordings.vectors
        vectors = Vectors(every.vectors[is_kept[every.owners]], every.owners[is_kept[every.owners]])
        kept = Wordings(vectors, wordings.centers[is_kept[np.unique(every.owners)]], wordings.directions)
    return replace(linker, terms=replace(linker.terms, wordings=kept))


def in_the_index(benchmark: Benchmark) -> Outcomes:
    linker, ids, outcomes = benchmark.normalizer.model.linker, set(benchmark.terminology.by_id), []
    for withheld in _halves(ids, _SPLITS):
        folds = _rows_of(benchmark.folds, withheld)
        rankers = (_with_wordings_of(linker, kept).ranker(_SETTINGS) for kept in (set(), ids - withheld))
        outcomes += _outcomes(folds, withheld, *(evaluate.answer(ranker, folds) for ranker in rankers))
    return outcomes


def of_labels(benchmark: Benchmark) -> Outcomes:
    linker, ids, outcomes = benchmark.normalizer.model.linker, set(benchmark.terminology.by_id), []
    training = evaluate.current(read_training_folds(benchmark.folder), benchmark.terminology)
    for withheld in _halves(ids, 1):
        folds = _rows_of(benchmark.folds, withheld)
        labelled = evaluate.cross_validated(linker, _SETTINGS, _rows_of(training, ids - withheld), folds, 0)
        outcomes += _outcomes(folds, withheld, evaluate.answer(linker.ranker(_SETTINGS), folds), labelled)
    return outcomes


def everywhere(benchmark: Benchmark, adapter: Path, offered: list[str]) -> Outcomes:
    """Models as `mcn index` makes them: with `lay_vocabulary=false`, and with half of the vocabulary."""
    terminology, answers = benchmark.terminology, []
    withheld = set(attach(terminology).entries_of) - set(attach(terminology, offered).entries_of)
    folds = _rows_of(benchmark.folds, withheld)
    for config in (load_config({"lay_vocabulary": False}), load_config()):
        encoder, fitting = SentenceEncoder(config.encoder), config.part(FittingConfig)
        if config.lay_vocabulary:
            apply_adapter(encoder.weights(), adapter.read_bytes())
        terms = index_terms(
            PhraseEncoder.of(Network(encoder), quantize=True), terminology, fitting, entries=offered
        )
        answers.append(evaluate.answer(fit_linker(terms, Evidence(), fitting).ranker(_SETTINGS), folds))
    return _outcomes(folds, withheld, *answers)


def _cell(outcomes: Outcomes) -> str:
    without, with_half = 100 * np.mean(outcomes, axis=0)
    return f"{without:.1f} to {with_half:.1f} ({with_half - without:+.1f})"


@click.command(help=__doc__)
@click.option("--benchmarks", "folder", required=True, type=Path)
@click.option("--work", required=True, type=Path)
@click.option("--retrain", is_flag=True)
def main(folder: Path, work: Path, retrain: bool) -> None:
    logs.show_progress()
    benchmarks = [Benchmark(folder / name, "", work) for name in BENCHMARKS]
    rows = [
        ["wordings, from the index", *(_cell(in_the_index(benchmark)) for benchmark in benchmarks)],
        ["labels", *(_cell(of_labels(benchmark)) for benchmark in benchmarks)],
    ]
    if retrain:
        withheld, adapter = next(_halves(entries(), 1)), work / "half.safetensors"
        if not adapter.exists():
            fit_adapter(adapter, steps=STEPS // 2, withheld=withheld)
        offered = [name for name in entries() if name not in withheld]
        rows.append(
            ["wordings, from training too", *(_cell(everywhere(b, adapter, offered)) for b in benchmarks)]
        )
    print(tabulate(rows, ["top-1 % of the half without its", *BENCHMARKS], "github"))


if __name__ == "__main__":
    main()
