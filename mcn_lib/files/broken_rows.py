"""Which lines belong to a broken row, so that it costs all of itself and nothing else."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from more_itertools import mark_ends, peekable

from mcn_lib.files.rows import TOO_MANY_CELLS, Row, filled

BAD_QUOTES = "has a quote that is not closed or not doubled"
BROKEN_LINE = "has a line break outside quotes"
NEVER_CLOSED = "is cut short, or has a quote that is never closed"
_UNFINISHED = "is cut short: it lacks its last cells and its line ending"
CUT_SHORT = (NEVER_CLOSED, _UNFINISHED)

_KEY = re.compile(r"\s*[^\s\d]*\d\S*(\s[\d\s:.+-]*(?:[AP]M|UTC)?)?")  # an id, a number or a time
_PROSE = re.compile(r"[a-z]\S* \S|(\S+ ){4}\S")
_FOOTER = re.compile(r"\W*(\d+ (rows?|records?)\b|total\W+\d+\W*$|(exported|generated) (on|at)\b)", re.I)
_SPILL = re.compile(r"( +\S+){3}")
# Past this, lines count as bad rows of their own, so that one fault cannot hide the loss of many rows.
_MOST_PARTS = 20


class Part(NamedTuple):
    """What CSV's rules take for a row. It may be only some of one."""

    line: int
    written: str
    cells: list[str]
    fault: str | None = None


def whole_rows(parts: Iterable[Part], delimiter: str, width: int, words: Collection[int]) -> Iterator[Row]:
    """`words` are the columns that are known to hold running text."""
    table = _Table(delimiter, width, words)
    filler = "\r\n\x1a" if 0 in words or width == 1 else "\r\n\x1a`-=_*"  # a fence or a rule is no row

    def is_a_footer(part: Part) -> bool:
        return bool(_FOOTER.match(part.written)) and not (0 in words and len(part.cells) == width)

    written = mark_ends(part for part in parts if part.fault or part.written.strip(filler))
    ahead = peekable(part for _, is_last, part in written if not (is_last and is_a_footer(part)))
    for first in ahead:
        if len(first.cells) == width and not first.fault and not table.has_rows:
            table.padded = {at for at in words if first.cells[at][:1] == " "}
        row, after_opening = [first], f"{delimiter}{first.written}".rpartition(f'{delimiter}"')[2]
        in_quotes = first.fault == BAD_QUOTES and not table.closes_a_quote(after_opening)
        while ahead and table.goes_on(row, ahead.peek(), in_quotes):
            row.append(next(ahead))
            in_quotes = in_quotes and not table.closes_a_quote(row[-1].written)
        if not (fault := first.fault or table.fault_of(row)):
            table.learn(first)
        yield Row(first.line, [first.written] if fault else first.cells, fault)
        yield from (Row(part.line, [part.written], fault) for part in row[_MOST_PARTS:])


@dataclass
class _Table:
    delimiter: str
    width: int
    words: Collection[int]
    has_rows: bool = False
    all_keyed: bool = True
    """Whether every whole row so far opened with a key."""
    all_full: bool = True
    padded: Collection[int] = ()

    def learn(self, part: Part) -> None:
        if filled(part.cells[:1]):
            self.has_rows, self.all_keyed = True, self._is_keyed(part)
            self.all_full &= len(part.cells) >= self.width

    def goes_on(self, row: list[Part], part: Part, in_quotes: bool) -> bool:
        """Whether the part is more of the row, rather than the next one."""
        first, is_full = row[0], len(part.cells) >= self.width and not filled(part.cells[self.width :])
        # Unlike `20mg` or `2, maybe 3`.
        is_terse = len(part.cells) > 1 and not part.cells[1].startswith(" ")
        if in_quotes:
            has_loose_quote = any(cell.endswith('"') and cell.count('"') % 2 for cell in part.cells[:1])
            return self.width == 1 or not is_full or self._has_a_gap(part) or has_loose_quote
        is_keyed, is_open = self._is_keyed(first), len(row) > 1 or self._spills(first)
        is_wide = len(part.cells) >= self.width
        if is_keyed and self._is_keyed(part) and (is_terse or (is_full and not is_open)):
            return False
        if not filled(part.cells) or (is_terse and (is_full or (is_wide and not (is_keyed or is_open)))):
            return False
        is_suspect = is_open or is_keyed or len(first.cells) < self.width
        if is_full and not (self._has_a_gap(part) and (is_suspect or _PROSE.match(part.cells[0][:200]))):
            return False
        return len(row) > 1 or self._may_be_cut(first, part)

    def fault_of(self, row: list[Part]) -> str | None:
        first, last = row[0], row[-1]
        is_short, has_a_gap = len(first.cells) < self.width, self._has_a_gap(first)
        is_unended = len(last.cells) < self.width and not last.written.endswith(("\n", "\r"))
        if last.fault == NEVER_CLOSED:
            return NEVER_CLOSED
        if is_unended and self.has_rows and self.all_full and not (is_short and row[1:]):
            return _UNFINISHED if row[1:] or filled(last.cells) else None
        if row[1:]:
            return BROKEN_LINE
        if len(first.cells) > self.width and self.delimiter == "," and has_a_gap:
            return TOO_MANY_CELLS  # even if the last ones are empty
        needs_a_key = self.words and self.has_rows and self.all_keyed and filled(first.cells[:1])
        return BROKEN_LINE if needs_a_key and not self._is_keyed(first) and (is_short or has_a_gap) else None

    def closes_a_quote(self, line: str) -> bool:
        return f'"{self.delimiter}' in line or line.rstrip().endswith('"')

    def _may_be_cut(self, first: Part, part: Part) -> bool:
        """People leave out a row's last cells, so being short is not enough."""
        cells, makes_up_a_row = first.cells, len(first.cells) + len(part.cells) - 1 == self.width
        if first.fault or not cells:
            return False
        if self.words and self._is_keyed(first) and (len(cells) != self.width or self._has_a_gap(first)):
            return True
        if not first.written.rstrip("\r\n").endswith(cells[-1]):
            return False  # a closing quote shows that its last cell is whole
        if not self.words:
            return makes_up_a_row and 1 < len(cells) < self.width
        if self._spills(first):
            return True
        ends_in_words = len(cells) > 1 and min(len(cells), self.width) - 1 in self.words
        return ends_in_words and (makes_up_a_row or len(part.cells) != len(cells) or self._has_a_gap(part))

    def _spills(self, part: Part) -> bool:
        """Its running text seems to go on in the next cell, after a comma."""
        if '"' in part.written or not self._has_a_gap(part):
            return False
        return any(_SPILL.match(cell[:200]) for at in self.words for cell in part.cells[at + 1 : at + 2])

    def _is_keyed(self, part: Part) -> bool:
        opens_with_a_key = any(_KEY.fullmatch(cell[:100]) for cell in part.cells[:1])
        return opens_with_a_key and self.all_keyed and 0 not in self.words

    def _has_a_gap(self, part: Part) -> bool:
        """People put a space after a comma, and programs do not."""
        return any(
            cell[:1] == " "
            and cell.strip()
            and at not in self.padded
            and self.delimiter + cell[:20] in part.written
            for at, cell in enumerate(part.cells[1:], 1)
        )
