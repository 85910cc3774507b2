"""The tagger's accuracy against the amount of seed, on the tuning half, before any span is linked to a concept.

    python benchmarks/seed_curve.py --posts POSTS --out curve.png 500 1500 5000

A tagger is trained on a seeded sample of each size. The last point is the one that ships, which had all the seed.

Two things did not help, and are not in mcn. MiniLM, trained on the same seed at several times the cost, tagged these
posts no better, so it cannot teach the tagger a user's posts. More seed posts about the facts of a case found more
stops, but no more serious cases, and cost reactions.
"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import matplotlib.pyplot as plt
import torch
from labelled_posts import Label, read_labels
from reaction_sample import draw
from reactions import reactions_among, span_figures
from tabulate import tabulate

from mcn_lib.tagging.tagger import Tagger, shipped_tagger
from mcn_lib.training.tagger.fitting import Recipe, fit_tagger
from mcn_lib.training.tagger.markup import seed_posts

_SERIES = ("Problems, all posts", "Reactions, reviews", "Reactions, all posts")


def _spans(tagger: Tagger, post: dict[str, Any]) -> Iterator[Label]:
    for field in ("title", "text"):
        tagged = tagger.tag(post.get(field) or "")
        for span in tagged.problems():
            start, end = tagged.tokens[span.first].start, tagged.tokens[span.last - 1].end
            yield Label(field, start, end, (), **tagged.status(span)._asdict())


def _f1s(tagger: Tagger, folder: Path) -> list[float]:
    labels, posts = (
        read_labels("problems_tuning"),
        [drawn for drawn in draw(folder) if drawn.half == "tuning"],
    )
    problems = [(list(_spans(tagger, drawn.post)), labels[drawn.post["id"]]) for drawn in posts]
    reactions = [(reactions_among(found), reactions_among(wanted)) for found, wanted in problems]
    in_reviews = [pair for pair, drawn in zip(reactions, posts, strict=True) if drawn.group == "reviews"]
    return [span_figures(pairs)[2] for pairs in (problems, in_reviews, reactions)]


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--out", required=True, type=Path)
@click.argument("sizes", nargs=-1, type=int)
def main(folder: Path, out: Path, sizes: tuple[int, ...]) -> None:
    torch.set_num_threads(1)
    seed, rows = list(seed_posts()), []
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            sample = random.Random(0).sample(seed, size)
            fit_tagger(sample, shipped_tagger().words.pieces, Recipe()).export(Path(name))
            rows.append([size, *_f1s(Tagger(Path(name)), folder)])
    rows.append([len(seed), *_f1s(shipped_tagger(), folder)])
    print(tabulate(rows, ["seed posts", *_SERIES], "github", ".1f"))
    amounts, *series = zip(*rows, strict=True)
    _, axes = plt.subplots(figsize=(6, 3.4), layout="constrained")
    for label, values in zip(_SERIES, series, strict=True):
        axes.plot(amounts, values, marker="o", label=label)
    axes.set(xscale="log", xlabel="Seed posts", ylabel="F1, by overlap")
    axes.set_xticks(amounts, [f"{amount:,}" for amount in amounts])
    axes.minorticks_off()
    axes.legend(frameon=False)
    plt.savefig(out, dpi=100)


if __name__ == "__main__":
    main()
