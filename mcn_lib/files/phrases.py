"""A list of phrases or posts, one a line."""

import csv
from collections.abc import Iterator

from mcn_lib.files.limits import MAX_PHRASE_CHARS
from mcn_lib.files.lines import checked_lines, find_source
from mcn_lib.files.rows import filled
from mcn_lib.files.source import Source
from mcn_lib.files.storage import Location
from mcn_lib.files.unpacking import content_suffix
from mcn_lib.files.workbooks import WORKBOOKS, only_sheet


def read_phrases(
    location: Location,
    encoding: str | None = None,
    what: str = "The phrase list",
    longest: int = MAX_PHRASE_CHARS,
) -> Iterator[str]:
    """A phrase for each line, in order, blank ones too. `-` is standard input."""
    source = find_source(location, what, encoding, "--encoding")
    suffix = content_suffix(source)
    lines = (
        _column(source) if suffix in WORKBOOKS else (line.rstrip("\r\n") for line in checked_lines(source))
    )
    for number, line in enumerate(lines, 1):
        if len(line) > longest:
            raise source.error(f"is longer than the limit of {longest:,} characters.", number)
        yield _unquoted(line) if suffix in (".csv", ".tsv") else line


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a cell that holds a comma, and may add empty cells after it."""
    for delimiter in ",;\t":
        try:
            cells = next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        if cells and cells[0] != line and not filled(cells[1:]):
            return cells[0]
    return line


def _column(source: Source) -> Iterator[str]:
    rows = only_sheet(source)
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell.strip()}
    if len(used) > 1:
        raise source.error("has more than one column in use. Keep the text alone.")
    for column in used:
        yield from ("".join(row.cells[column : column + 1]) for row in rows)
