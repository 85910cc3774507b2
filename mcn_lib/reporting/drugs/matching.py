"""The known names in a run of words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from mcn_lib.reporting.drugs.entries import Entry, joined
from mcn_lib.reporting.drugs.forms import METALS, SALTS, added_by
from mcn_lib.reporting.drugs.misspellings import Misspellings
from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import word_set

_REMEMBERED_WORDS = 200_000
# "Tylenol 3 times a day" is not Tylenol 3.
_COUNTED = word_set(
    "x time times hour hours hrs day days week weeks month months year years mg g am pm - / or to"
)


class Match(NamedTuple):
    span: Span
    entry: Entry


class Matcher:
    def __init__(self, entries: Mapping[str, Entry], corrects: bool = True) -> None:
        self.entries = entries
        self._misspellings = Misspellings(entries if corrects else {})
        # For each first word of a name, the second words of longer names, and the most words that those have.
        self._longer: dict[str, dict[str, int]] = {}
        for key in entries:
            first, *rest = key.split()
            seconds = self._longer.setdefault(first, {})
            if rest:
                seconds[rest[0]] = max(seconds.get(rest[0], 0), len(rest) + 1)
        self._opening = lru_cache(_REMEMBERED_WORDS)(self._as_opening)

    def matches(self, spelled: Sequence[str]) -> Iterator[Match]:
        """The longest at each place, from the left."""
        free, openings = 0, list(map(self._opening, spelled))
        for first, opening, second in compress(zip(count(), openings, [*spelled[1:], ""]), openings):
            if not opening or first < free:
                continue
            longest = self._longer[opening].get(second.replace("'", ""), int(opening in self.entries))
            if longest and (match := self._at(spelled, first, opening, longest)):
                free = match.span.last
                yield match

    def _as_opening(self, word: str) -> str | None:
        """The first word of a name that this word is, or is meant to be."""
        plain = word.replace("'", "")
        known = (form for form in (plain, word.removesuffix("'s")) if form in self._longer)
        return next(known, None) or self._misspellings.meant_by(plain)

    def _at(self, spelled: Sequence[str], first: int, opening: str, longest: int) -> Match | None:
        for last in range(min(first + longest, len(spelled)), first, -1):
            entry = self.entries.get(" ".join([opening, *spelled[first + 1 : last]]).replace("'", ""))
            is_a_count = spelled[last - 1].isdigit() and not _COUNTED.isdisjoint(spelled[last : last + 1])
            if entry and not (is_a_count and last > first + 1):
                if opening not in (spelled[first].replace("'", ""), spelled[first].removesuffix("'s")):
                    entry = entry._replace(how="spelling")
                return _with_endings(Match(Span(first, last), entry), spelled)
        return None


def _with_endings(match: Match, spelled: Sequence[str]) -> Match:
    """A salt belongs to the name before it, and an ending such as "PM" adds its ingredient."""
    (first, last), entry = match
    if not entry.drug or entry.in_text != "always":
        return match
    while last < len(spelled) and spelled[last] in SALTS and not _opens_a_mineral(spelled, last):
        last += 1
    if last < len(spelled) and (added := added_by(spelled[last], entry.drug)):
        return Match(Span(first, last + 1), entry._replace(drug=joined([entry.drug, added])))
    return Match(Span(first, last), entry)


def _opens_a_mineral(spelled: Sequence[str], place: int) -> bool:
    """As in "omeprazole-sodium bicarbonate"."""
    following = spelled[place + 1] if place + 1 < len(spelled) else ""
    is_anion = following.endswith(("ate", "ide")) and not following.endswith(("hydrate", "thiazide"))
    return spelled[place] in METALS and is_anion
