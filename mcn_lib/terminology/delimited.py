"""The delimited files of a release, a few megabytes at a time, with every cell a string."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mcn_lib.errors import InputError
from mcn_lib.files import is_rounded_id
from mcn_lib.files.lines import open_text
from mcn_lib.files.source import Source
from mcn_lib.terminology.cells import cells
from mcn_lib.terminology.notes import Kind, Notes

BLOCK = 1 << 23
MAX_LINE = 1 << 20
NUMBER = r"\d{1,18}"
_REMEDY = "Use the file as it was downloaded."


@dataclass(frozen=True)
class Layout:
    delimiters: str
    """The format's own, then any that exports use in its place. Only those others quote cells."""
    names: Sequence[str] = ()
    """The leading columns of a file that has no header."""
    patterns: dict[str, str] = field(default_factory=dict)
    """What a column's cells must match. This catches shifted columns and a spreadsheet's 1.23E+17."""


def scan(
    member: Source, layout: Layout, columns: Sequence[str], notes: Notes | None = None
) -> Iterator[pa.Table]:
    """These columns, trimmed, without blank rows and `#` comments.

    Given `notes`, a row with too many fields is reported there and left out. One with too few is a file cut short.
    """
    with open_text(member, strict=True) as stream:
        number, line = 1, _line(stream, member).removeprefix("\ufeff")
        while line and _is_filler(line):
            number, line = number + 1, _line(stream, member)
        if not line:
            return
        delimiter = next((char for char in layout.delimiters if char in line), layout.delimiters[0])
        quoted = delimiter != layout.delimiters[0]
        names = _names(line, delimiter, layout, columns, f"{member}, line {number}")
        if not layout.names:
            number, line = number + 1, ""
        while block := line + stream.read(BLOCK) + _line(stream, member):
            line = ""
            if quoted:
                block += _rest_of_quoted_cell(stream, block, member)
            text = _Block(block, str(member), number)
            yield text.checked(text.parsed(names, columns, delimiter, quoted, notes), layout.patterns)
            number += block.count("\n")


def rows(table: pa.Table, *columns: str) -> Iterator[tuple[Any, ...]]:
    """A slice at a time, because a whole column of Python strings is many times the size of Arrow's."""
    for batch in table.select(columns or table.column_names).to_batches(50_000):
        yield from zip(*map(cells, batch.columns), strict=True)


def scan_rows(
    member: Source | None, layout: Layout, columns: Sequence[str], notes: Notes | None = None
) -> Iterator[tuple[Any, ...]]:
    for table in scan(member, layout, columns, notes) if member else ():
        yield from rows(table)


def among(table: pa.Table, column: str, values: Iterable[str]) -> pa.ChunkedArray:
    return pc.is_in(table[column], pa.array(list(values), pa.string()))


def keep(
    table: pa.Table, mask: pa.ChunkedArray, notes: Notes, others: str, kind: Kind = "left out"
) -> pa.Table:
    """Filter, and count the other rows under their reason."""
    kept = table.filter(mask)
    notes.count(kind, others, len(table) - len(kept))
    return kept


def _is_filler(line: str) -> bool:
    return line.startswith("#") or not line.strip(" \t\n,;|$\x1a")


def _line(stream: IO[str], member: Source) -> str:
    line = stream.readline(MAX_LINE)
    if len(line) == MAX_LINE:
        raise InputError(f"{member} has a line of over {MAX_LINE:,} characters, which no release has.")
    return line


def _rest_of_quoted_cell(stream: IO[str], block: str, member: Source) -> str:
    rest, inside = "", block.count('"') % 2
    while inside and len(rest) < MAX_LINE and (line := _line(stream, member)):
        rest += line
        inside ^= line.count('"') % 2
    return rest


def _names(line: str, delimiter: str, layout: Layout, columns: Sequence[str], where: str) -> list[str]:
    if layout.names:
        width = line.count(delimiter) + 1
        if width < len(layout.names):
            raise InputError(
                f"{where} has {width} fields separated by {delimiter!r}, not {len(layout.names)} or more. "
                f"{_REMEDY}"
            )
        return [*layout.names, *(f"unused {number}" for number in range(len(layout.names), width))]
    spelling = {column.lower(): column for column in columns}
    header = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
    names = [spelling.get(cell.strip().lower(), f"unused {number}") for number, cell in enumerate(header)]
    if missing := [column for column in columns if column not in names]:
        raise InputError(f"{where}: the header has no column {', '.join(missing)}. {_REMEDY}")
    return names


@dataclass(frozen=True)
class _Block:
    """Whole lines of a file, and what it takes to point at one of them."""

    text: str
    where: str
    first_line: int

    def parsed(
        self, names: list[str], columns: Sequence[str], delimiter: str, quoted: bool, notes: Notes | None
    ) -> pa.Table:
        ragged = []

        def on_ragged(row: Any) -> str:
            if _is_filler(row.text):
                return "skip"
            if notes and row.actual_columns > len(names):
                what = f"rows of {PurePath(self.where).name} with a delimiter inside a cell, dropped"
                notes.count("problem", what, 1, [row.text.partition(delimiter)[0][:40]])
                return "skip"
            ragged.append(row)
            return "error"

        data = self.text.encode()
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                arrow_csv.ParseOptions(
                    delimiter=delimiter,
                    quote_char='"' if quoted else False,
                    newlines_in_values=quoted,
                    invalid_row_handler=on_ragged,
                ),
                arrow_csv.ConvertOptions(
                    include_columns=list(columns), column_types=dict.fromkeys(columns, pa.string())
                ),
            )
        except pa.ArrowInvalid as error:
            if not ragged:
                raise InputError(f"Cannot read {self.where}: {error}. {_REMEDY}") from error
            cause = f"{ragged[0].actual_columns} fields where the first line has {len(names)}"
            raise self._error(f"^{re.escape(ragged[0].text)}$", cause) from error
        table = pa.table({name: pc.utf8_trim_whitespace(table[name]) for name in columns})
        blank = pc.equal(table[0], "")
        for column in table.columns[1:] if pc.any(blank).as_py() else ():
            blank = pc.and_(blank, pc.equal(column, ""))
        return table.filter(pc.invert(blank))

    def checked(self, table: pa.Table, patterns: dict[str, str]) -> pa.Table:
        for name in table.column_names:
            if name in patterns:
                fits = pc.match_substring_regex(table[name], f"^(?:{patterns[name]})$")
                if (index := pc.index(fits, False).as_py()) >= 0:
                    value = table[name][index].as_py()
                    cause = f"{value[:40]!r} is not a valid {name}"
                    if is_rounded_id(value):
                        cause += "; a spreadsheet has rounded it"
                    row = (re.escape(column[index].as_py()) for column in table.columns)
                    raise self._error("^" + "".join(f"(?=.*{cell})" for cell in row), cause)
        return table

    def _error(self, pattern: str, cause: str) -> InputError:
        match = re.search(pattern, self.text, re.MULTILINE)
        line = self.first_line + self.text.count("\n", 0, match.start()) if match else None
        return InputError(f"{self.where}{f', line {line}' if line else ''}: {cause}. {_REMEDY}")
