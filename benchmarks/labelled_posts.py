"""Texts with their labelled mentions: the drawn posts, and the abstracts of GSC+."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from post_sample import draw

from mcn_lib.terminology import Terminology


class Label(NamedTuple):
    field: str
    start: int
    end: int
    concept_ids: tuple[str, ...]
    """Any one of them is right."""
    negated: bool = False
    hypothetical: bool = False
    experiencer: str = "self"
    role: str | None = None


class Labelled(NamedTuple):
    title: str
    text: str
    labels: list[Label]


def read_labels(name: str) -> dict[str, list[Label]]:
    """By post."""
    labels = defaultdict(list)
    with (Path(__file__).parent / "labels" / f"{name}.tsv").open() as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            place = (row["field"], int(row["start"]), int(row["end"]), tuple(row["concept_ids"].split("|")))
            assertion = (row["negated"] == "1", row["hypothetical"] == "1", row["experiencer"])
            labels[row["post_id"]].append(Label(*place, *assertion, row.get("role")))
    return labels


def read_half(posts: Path, half: str) -> list[Labelled]:
    labels = read_labels(half)
    return [Labelled(p.title, p.text, labels[p.post_id]) for p in draw(posts) if p.half == half]


def read_gsc(path: Path, terminology: Terminology) -> list[Labelled]:
    abstracts = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        _, text, *lines = block.split("\n")
        rows = (line.split("\t") for line in lines)
        labels = [
            Label("text", int(a), int(b), terminology.current(id_) or (id_,)) for a, b, _, id_, *_ in rows
        ]
        abstracts.append(Labelled("", text, labels))
    return abstracts
