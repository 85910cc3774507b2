"""How often a phrase with a direction is right, and how often it is accepted as its opposite.

    python benchmarks/directions.py [--model MODEL] [--phrases FILE] [--set KEY=VALUE]

MODEL is of HPO or hpo-plus. A kind of a listed concept counts as that concept, unless the column says "exactly".
"""

import csv
from collections import Counter
from pathlib import Path

import click
from tabulate import tabulate

from mcn_lib import Normalizer
from mcn_lib.cli.options import Overrides, config_options
from mcn_lib.config import load_config

_TEST_PHRASES = Path(__file__).parents[1] / "tests/data/directions.tsv"
_COLUMNS = ("right", "exactly right", "opposite", "another concept", "abstained", "opposite first")


@click.command(help=__doc__)
@click.option("--model")
@click.option("--phrases", type=Path, default=_TEST_PHRASES)
@config_options
def main(model: str | None, phrases: Path, config_file: str | None, overrides: Overrides) -> None:
    normalizer = Normalizer.load(model, load_config(config_file, overrides))
    rows = list(csv.DictReader(phrases.read_text("utf-8").splitlines(), delimiter="\t"))
    counts: Counter[str] = Counter()
    for row, candidates in zip(rows, normalizer.normalize(row["phrase"] for row in rows), strict=True):
        best = candidates[0].concept_id
        ids = {best, *normalizer.model.linker.terminology.ancestors(best)}
        outcome = next((c for c in ("right", "opposite") if ids & set(row[c].split("|"))), "another concept")
        counts["opposite first"] += outcome == "opposite"
        if normalizer.accepted(candidates):
            counts[outcome] += 1
            counts["exactly right"] += best in row["right"].split("|")
        else:
            counts["abstained"] += 1
    print(tabulate([[len(rows), *(counts[column] for column in _COLUMNS)]], ["phrases", *_COLUMNS], "github"))


if __name__ == "__main__":
    main()
