"""The accuracy that an HPO model loses to 8-bit integers, the screen and approximate search together.

    python benchmarks/shortcuts.py --model MODEL --posts POSTS --benchmark psytar_hpo --gsc FILE --work DIR

The model is built again in DIR from the same network, with none of the three. POSTS is as for mentions.py.
"""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from labelled_posts import Labelled, read_gsc, read_half
from mentions import f1_gain_interval, figures, pair_counts
from tabulate import tabulate

from mcn_lib import Normalizer, storage
from mcn_lib.config import load_config
from mcn_lib.evaluation import evaluate, metrics
from mcn_lib.evaluation.folds import read_folds
from mcn_lib.normalizer.building import assembled, fitted
from mcn_lib.normalizer.encoding import PhraseEncoder
from mcn_lib.normalizer.folder import write_model
from mcn_lib.training.network import Network

_NO_SHORTCUTS = {"normalizer": {"quantize": False, "screen": 0, "exact_search_terms": 10**9}}


def without_shortcuts(fast: Normalizer, work: Path) -> Normalizer:
    out, old = storage.locate(work / f"exact-{fast.model_id}"), fast._model
    if not out.exists():
        config = load_config(_NO_SHORTCUTS, defaults=fast._manifest.settings)
        network = Network.load(Path(fast._folder.path, fast._manifest.files))
        encoder = PhraseEncoder.of(network, quantize=False)
        # Only the phrase table and the screen read the words' vectors.
        evidence = replace(old.evidence, phrase_vectors=encoder.encode(old.evidence.phrases), words=[])
        model = assembled(encoder, old.terminology, config, old.targets, evidence)
        write_model(out, fitted(model, config.normalizer, config.seed), config)
    return Normalizer.load(out)


def _counts(system: Normalizer, posts: list[Labelled]) -> np.ndarray:
    readings = system._read_posts([(post.title, post.text) for post in posts])
    found = ([mention.concept_id for mention in reading.mentions] for reading in readings)
    return np.array([pair_counts(post.labels, ids) for post, ids in zip(posts, found, strict=True)])


def _mention_row(systems: list[Normalizer], posts: list[Labelled]) -> list[object]:
    exact, fast = (_counts(system, posts) for system in systems)
    exact_f1, fast_f1 = figures(exact)[2], figures(fast)[2]
    return [exact_f1, fast_f1, f"{exact_f1 - fast_f1:+.1f} ({f1_gain_interval(exact, fast)})"]


@click.command(help=__doc__)
@click.option("--model", required=True)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--benchmark", required=True, type=Path)
@click.option("--gsc", required=True, type=Path, help="GSCplus_test_gold.tsv")
@click.option("--work", required=True, type=Path)
def main(model: str, folder: Path, benchmark: Path, gsc: Path, work: Path) -> None:
    fast = Normalizer.load(model)
    systems, terminology = [without_shortcuts(fast, work), fast], fast._model.terminology
    folds = evaluate.current(read_folds(benchmark), terminology)
    answers = [evaluate.answer(system._ranker, folds).values() for system in systems]
    top1s = [fmean(metrics.Scores.of(fold).top1 for fold in own) for own in answers]
    rows = [
        [f"top-1, {benchmark.name}", *top1s, f"{metrics.gain_interval(*answers):+}"],
        ["F1, untouched posts", *_mention_row(systems, read_half(folder, "untouched"))],
        ["F1, GSC+", *_mention_row(systems, read_gsc(gsc, terminology))],
    ]
    print(tabulate(rows, ["", "no shortcuts", "default", "lost (95% interval)"], "github", ".1f"))


if __name__ == "__main__":
    main()
