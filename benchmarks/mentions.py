"""Mentions in whole texts, beside an exact dictionary and MedCAT.

    python benchmarks/mentions.py --posts POSTS --model MODEL --half untouched [--gsc FILE] [--medcat PYTHON]

MODEL is an HPO model that did not mine the drawn posts (see post_sample.py). PYTHON is an interpreter with `medcat`.

The figures are micro averages over pairs of a text and a concept. The posts are model-labelled, as labels/README.md
says, and Lobo, Lamurias and Couto (2017) labelled GSC+. MedCAT has its regex tokenizer, the same terms, and no
training. The interval is a paired bootstrap over texts.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np
from labelled_posts import Label, Labelled, read_gsc, read_half
from tabulate import tabulate

from mcn_lib import Normalizer
from mcn_lib.cli.options import config_options
from mcn_lib.config import load_config
from mcn_lib.mining.corpus import whole_text
from mcn_lib.terminology import Concept
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.text.dictionary import Dictionary, default_stop_terms
from mcn_lib.text.tokens import tokenize

_MEDCAT_LINKERS = ("default", "primary_name_only_linker")


def pair_counts(labels: list[Label], found: Iterable[str]) -> tuple[int, int, int]:
    """Right, found and labelled (post, concept) pairs. Acceptable concepts of one label count as its first."""
    wanted = {label.concept_ids[0] for label in labels}
    stands_for = {
        id_: label.concept_ids[0] for label in labels for id_ in label.concept_ids if id_ not in wanted
    }
    given = {stands_for.get(id_, id_) for id_ in found}
    return len(given & wanted), len(given), len(wanted)


def figures(counts: np.ndarray) -> np.ndarray:
    right, found, labelled = np.moveaxis(counts.sum(axis=-2), -1, 0)
    return 100 * np.array([right / found, right / labelled, 2 * right / (found + labelled)])


def f1_gain_interval(counts: np.ndarray, others: np.ndarray) -> str:
    """At 95%, by a paired bootstrap over texts."""
    resamples = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    gains = figures(counts[resamples])[2] - figures(others[resamples])[2]
    return "{:+.1f} to {:+.1f}".format(*np.quantile(gains, [0.025, 0.975]))


def _medcat(python: str, concepts: list[Concept], texts: list[str], linker: str) -> list[list[str]]:
    terms = [(c.concept_id, term, term == c.name) for c in concepts for term in c.terms]
    with tempfile.NamedTemporaryFile("r") as answers:
        command = [python, "-I", str(Path(__file__).with_name("medcat_peer.py")), answers.name, linker]
        subprocess.run(command, input=json.dumps({"terms": terms, "texts": texts}), text=True, check=True)
        return json.load(answers)


def _concept_table(posts: list[Labelled], systems: dict[str, list[list[str]]]) -> str:
    counts = {
        name: np.array([pair_counts(post.labels, ids) for post, ids in zip(posts, found, strict=True)])
        for name, found in systems.items()
    }
    rows = []
    for name, own in counts.items():
        rows.append([name, *figures(own), f1_gain_interval(own, counts["exact dictionary"])])
    title = f"{len(posts)} texts, {counts['mcn'][:, 2].sum()} pairs"
    return tabulate(
        rows, [title, "precision", "recall", "F1", "F1 over the dictionary, 95%"], "github", ".1f"
    )


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", required=True)
@click.option("--half", required=True, type=click.Choice(["tuning", "untouched"]))
@click.option("--gsc", type=Path, help="GSCplus_test_gold.tsv")
@click.option("--medcat", metavar="PYTHON")
@config_options
def main(
    folder: Path,
    model: str,
    half: str,
    gsc: Path | None,
    medcat: str | None,
    config_file: str | None,
    overrides: tuple[str, ...],
) -> None:
    normalizer = Normalizer.load(model, load_config(config_file, overrides))
    terminology = normalizer.model.linker.terminology
    concepts = linkable_concepts(terminology, None)
    dictionary = Dictionary(concepts, default_stop_terms())
    sets = [read_half(folder, half), *([read_gsc(gsc, terminology)] if gsc else [])]
    for posts in sets:
        mentions = [reading.mentions for reading in normalizer.read_posts([(p.title, p.text) for p in posts])]
        texts = [whole_text(post.title, post.text) for post in posts]
        systems = {
            "mcn": [[mention.concept_id for mention in own] for own in mentions],
            "exact dictionary": [
                [match.concept_id for match in dictionary.find(t, tokenize(t))] for t in texts
            ],
        }
        if medcat:
            systems |= {
                f"MedCAT, {linker}": _medcat(medcat, concepts, texts, linker) for linker in _MEDCAT_LINKERS
            }
        print(_concept_table(posts, systems), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
