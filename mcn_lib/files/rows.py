"""Rows of cells, and which of them is the header."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

TOO_MANY_CELLS = "has more cells than the table has columns"

Recognizer = Callable[[Sequence[str]], int]
"""How many known column names a row holds; 0 if it lacks one that is needed."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: str | None = None
    """Why the row cannot be split. Its one cell is then the row as written."""


class Table(NamedTuple):
    header: list[str]
    rows: Iterator[Row]


def column_key(name: str) -> str:
    """The same for `drugName`, `Drug name` and `drug_name`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(head: Sequence[Sequence[str]], recognize: Recognizer) -> tuple[int, int] | None:
    """The score and index of the likeliest header among a table's first rows."""
    best, widest_above = None, 0
    for index, cells in enumerate(head):
        score = recognize(cells)
        # One known name under a row as wide is a value, such as "review" in a column of kinds.
        if score == 1 and widest_above >= max(filled(cells), 2):
            score = 0
        # A title such as "Reviews" passes for a header too, until a wider one with rows under it follows.
        under = next(filter(None, map(filled, head[index + 1 :])), 0) if score else 0
        is_wider = widest_above == 1 and min(filled(cells), under) > 1
        if score > (best[0] if best else 0) or (score == 1 and is_wider):
            best = score, index
        widest_above = max(widest_above, filled(cells))
    return best


def fitted(rows: Iterable[Row], width: int, header: Sequence[str] = ()) -> Iterator[Row]:
    """Rows of exactly `width` cells, less the empty ones and repeats of the header."""
    header = list(header)
    for row in rows:
        if row.fault:
            yield row
        elif not any(map(str.strip, row.cells)) or (width > 1 and row.cells == header):
            continue
        elif filled(row.cells[width:]):
            yield Row(row.line, ["\t".join(row.cells)], TOO_MANY_CELLS)
        else:
            yield Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))
