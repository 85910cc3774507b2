"""CSV and TSV, split by the standard module in strict mode. A row that it cannot split is never mended."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from more_itertools import peekable

from mcn_lib.files.broken_rows import BAD_QUOTES, NEVER_CLOSED, Part, whole_rows
from mcn_lib.files.limits import MAX_ROW_CHARS, MAX_TITLE_ROWS
from mcn_lib.files.lines import Line
from mcn_lib.files.rows import Recognizer, Row, Table, filled, find_header, fitted

DELIMITERS = ("\t", ",", ";", "|")
TOO_LONG = f"is longer than the limit of {MAX_ROW_CHARS:,} characters"

# The limit is one for the whole process, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))


class Dialect(NamedTuple):
    delimiter: str
    padded: bool = False
    """Each delimiter is followed by a space."""
    backslashes: bool = False


def read_delimited(
    lines: Iterator[Line],
    suffix: str,
    recognize: Recognizer,
    backslashes: bool = False,
    word_columns: Callable[[Sequence[str]], Collection[int]] = lambda header: (),
) -> Table | None:
    """The delimiter is the one that makes a header of one of the first lines. None if none does.

    `word_columns` says which of a header's columns hold running text, in which a line may break.
    """
    head = list(islice(lines, MAX_TITLE_ROWS + 1))
    usual = "," if suffix == ".csv" else "\t"
    best = None
    for delimiter in sorted(DELIMITERS, key=lambda delimiter: delimiter != usual):
        rows = [split_line(line, delimiter) for _, line in head]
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
    padded = head[index][1].count(f"{delimiter} ") == len(header) - 1 > 0
    body = chain(head[index + 1 :], lines)
    split = split_rows(body, Dialect(delimiter, padded, backslashes), len(header), word_columns(header))
    return Table(header, fitted(split, len(header), header))


def split_line(line: str, delimiter: str) -> list[str]:
    line = "" if line.isspace() else line[:100_000].rstrip("\r\n")
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def likeliest_delimiter(head: list[str], width: int) -> str:
    """For a file with no header: the one that gives the most lines `width` cells."""
    return max(DELIMITERS, key=lambda mark: sum(filled(split_line(line, mark)) == width for line in head))


def split_rows(
    lines: Iterator[Line], dialect: Dialect, width: int, words: Collection[int] = ()
) -> Iterator[Row]:
    """Rows numbered by their first line. Quotes are CSV quoting where they can be, and else plain text."""
    return whole_rows(_parts(peekable(lines), dialect, width), dialect.delimiter, width, words)


def _parts(lines: "peekable[Line]", dialect: Dialect, width: int) -> Iterator[Part]:
    """A fault costs one line here, and the others that its quote had taken are read again."""
    delimiter, padded, backslashes = dialect
    taken: list[Line] = []
    # Up to this line, a quote that is left open meets the fault that an earlier one met.
    doomed, is_exhausted, has_quoting = 0, False, False

    def taking() -> Iterator[str]:
        nonlocal is_exhausted
        room = MAX_ROW_CHARS
        for number, line in lines:
            taken.append((number, line))
            if (room := room - len(line)) < 0:
                return
            yield line
            if number < doomed:
                return
        is_exhausted = True

    escape = "\\" if backslashes else None
    while lines:
        if lines.peek()[1].isspace():
            next(lines)
            continue
        taken.clear()
        is_exhausted = False
        reader = csv.reader(
            taking(), delimiter=delimiter, skipinitialspace=padded, escapechar=escape, strict=True
        )
        try:
            cells = next(reader, None)
        except csv.Error:
            cells = None
        (number, first), written = taken[0], [line for _, line in taken]
        if cells is not None and not _joined_by_raw_quotes(written, cells, delimiter, width):
            if width == 1 and len(taken) == 1 and filled(cells[1:]):
                cells = [first.rstrip("\r\n")]  # one column needs no delimiter
            has_quoting = has_quoting or f'{delimiter}"' in delimiter + first
            yield Part(number, "".join(written), cells)
            continue
        lines.prepend(*taken[1:])
        doomed = max(doomed, taken[-1][0])
        # A TSV may well have no quoting, and then a quote that is left open is text.
        is_cut = is_exhausted and not (delimiter == "\t" and _look_unquoted(written, width, has_quoting))
        if len(first) > MAX_ROW_CHARS:
            yield Part(number, "", [], TOO_LONG)
        elif not is_cut and (plain := _split_plainly(first, delimiter, width)):
            yield Part(number, first, plain)
        else:
            yield Part(number, first, split_line(first, delimiter), NEVER_CLOSED if is_cut else BAD_QUOTES)


def _look_unquoted(lines: list[str], width: int, has_quoting: bool) -> bool:
    """`lines` run from a quote that is never closed to the end of the file."""
    if later := list(filter(str.strip, lines[1:])):
        return any(line.count("\t") + 1 == width for line in later)
    return lines[0].endswith(("\n", "\r")) and not has_quoting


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
    return cells if len(cells) == width and not is_quoted and '\\"' not in line else None
