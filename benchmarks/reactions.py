"""Reactions, concepts and assertions from end to end: the drawn posts are scored, and their links are exported.

    python benchmarks/reactions.py --posts POSTS --model MODEL --half untouched --work FOLDER

MODEL is of `hpo` or `hpo-plus`. A span is right if it overlaps a labelled one.

The first table counts the links whose role is `reaction` against the labelled reactions that are affirmed and the
writer's own, so a carer's report counts as wrong. Its baseline calls every affirmed problem of the writer's a
reaction. The second table counts pairs of a post and a concept, in any role. The third is over the mentions that
overlap a label, and adds posts that were drawn for a denial or a relative in them.

The labels are model-labelled, by the definitions of the tagger's seed posts. labels/README.md describes them. Choose
settings on the tuning half alone.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from labelled_posts import Label, read_labels
from mentions import figures, pair_counts
from reaction_sample import DrawnPost, draw
from resources import run_mcn
from tabulate import tabulate

from mcn_lib import Normalizer

Spans = dict[str, list[Any]]


def is_a_report(span: Any) -> bool:
    return not span.negated and not span.hypothetical and span.experiencer == "self"


_GROUPS = {"reviews": {"reviews"}, "forum posts": {"forums"}, "both": {"reviews", "forums"}}
_ASSERTIONS: dict[str, Callable[[Any], bool]] = {
    "affirmed and own": is_a_report,
    "negated": lambda m: m.negated,
    "hypothetical": lambda m: m.hypothetical,
    "someone else's": lambda m: m.experiencer == "other",
}


def overlap(one: Any, other: Any) -> bool:
    return one.field == other.field and one.start < other.end and other.start < one.end


def span_figures(posts: Iterable[tuple[Sequence[Any], Sequence[Label]]]) -> tuple[float, float, float]:
    """Precision, recall and F1, given what was found and what was labelled in each post."""
    right, reached = list[bool](), list[bool]()
    for found, labels in posts:
        right += {s.field + str((s.start, s.end)): any(overlap(s, x) for x in labels) for s in found}.values()
        reached += {x[:3]: any(overlap(s, x) for s in found) for x in labels}.values()
    precision, recall = 100 * float(np.mean(right)), 100 * float(np.mean(reached))
    return precision, recall, 2 * precision * recall / (precision + recall)


def reactions_among(labels: Iterable[Label]) -> list[Label]:
    return [label for label in labels if is_a_report(label) and label.role == "reaction"]


def _by_post(table: Path) -> Spans:
    spans = defaultdict(list)
    for row in pd.read_parquet(table).itertuples():
        spans[row.post_id].append(row)
    return spans


def _reaction_table(posts: list[DrawnPost], labels: Spans, systems: dict[str, Spans]) -> str:
    rows = []
    for title, groups in _GROUPS.items():
        wanted = {p.post["id"]: reactions_among(labels[p.post["id"]]) for p in posts if p.group in groups}
        count = sum(len({label[:3] for label in own}) for own in wanted.values())
        for name, found in systems.items():
            rows.append([title, count, name, *span_figures((found[id_], own) for id_, own in wanted.items())])
    return tabulate(rows, ["posts", "reactions", "found by", "precision", "recall", "F1"], "github", ".1f")


def _concept_table(posts: list[DrawnPost], labels: Spans, mentions: Spans, known: set[str]) -> str:
    """A label counts if the terminology has one of its concepts."""
    rows = []
    for title, groups in _GROUPS.items():
        counts = []
        for id_ in (p.post["id"] for p in posts if p.group in groups):
            own = (x._replace(concept_ids=tuple(c for c in x.concept_ids if c in known)) for x in labels[id_])
            counts.append(
                pair_counts([x for x in own if x.concept_ids], (m.concept_id for m in mentions[id_]))
            )
        rows.append([title, sum(count[2] for count in counts), *figures(np.array(counts))])
    return tabulate(rows, ["posts", "pairs", "precision", "recall", "F1"], "github", ".1f")


def _assertion_table(labels: Spans, mentions: Spans) -> str:
    """Over the mentions that overlap a label, since only those have a true assertion."""
    matched = [
        (mention, label)
        for id_, own in mentions.items()
        for mention in own
        if (label := next((x for x in labels[id_] if overlap(mention, x)), None))
    ]
    rows = []
    for name, holds in _ASSERTIONS.items():
        counts = np.array([[holds(m) and holds(x), holds(m), holds(x)] for m, x in matched], int)
        rows.append([name, counts[:, 2].sum(), *figures(counts)])
    return tabulate(rows, ["assertion", "examples", "precision", "recall", "F1"], "github", ".1f")


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", required=True)
@click.option("--half", required=True, type=click.Choice(["tuning", "untouched"]))
@click.option("--work", required=True, type=Path, help="A new folder.")
def main(folder: Path, model: str, half: str, work: Path) -> None:
    posts, labels = [post for post in draw(folder) if post.half == half], read_labels(f"problems_{half}")
    work.mkdir(parents=True)
    (work / "posts.jsonl").write_text("".join(json.dumps(drawn.post) + "\n" for drawn in posts))
    run_mcn("score", "--model", model, "--posts", work / "posts.jsonl", "--out", work / "scores")
    run_mcn(
        "export", "links", "--scores", work / "scores", "--role", "reaction", "--out", work / "links.parquet"
    )
    mentions = _by_post(work / "scores/mentions")
    reports = defaultdict(list, {k: list(filter(is_a_report, v)) for k, v in mentions.items()})
    systems = {"their role": _by_post(work / "links.parquet"), "calling every report one": reports}
    known = set(Normalizer.load(model).model.linker.terminology.by_id)
    print(_reaction_table(posts, labels, systems), end="\n\n")
    print(_concept_table(posts, labels, mentions, known), end="\n\n")
    print(_assertion_table(labels, mentions))


if __name__ == "__main__":
    main()
