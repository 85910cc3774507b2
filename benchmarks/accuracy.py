"""Top-1 accuracy of the default config on every benchmark, and what each of its ingredients adds.

    python benchmarks/accuracy.py --posts POSTS --benchmarks FOLDER --work DIR

FOLDER holds one folder a benchmark, each with its `terminology.tsv`, or with none for HPO. Models and answers are
kept in DIR, so a rerun goes on where it stopped. Delete DIR after a change to the code.

Top-1 is the share of phrases whose first concept is right, as a mean over folds. "untrained" is the nearest name or
synonym by the encoder as it was published. Settings were chosen on folds 0 and 1, and the others are called
untouched. Brackets hold a paired 95% bootstrap interval. psytar_hpo's training folds are its other four.

Each gain is what the default loses without that one ingredient, so the gains do not add up. Those that --skip names
need more training, and the other rows are the same without them. Near synonyms gain nothing beside the lay
vocabulary, and are kept for models that lack it.

The last table holds out one synonym of each of some concepts that no post mentions and no batch held, and asks for it
among all of HPO. The default encoder's own training may have seen some of those synonyms.

These gained nothing on the tuning folds, and are not in mcn: a larger teacher, definitions as training text,
patients' own glosses, pairs chosen by co-occurrence alone, longer training on the posts, and a second round of it.
"""

import json
import os
import random
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

import click
from tabulate import tabulate

from mcn_lib import Normalizer, logs, models
from mcn_lib.cli.session import command_session
from mcn_lib.config import load_config
from mcn_lib.evaluation import evaluate, metrics
from mcn_lib.evaluation.folds import TUNING_FOLDS, read_folds, read_training_folds
from mcn_lib.evaluation.metrics import Answer, Scores
from mcn_lib.evaluation.results import Answers
from mcn_lib.files import storage
from mcn_lib.linking.examples import Example
from mcn_lib.pipeline import Pipeline
from mcn_lib.terminology import Concept, Terminology, load_terminology
from mcn_lib.terminology.changes import with_concepts
from mcn_lib.text.tokens import phrase_key
from mcn_lib.training.building import fit_linker
from mcn_lib.training.settings import FittingConfig
from mcn_lib.training.updating import moved_to

BENCHMARKS = ("psytar_47", "psytar_167", "psytar_hpo", "twadr_l")
READ_DIFFERENTLY = {
    "no prior": ["normalizer.prior_weight=0"],
    "no spelling": ["normalizer.spelling=false"],
    "no near synonyms": ["normalizer.near_synonyms=false"],
    "no centers": ["normalizer.center_weight=0"],
}
TRAINED_AGAIN = {
    "no vocabulary": ["lay_vocabulary=false"],
    "no pairs": ["training.stages=[synonyms]", "normalizer.lay_wording=false"],
    "no background": ["training.background_steps=0"],
    "no rewording": ["training.reworded_share=0"],
    "no contexts": ["training.context_share=0"],
}
_MINED_AGAIN = ("default", "no vocabulary")
_OF_ANY_TERMINOLOGY = ("posts", "phrases", "word_vectors", "words", "contexts")
_HELD_OUT_SYNONYMS = 1500


@dataclass
class Benchmark:
    folder: Path
    posts: str
    work: Path

    @cached_property
    def terminology(self) -> Terminology:
        own = self.folder / "terminology.tsv"
        return load_terminology(own if own.exists() else "hpo")

    @cached_property
    def folds(self) -> evaluate.Folds:
        return evaluate.current(read_folds(self.folder), self.terminology)

    @cached_property
    def normalizer(self) -> Normalizer:
        return Normalizer.load(self._trained("default"))

    def answers(self, system: str) -> Answers:
        return _kept(self.work / self.folder.name / f"{system}.json", partial(self._answer, system))

    def _answer(self, system: str) -> Answers:
        if system == "untrained":
            return evaluate.answer(
                evaluate.untrained_ranker(self.terminology, load_config().encoder), self.folds
            )
        if system == "no posts":
            models.index(
                self.terminology, out := storage.locate(self.work / self.folder.name / system), load_config()
            )
            return evaluate.answer(Normalizer.load(out).ranker, self.folds)
        if system in TRAINED_AGAIN:
            return evaluate.answer(Normalizer.load(self._trained(system)).ranker, self.folds)
        model, config = self.normalizer.model.linker, load_config(None, READ_DIFFERENTLY.get(system, ()))
        if system == "with labels":
            training = evaluate.current(read_training_folds(self.folder), self.terminology)
            return evaluate.cross_validated(model, config.normalizer, training, self.folds, config.seed)
        return evaluate.answer(model.ranker(config.normalizer), self.folds)

    def _trained(self, system: str) -> Path:
        """Stages that another run has made are linked in. The pipeline skips those that it finds unchanged."""
        out, config = self.work / self.folder.name / system, load_config(None, TRAINED_AGAIN.get(system, ()))
        if (out / "model/manifest.json").exists():
            return out / "model"
        _link(self.work.glob(f"*/{system}/training/background"), out / "training/background")
        if system in _MINED_AGAIN:
            for stage in _OF_ANY_TERMINOLOGY:
                _link(self.work.glob(f"*/default/mining/{stage}"), out / "mining" / stage)
            with command_session(config, "run") as spark:
                Pipeline(spark, self.terminology, storage.locate(out), config).run(self.posts)
        else:
            for stage in ("mining", "targets", "training/background", "training/shards", "training/fit"):
                _link([self._trained("default").parent / stage], out / stage)
            Pipeline(None, self.terminology, storage.locate(out), config).train()
        return out / "model"


def _link(sources: Iterable[Path], destination: Path) -> None:
    if not destination.exists() and (source := next(iter(sources), None)):
        shutil.copytree(source, destination, copy_function=os.link)


def _kept(path: Path, compute: Callable[[], Answers]) -> Answers:
    if not path.exists():
        answers = compute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(answers))
    return {int(fold): [Answer(*row) for row in rows] for fold, rows in json.loads(path.read_text()).items()}


def _top1(answers: Answers) -> str:
    return f"{fmean(Scores.of(fold).top1 for fold in answers.values()):.1f}"


def _untouched(answers: Answers) -> Answers:
    return {fold: rows for fold, rows in answers.items() if fold not in TUNING_FOLDS}


def _pooled(answers: Answers) -> list[Answer]:
    return [answer for fold in answers.values() for answer in fold]


def _gain(answers: Answers, others: Answers) -> str:
    return f"{metrics.gain_interval(answers.values(), others.values()):+}"


def _column(benchmark: Benchmark, ablations: Iterable[str]) -> dict[str, str]:
    untrained, default, labelled = map(benchmark.answers, ("untrained", "default", "with labels"))
    unseen = evaluate.unseen_rows(read_training_folds(benchmark.folder), benchmark.folds)
    abstaining = metrics.Coverage.at(benchmark.normalizer.min_score, _pooled(default))
    column = {
        "untrained": _top1(untrained),
        "default": _top1(default),
        "mcn index": _top1(benchmark.answers("no posts")),
        "with training folds": _top1(labelled),
        "... on phrases absent from them": _top1(
            {n: [labelled[n][row] for row in unseen[n]] for n in unseen}
        ),
        "... calibration error": f"{metrics.calibration_error(_pooled(labelled)):.1f}",
        "untouched folds: untrained": _top1(_untouched(untrained)),
        "untouched folds: default": _top1(_untouched(default)),
        "untouched folds: gain": _gain(_untouched(default), _untouched(untrained)),
        "untouched folds: with training folds": _top1(_untouched(labelled)),
        "per concept: untrained": f"{metrics.per_concept(_pooled(untrained)):.1f}",
        "per concept: default": f"{metrics.per_concept(_pooled(default)):.1f}",
        "abstaining: answered, top-1 of those": f"{abstaining.answered:.1f}, {abstaining.top1:.1f}",
    }
    for name in ablations:
        column[f"gain from {name.removeprefix('no ')}"] = _gain(default, benchmark.answers(name))
    return column


def _hold_out(concepts: Iterable[Concept]) -> tuple[dict[str, Concept], list[Example]]:
    """Takes one synonym from each of a seeded sample. It differs from the terms that stay by more than word order."""
    shuffler, reduced, examples = random.Random(0), {}, []
    with_synonyms = [concept for concept in concepts if concept.synonyms]
    for concept in shuffler.sample(with_synonyms, min(len(with_synonyms), _HELD_OUT_SYNONYMS)):
        synonym = shuffler.choice(concept.synonyms)
        rest = replace(concept, synonyms=tuple(other for other in concept.synonyms if other != synonym))
        if sorted(phrase_key(synonym).split()) not in [
            sorted(phrase_key(term).split()) for term in rest.terms
        ]:
            reduced[concept.concept_id] = rest
            examples.append(Example(synonym, concept.concept_id))
    return reduced, examples


def _rare_concepts(hpo: Benchmark, new: Path | None, system: str) -> Answers:
    """Fold 0: HPO concepts that no post mentions and no batch held. Fold 1: concepts added from another ontology."""
    model, run = hpo.normalizer.model.linker, hpo.work / hpo.folder.name / "default"
    assert model.usage.posts is not None
    met = set(storage.read_table(storage.locate(run / "mining/links"))["concept_id"].to_pylist())
    for shards, targets in (("training/shards", "targets"), ("training/background/shards",) * 2):
        ids = storage.read_table(storage.locate(run / targets / "targets.parquet"))["concept_id"]
        for shard in (run / shards).glob("shard-*"):
            met.update(ids.take(storage.read_table(storage.locate(shard))["target_row"]).to_pylist())
    concepts = hpo.terminology.concepts
    unmet = (
        c
        for c, posts in zip(concepts, model.usage.posts, strict=True)
        if not posts and c.concept_id not in met
    )
    reduced, of_hpo = _hold_out(unmet)
    terminology = replace(hpo.terminology, concepts=tuple(reduced.get(c.concept_id, c) for c in concepts))
    folds = {0: of_hpo}
    if new:
        other, keys = load_terminology(new), {phrase_key(term) for c in concepts for term in c.terms}
        added, folds[1] = _hold_out(c for c in other.concepts if keys.isdisjoint(map(phrase_key, c.terms)))
        terminology = with_concepts(terminology, added.values())
    config = load_config()
    if system == "untrained":
        return evaluate.answer(evaluate.untrained_ranker(terminology, config.encoder), folds)
    fitting = config.part(FittingConfig)
    updated = fit_linker(*moved_to(model, terminology, fitting), fitting)
    return evaluate.answer(updated.ranker(config.normalizer), folds)


@click.command(help=__doc__)
@click.option("--posts", required=True)
@click.option("--benchmarks", "folder", required=True, type=Path)
@click.option("--work", required=True, type=Path)
@click.option(
    "--new-concepts", type=Path, help="An ontology to add concepts from, such as the Disease Ontology."
)
@click.option(
    "--skip", multiple=True, type=click.Choice(list(TRAINED_AGAIN)), help="An ablation to leave out."
)
def main(posts: str, folder: Path, work: Path, new_concepts: Path | None, skip: tuple[str, ...]) -> None:
    logs.show_progress()
    benchmarks = {name: Benchmark(folder / name, posts, work) for name in BENCHMARKS}
    ablations = [name for name in ("no posts", *READ_DIFFERENTLY, *TRAINED_AGAIN) if name not in skip]
    for system in ("default", "untrained", "with labels", *ablations):
        for name, benchmark in benchmarks.items():
            click.echo(f"{name}, {system}: {_top1(benchmark.answers(system))}", err=True)
    columns = [_column(benchmark, ablations) for benchmark in benchmarks.values()]
    rows = [[row, *(column[row] for column in columns)] for row in columns[0]]
    print(tabulate(rows, ["top-1 %", *BENCHMARKS], "github", disable_numparse=True), end="\n\n")

    untrained, default = (
        _kept(
            work / f"rare {system} {new_concepts and new_concepts.name}.json",
            partial(_rare_concepts, benchmarks["psytar_hpo"], new_concepts, system),
        )
        for system in ("untrained", "default")
    )
    kinds = ["HPO concepts that posts never mention", "concepts added after training"]
    rows = [
        [
            kinds[n],
            str(len(default[n])),
            _top1({n: untrained[n]}),
            _top1({n: default[n]}),
            _gain({n: default[n]}, {n: untrained[n]}),
        ]
        for n in default
    ]
    print(tabulate(rows, ["a held-out synonym of", "rows", "untrained", "default", "gain"], "github"))


if __name__ == "__main__":
    main()
