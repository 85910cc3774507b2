"""A file of labelled phrases."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mcn_lib.files.cells import BadCell, concept_id_of, term_of
from mcn_lib.files.delimited import Dialect, likeliest_delimiter, read_delimited, split_rows
from mcn_lib.files.limits import MAX_TITLE_ROWS
from mcn_lib.files.lines import checked_lines, find_source
from mcn_lib.files.rows import Row, column_key, find_header, fitted
from mcn_lib.files.source import Source
from mcn_lib.files.storage import Location, locate
from mcn_lib.files.unpacking import content_suffix
from mcn_lib.files.workbooks import WORKBOOKS, only_sheet


class Example(NamedTuple):
    phrase: str
    concept_id: str


PHRASE_FIRST, ID_FIRST = ("phrase", "id"), ("id", "name", "phrase")
_HEADINGS = {"phrase": "phrase", "text": "phrase", "mention": "phrase"} | dict.fromkeys(
    ("id", "conceptid", "code", "cui", "label"), "id"
)


def read_examples(file: Location, what: str, encoding: str | None, setting: str) -> list[Example]:
    """One file, laid out as a fold is."""
    source = find_source(file, what, encoding, setting)
    return all_examples(source, ID_FIRST if re.search(r"fold-\d", locate(file).name) else PHRASE_FIRST)


def all_examples(source: Source, columns: Sequence[str]) -> list[Example]:
    if examples := list(_examples(source, columns)):
        return examples
    raise source.error("has no examples.")


def _examples(source: Source, columns: Sequence[str]) -> Iterator[Example]:
    columns, rows = _rows(source, columns)
    for row in rows:
        cells = dict(zip(columns, map(str.strip, row.cells), strict=False))
        if fault := row.fault or next(
            (f"has no {name}" for name in ("phrase", "id") if not cells[name]), None
        ):
            raise source.error(f"{fault}. Each row holds {', '.join(filter(None, columns))}.", row.line)
        try:
            yield Example(term_of(cells["phrase"]), concept_id_of(cells["id"]))
        except BadCell as error:
            raise source.error(str(error), row.line) from None


def _rows(source: Source, columns: Sequence[str]) -> tuple[Sequence[str], Iterator[Row]]:
    """The published files have no header, but one that a user added says which column is which."""

    def headings(cells: Sequence[str]) -> list[str]:
        return [_HEADINGS.get(column_key(cell), "") for cell in cells]

    def recognize(cells: Sequence[str]) -> int:
        return 2 if sorted(filter(None, headings(cells))) == ["id", "phrase"] else 0

    width = len(columns)
    if content_suffix(source) in WORKBOOKS:
        rows = only_sheet(source)
        if found := find_header([row.cells for row in rows[: MAX_TITLE_ROWS + 1]], recognize):
            header, *rows = rows[found[1] :]
            return headings(header.cells), fitted(rows, len(header.cells), header.cells)
        return columns, fitted(rows, width)
    lines = list(checked_lines(source))
    if table := read_delimited(enumerate(lines, 1), ".tsv", recognize):
        return headings(table.header), table.rows
    dialect = Dialect(likeliest_delimiter(lines[:MAX_TITLE_ROWS], width))
    return columns, fitted(split_rows(enumerate(lines, 1), dialect, width), width)
