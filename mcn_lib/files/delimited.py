"""CSV and TSV, split so that a broken row costs all of itself and nothing else."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from more_itertools import peekable

from mcn_lib.files.limits import MAX_ROW_CHARS, MAX_TITLE_ROWS
from mcn_lib.files.rows import TOO_MANY_CELLS, Recognizer, Row, Table, filled, find_header, fitted

DELIMITERS = ("\t", ",", ";", "|")
BAD_QUOTES = "has a quote that is not closed or not doubled"
CUT_SHORT = "is cut short: it ends in the middle of a row"
BROKEN_LINE = "has a line break outside quotes"
TOO_LONG = f"is longer than the limit of {MAX_ROW_CHARS:,} characters"
_MOST_BROKEN_LINES = 200

# The limit is one for the whole process, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))


class Dialect(NamedTuple):
    delimiter: str
    padded: bool = False
    """Each delimiter is followed by a space."""
    backslashes: bool = False


def read_delimited(
    lines: Iterator[str], suffix: str, recognize: Recognizer, backslashes: bool = False
) -> Table | None:
    """The delimiter is the one that makes a header of one of the first lines. None if none does."""
    head = list(islice(lines, MAX_TITLE_ROWS + 1))
    usual = "," if suffix == ".csv" else "\t"
    best = None
    for delimiter in sorted(DELIMITERS, key=lambda delimiter: delimiter != usual):
        rows = [split_line(line, delimiter) for line in head]
        if not (found := find_header(rows, recognize)):
            continue
        score, index = found
        # Names are compared without punctuation, so "text;;" would pass as one comma-separated cell.
        rank = score, len(rows[index])
        if (delimiter == usual or len(rows[index]) > 1) and (best is None or rank > best[0]):
            best = rank, index, delimiter, rows[index]
    if best is None:
        return None
    _, index, delimiter, header = best
    padded = head[index].count(f"{delimiter} ") == len(header) - 1 > 0
    body = chain(head[index + 1 :], lines)
    split = split_rows(body, Dialect(delimiter, padded, backslashes), len(header), index + 2)
    return Table(header, fitted(split, len(header), header))


def split_line(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:100_000].rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def likeliest_delimiter(head: list[str], width: int) -> str:
    """For a file with no header: the one that gives the most lines `width` cells."""
    return max(DELIMITERS, key=lambda mark: sum(filled(split_line(line, mark)) == width for line in head))


def split_rows(lines: Iterator[str], dialect: Dialect, width: int, number: int = 1) -> Iterator[Row]:
    """Rows numbered by their first line. Quotes are CSV quoting where they can be, and else plain text."""
    return _Splitter(lines, dialect, width).rows(number)


class _Splitter:
    def __init__(self, lines: Iterator[str], dialect: Dialect, width: int) -> None:
        self._lines, self._dialect, self._width = peekable(lines), dialect, width
        self._closes = re.compile(rf'"(?:{re.escape(dialect.delimiter)}|\s*$)').search
        self._opens_with_a_number: bool | None = None
        """Whether every whole row so far did."""

    def rows(self, number: int) -> Iterator[Row]:
        while self._lines:
            taken: list[str] = []
            cells, fault = self._row(taken)
            yield Row(number, ["".join(taken)] if fault else cells, fault)
            number += len(taken)

    def _row(self, taken: list[str]) -> tuple[list[str], str | None]:
        cells, delimiter = self._parsed(self._taking(taken)), self._dialect.delimiter
        if cells is None or _joined_by_raw_quotes(taken, cells, delimiter, self._width):
            self._give_back(taken, 1)
            if len(taken[0]) > MAX_ROW_CHARS:
                return [], TOO_LONG
            plain = _split_plainly(taken[0], delimiter, self._width)
            return (plain, None) if plain else ([], self._rest_of_a_quote(taken))
        if self._width == 1 and len(taken) == 1 and filled(cells[1:]):
            return [taken[0].rstrip("\r\n")], None  # one column needs no delimiter
        if self._is_prose(cells):
            return cells, BROKEN_LINE if len(cells) <= self._width else TOO_MANY_CELLS
        if len(cells) == self._width:
            self._opens_with_a_number = (
                self._opens_with_a_number is not False and cells[0].isdigit() and self._width > 1
            )
        elif len(cells) < self._width and filled(cells):
            return cells, self._rest_of_a_short_row(taken, len(cells))
        return cells, None

    def _is_prose(self, cells: list[str]) -> bool:
        """Words with no quotes around them, cut at their commas or left over from the row above."""
        has_a_gap = not self._dialect.padded and any(cell[:1] == " " and cell.strip() for cell in cells)
        if len(cells) > self._width:
            return has_a_gap and self._dialect.delimiter == "," and not filled(cells[self._width :])
        return bool(self._opens_with_a_number and filled(cells[:1]) and " " in cells[0].strip())

    def _rest_of_a_quote(self, taken: list[str]) -> str:
        """The row goes on to its closing quote. If a whole row comes first, there is none."""
        opening = max(taken[0].rfind(f'{self._dialect.delimiter}"'), -1) + 2
        is_closed, lines = bool(self._closes(taken[0], opening)), self._taking(taken)
        while not is_closed:
            if not self._lines:
                return CUT_SHORT
            if self._is_whole(self._lines.peek()) or (line := next(lines, None)) is None:
                break
            is_closed = bool(self._closes(line))
        return BAD_QUOTES

    def _rest_of_a_short_row(self, taken: list[str], cells: int) -> str | None:
        """People leave out a row's last cells, so it is at fault only if the next lines look like the rest of it."""
        if not self._lines:
            was_whole = self._opens_with_a_number is not None
            return CUT_SHORT if was_whole and not taken[-1].endswith(("\n", "\r")) else None
        own, lines, is_broken = len(taken), self._taking(taken), False
        while self._lines and not self._is_whole(self._lines.peek()) and cells < self._width:
            more = split_line(line, self._dialect.delimiter) if (line := next(lines, None)) else None
            if more is None or (more and more[0].isdigit()) or len(taken) - own > _MOST_BROKEN_LINES:
                break
            cells += max(len(more) - 1, 0)
            is_broken |= bool(filled(more)) and (bool(self._opens_with_a_number) or cells == self._width)
            own = len(taken) if is_broken else own
        self._give_back(taken, own)
        return BROKEN_LINE if is_broken else None

    def _is_whole(self, line: str) -> bool:
        """Or the start of a row whose quoted cell goes on."""
        cells = self._parsed([line]) or self._parsed([line, '"'])
        if not cells or (self._opens_with_a_number and not cells[0].isdigit()):
            return False
        is_open = line.count('"') % 2 == 1
        return self._parsed([line]) is None and len(cells) > 1 if is_open else len(cells) == self._width > 1

    def _parsed(self, lines: Iterable[str]) -> list[str] | None:
        delimiter, padded, backslashes = self._dialect
        escape = "\\" if backslashes else None
        try:
            return next(
                csv.reader(
                    lines, delimiter=delimiter, skipinitialspace=padded, escapechar=escape, strict=True
                )
            )
        except (csv.Error, StopIteration):
            return None

    def _taking(self, taken: list[str]) -> Iterator[str]:
        room = MAX_ROW_CHARS
        for line in self._lines:
            taken.append(line)
            if (room := room - len(line)) < 0:
                return
            yield line

    def _give_back(self, taken: list[str], kept: int) -> None:
        self._lines.prepend(*taken[kept:])
        del taken[kept:]


def _joined_by_raw_quotes(lines: list[str], cells: list[str], delimiter: str, width: int) -> bool:
    """In a TSV with no quoting, two stray quotes can pass for one quoted cell that hides whole rows."""
    if delimiter != "\t" or width == 1:
        return False
    if len(lines) == 1:
        return len(cells) < width == lines[0].count("\t") + 1
    return all(line.count("\t") + 1 == width for line in lines if line.strip())


def _split_plainly(line: str, delimiter: str, width: int) -> list[str] | None:
    """As typed by hand: `7,"flat" mood`. Between commas, any sign of real quoting makes the row doubtful."""
    line = line.rstrip("\r\n")
    cells = line.split(delimiter) if width > 1 else [line]
    is_quoted = delimiter != "\t" and any(cell.count('"') % 2 or re.fullmatch('".*"', cell) for cell in cells)
    return cells if len(cells) == width and not is_quoted else None
