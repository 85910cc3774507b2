"""As many of the report's rows and examples as fit in a number of bytes."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_LONGEST_LABEL = 120
_SHARE_FOR_ROWS = 0.7
_ROOM_FOR_KEYS = 200


class Concept(NamedTuple):
    id: str
    name: str
    organ_class: str | None = None
    watched: bool = False
    serious: bool = False
    is_group: bool = False
    groups: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()


class Example(NamedTuple):
    before: str
    span: str
    after: str
    period: int | None
    day: str | None
    drug: str | None
    role: str | None
    source: str
    url: str | None
    is_repeat: bool = False
    """Whether its writer said the same in an earlier period, so that it counts in its own period alone."""


class Cell(NamedTuple):
    """One concept in one view. data.js reads `figures` and the fields of the classes above by position."""

    concept: Concept
    figures: list[Any]
    examples: list[Example]
    """One from each period comes before a second from any."""


def clipped(label: str, longest: int = _LONGEST_LABEL) -> str:
    return label if len(label) <= longest else f"{label[: longest - 1]}…"


def as_json(value: Any) -> str:
    """With no `<`, so that no text can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False).replace(
        "<", "\\u003c"
    )


def first_that_fit(items: Iterable[Any], room: float) -> list[Any]:
    taken = []
    for item in items:
        if (room := room - _size(item)) < 0:
            break
        taken.append(item)
    return taken


def fitted(cells: Sequence[Cell], room: int) -> dict[str, Any]:
    """Cells come most wanted first. Each is taken with one example, and what room is left goes to more."""
    concepts: dict[Concept, int] = {}
    examples: dict[Example, int] = {}
    rows: list[list[Any]] = []
    used = _ROOM_FOR_KEYS

    def cost(item: Any, known: dict[Any, int]) -> int:
        return len(str(known.get(item, len(known)))) + 1 + (0 if item in known else _size(item))

    for cell in cells:
        first = cell.examples[:1]
        needed = (
            _size([cell.figures, []]) + cost(cell.concept, concepts) + sum(cost(e, examples) for e in first)
        )
        if used + needed > room * (_SHARE_FOR_ROWS if first else 1):
            break
        used += needed
        shown = [examples.setdefault(example, len(examples)) for example in first]
        rows.append([concepts.setdefault(cell.concept, len(concepts)), cell.figures, shown])
    further = []
    for row, cell in enumerate(cells[: len(rows)]):
        periods = len({example.period for example in cell.examples})
        further += [((row + 1) * (1 if n < periods else n + 1), row, n) for n in range(1, len(cell.examples))]
    for _, row, n in sorted(further):
        example = cells[row].examples[n]
        if used + (needed := cost(example, examples)) <= room:
            used += needed
            rows[row][2].append(examples.setdefault(example, len(examples)))
    all_watched = not any(cell.concept.watched for cell in cells[len(rows) :])
    return {"concepts": list(concepts), "examples": list(examples), "cells": rows, "allWatched": all_watched}


def _size(value: Any) -> int:
    return len(as_json(value).encode()) + 1
