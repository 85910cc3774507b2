"""How often a link has the role that a model gave it when reading the whole post.

    python benchmarks/roles.py MODEL POSTS_FOLDER [--half tuning]

The rules were tuned on the `tuning` half. Each post of the `untouched` half gave one link, drawn at random and
labelled without sight of the rules' role. `none` is for a span that is no problem of the writer's.
"""

import csv
import dataclasses
from collections import Counter
from pathlib import Path
from typing import Any, get_args

import click
from post_sample import read_source
from scipy.stats import binomtest
from tabulate import tabulate

from mcn_lib import Normalizer
from mcn_lib.reporting.linking import Linker
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.tagging.role_names import Role

_ROLES = get_args(Role)


def read_posts(folder: Path, ids: set[str]) -> list[dict[str, Any]]:
    posts = []
    for source in sorted({id_.partition(":")[0] for id_ in ids}):
        posts += [post for post in read_source(folder / f"{source}.jsonl.gz") if post["id"] in ids]
    return [dict.fromkeys(("title", "drug", "condition")) | post for post in posts]


@click.command()
@click.argument("model")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--half", type=click.Choice(["tuning", "untouched"]), default="untouched")
def measure(model: str, folder: Path, half: str) -> None:
    with (Path(__file__).parent / "labels" / f"roles_{half}.tsv").open() as lines:
        labels = list(csv.DictReader(lines, delimiter="\t"))
    posts = read_posts(folder, {label["post_id"] for label in labels})
    readings = Normalizer.load(model).read_posts([(post["title"] or "", post["text"]) for post in posts])
    linker = Linker(ReportSettings())
    found: dict[tuple[str | None, ...], Role | None] = {}
    for post, reading in zip(posts, readings, strict=True):
        for link in linker.link(post | {"mentions": list(map(dataclasses.asdict, reading.mentions))}).links:
            found[post["id"], link.field, str(link.start), str(link.end), link.drug] = link.role
    pairs = Counter((found.get(tuple(label.values())[:5]), label["role"]) for label in labels)
    rows = [
        [called or "no longer found", *(pairs[called, r] for r in (*_ROLES, "none"))]
        for called in (*_ROLES, None)
    ]
    click.echo(tabulate(rows, ["Called \\ labelled", *_ROLES, "none"], tablefmt="github"))
    right = pairs["reaction", "reaction"]
    for measure, side in (("precision", 0), ("recall", 1)):
        total = sum(count for pair, count in pairs.items() if pair[side] == "reaction" and pair[0])
        low, high = binomtest(right, total).proportion_ci(method="wilson")
        click.echo(f"Reactions, {measure}: {right} of {total}, {right / total:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    measure()
