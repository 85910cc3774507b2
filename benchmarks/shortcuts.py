"""The accuracy that an HPO model loses to 8-bit integers and approximate search together.

    python benchmarks/shortcuts.py --model MODEL --posts POSTS --benchmark psytar_hpo --gsc FILE --work DIR

The model is built again in DIR from the same network, with neither. POSTS is as for mentions.py.
"""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from labelled_posts import Labelled, read_gsc, read_half
from mentions import f1_gain_interval, figures, pair_counts
from tabulate import tabulate

from mcn_lib import Normalizer
from mcn_lib.config import load_config
from mcn_lib.encoders.network import Network
from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.evaluation import evaluate, metrics
from mcn_lib.evaluation.folds import read_folds
from mcn_lib.files import storage
from mcn_lib.normalizer.folder import write_model
from mcn_lib.training.building import fit_model, index_terms
from mcn_lib.training.settings import FittingConfig

_NO_SHORTCUTS = {"normalizer": {"quantize": False, "exact_search_terms": 10**9}}


def without_shortcuts(fast: Normalizer, work: Path) -> Normalizer:
    out, old = storage.locate(work / f"exact-{fast.model_id}"), fast.model.linker
    if not out.exists():
        config = load_config(_NO_SHORTCUTS, defaults=fast.manifest.current_settings)
        network = Network.load(Path(fast.folder.path, fast.manifest.files))
        encoder = PhraseEncoder.of(network, quantize=False)
        evidence = replace(old.evidence, phrase_vectors=encoder.encode(old.evidence.phrases))
        terms = index_terms(encoder, old.terminology, config.part(FittingConfig), old.terms.targets)
        write_model(out, fit_model(terms, evidence, config.part(FittingConfig)), config.stored())
    return Normalizer.load(out)


def _counts(system: Normalizer, posts: list[Labelled]) -> np.ndarray:
    readings = system.read_posts([(post.title, post.text) for post in posts])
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
    systems, terminology = [without_shortcuts(fast, work), fast], fast.model.linker.terminology
    folds = evaluate.current(read_folds(benchmark), terminology)
    answers = [evaluate.answer(system.ranker, folds).values() for system in systems]
    top1s = [fmean(metrics.Scores.of(fold).top1 for fold in own) for own in answers]
    rows = [
        [f"top-1, {benchmark.name}", *top1s, f"{metrics.gain_interval(*answers):+}"],
        ["F1, untouched posts", *_mention_row(systems, read_half(folder, "untouched"))],
        ["F1, GSC+", *_mention_row(systems, read_gsc(gsc, terminology))],
    ]
    print(tabulate(rows, ["", "no shortcuts", "default", "lost (95% interval)"], "github", ".1f"))


if __name__ == "__main__":
    main()
