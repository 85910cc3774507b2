"""Table 2 of Limsopatham and Collier (2015): MRR-5 of seven rankers over nine kinds of word vectors.

    python benchmarks/limsopatham_2015.py --benchmark FOLDER --posts POSTS --work DIR

Each fold's translator learns from that fold's training rows. Lay vectors are trained on the posts, and formal
ones on the terms and definitions of --definitions. Vectors and translations are kept in DIR, so a rerun goes on
where it stopped.

A letter marks a difference by a paired t-test over folds, at p < 0.05: from one-hot vSim (a), or from vSim with the
same vectors (b). A second table has only the test phrases that their fold's training rows lack.

The runs in docs/papers.md differ from the paper's in their data. They have TwADR-L's 1,427 phrases among 2,220
concepts, for its 201. Their lay text is 1.9 million words of posts, for 420 million tweets. Their formal text is 0.6
million words of HPO and the Disease Ontology, for BioMed Central.

mcn's translator stands in for Moses, with Moses's untuned weights, and reordering costs by distance alone. GloVe has
the same objective, by AdaGrad in batches. The cosines of five translations are added, and the paper does not say how
it combines them.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import get_args

import click
import numpy as np
from scipy.stats import ttest_rel
from tabulate import tabulate
from upath import UPath

from mcn_lib import logs
from mcn_lib.cli import exit_on_input_error
from mcn_lib.cli.options import Overrides, config_options
from mcn_lib.config import Config, load_config
from mcn_lib.evaluation.evaluate import Folds, current, unseen_rows
from mcn_lib.evaluation.folds import read_folds, read_training_folds
from mcn_lib.evaluation.metrics import DEPTH, Answer, Scores
from mcn_lib.evaluation.results import Answers
from mcn_lib.files import storage
from mcn_lib.files.stages import Counts, Workspace
from mcn_lib.linking.examples import Example
from mcn_lib.terminology import Terminology, load_terminology
from mcn_lib.translation.ranking import Names
from mcn_lib.translation.sentences import Words, words_of
from mcn_lib.translation.settings import RankerName, TranslationTrainingConfig, TranslatorConfig
from mcn_lib.translation.texts import Texts, formal_texts, lay_texts
from mcn_lib.translation.translator import Translator
from mcn_lib.translation.vectors import Vectors, train_vectors

RANKERS = get_args(RankerName)
_SIGNIFICANT = 0.05
_VECTOR_SETTINGS = {"vectors", "dimensions", "window", "cbow_epochs", "glove_epochs"}


def translations_of(
    work: Workspace,
    fold: int,
    terminology: Terminology,
    training: Sequence[Example],
    phrases: list[Words],
    config: Config,
) -> list[list[Words]]:
    def compute(folder: UPath) -> Counts:
        translator = Translator.train(terminology, training, None, config.part(TranslatorConfig))
        storage.write_json(folder / "translations.json", translator.translate(phrases))
        return {"phrase_pairs": len(translator.table)}

    settings = config.translation.model_dump(exclude={"ranker", *_VECTOR_SETTINGS})
    stage = work.run(f"fold-{fold}", [terminology.fingerprint, training, phrases, settings], compute)
    return [list(map(tuple, own)) for own in json.loads((stage.folder / "translations.json").read_text())]


def columns(
    work: Workspace, corpora: dict[str, Callable[[], Texts]], config: Config
) -> Iterator[tuple[str, Vectors | None]]:
    yield "one-hot", None
    for corpus, read in corpora.items():
        texts = read()
        words, digest = sum(map(len, texts.texts)), storage.digest(texts)
        print(f"{corpus}: {len(texts.texts):,} texts, {words:,} words, {len(texts.vocabulary):,} distinct")
        for method, size in product(("cbow", "glove"), (50, 200)):
            chosen = load_config(config, [f"translation.vectors={method}", f"translation.dimensions={size}"])
            inputs = [digest, chosen.translation.model_dump(include=_VECTOR_SETTINGS), config.seed]
            stage = work.run(f"{corpus}-{method}-{size}", inputs, partial(_write_vectors, texts, chosen))
            yield f"{corpus} {method} {size}", Vectors.load(stage.folder / "vectors.parquet")


def _write_vectors(texts: Texts, config: Config, folder: UPath) -> Counts:
    train_vectors(texts, config.translation, config.seed).save(folder / "vectors.parquet")
    return {"words": len(texts.vocabulary)}


def table(results: dict[str, dict[str, Answers]]) -> str:
    """By column, then by ranker."""

    @cache
    def mrr(column: str, ranker: str) -> np.ndarray:
        return np.array([Scores.of(fold).mrr5 / 100 for fold in results[column][ranker].values() if fold])

    def differs(ours: np.ndarray, theirs: np.ndarray) -> bool:
        return len(ours) > 1 and (ours != theirs).any() and ttest_rel(ours, theirs).pvalue < _SIGNIFICANT

    def cell(column: str, ranker: str) -> str:
        ours = mrr(column, ranker)
        baselines = {"a": "one-hot"} | ({} if column == "one-hot" else {"b": column})
        marks = "".join(mark for mark, other in baselines.items() if differs(ours, mrr(other, "vSim")))
        return f"{ours.mean():.3f} {marks}".strip()

    rows = [[ranker, *(cell(column, ranker) for column in results)] for ranker in RANKERS]
    return tabulate(rows, ["MRR-5", *results], "github", disable_numparse=True)


@click.command(help=__doc__)
@click.option("--benchmark", required=True, type=Path)
@click.option("--terminology", help="Unset: the benchmark's terminology.tsv.")
@click.option("--posts", required=True)
@click.option("--definitions", multiple=True, default=["hpo"], help="A terminology. May be repeated.")
@click.option("--work", required=True)
@config_options
def main(
    benchmark: Path,
    terminology: str | None,
    posts: str,
    definitions: tuple[str, ...],
    work: str,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    logs.show_progress()
    config = load_config(config_file, overrides)
    concepts = load_terminology(terminology or benchmark / "terminology.tsv", config.terminology)
    tests: Folds = current(read_folds(benchmark), concepts)
    training = current(read_training_folds(benchmark), concepts)
    workspace = Workspace(storage.locate(work), concepts.fingerprint)
    phrases = {fold: [words_of(example.phrase) for example in examples] for fold, examples in tests.items()}
    translations = {
        n: translations_of(workspace, n, concepts, training[n], phrases[n], config) for n in tests
    }

    def answers(names: Names, ranker: RankerName, fold: int) -> list[Answer]:
        rankings = names.rank(ranker, phrases[fold], translations[fold], DEPTH)
        return [Answer.of(ranking, e.concept_id) for ranking, e in zip(rankings, tests[fold], strict=True)]

    formal = [concept for source in definitions for concept in load_terminology(source).concepts]
    reading = config.part(TranslationTrainingConfig)
    corpora = {"formal": lambda: formal_texts(formal, reading), "lay": lambda: lay_texts(posts, reading)}
    results: dict[str, dict[str, Answers]] = {}
    for column, vectors in columns(workspace, corpora, config):
        names = Names(concepts.concepts, vectors)
        results[column] = {
            ranker: {fold: answers(names, ranker, fold) for fold in tests} for ranker in RANKERS
        }
    print(f"\nTable 2: {sum(map(len, tests.values())):,} phrases in {len(tests)} folds\n\n{table(results)}")

    unseen = unseen_rows(training, tests)
    if count := sum(map(len, unseen.values())):
        for by_ranker in results.values():
            for ranker, folds in by_ranker.items():
                by_ranker[ranker] = {
                    fold: [folds[fold][row] for row in rows] for fold, rows in unseen.items()
                }
        print(f"\nOnly the {count:,} phrases that their fold's training rows lack\n\n{table(results)}")
    print(
        f"\nPaired t-test over folds, p < {_SIGNIFICANT}: differs from (a) one-hot vSim, (b) the column's vSim."
    )


if __name__ == "__main__":
    with exit_on_input_error():
        main()
