"""Several problems that share words: "pain in my neck and lower back" is also "pain in lower back"."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mcn_lib.text.spans import Span, word_class
from mcn_lib.text.tokens import Token, word_set

_CONJUNCTIONS = word_set("and or nor , / & + ; ( ) especially including")
_MOST_CONJUNCTS = 8


class Wording(NamedTuple):
    span: Span
    """All the words that it rests on."""
    phrase: str


def conjuncts(tokens: Sequence[Token], span: Span) -> list[list[Wording]]:
    """For each conjunct, the ways in which it may be read. None where the span is no coordination."""
    parts = list(_parts(tokens, span))
    if not 2 <= len(parts) <= _MOST_CONJUNCTS:
        return []
    return [[Wording(part, part.phrase(tokens)), *_completed(tokens, parts, part)] for part in parts]


def _parts(tokens: Sequence[Token], span: Span) -> Iterator[Span]:
    for joins, run in groupby(range(*span), lambda position: tokens[position].text in _CONJUNCTIONS):
        if not joins:
            positions = list(run)
            yield Span(positions[0], positions[-1] + 1)


def _completed(tokens: Sequence[Token], parts: list[Span], part: Span) -> Iterator[Wording]:
    """With the start of the nearest longer conjunct before it, or the end of the nearest after it."""
    own = part.phrase(tokens)
    longer = [other for other in parts if other.last - other.first > 1]
    earlier, later = ([o for o in longer if o < part], [o for o in longer if o > part])
    for other in dict.fromkeys(earlier[:1] + earlier[-1:]):
        for cut in _cuts(tokens, other, after=True):
            yield Wording(Span(other.first, part.last), f"{Span(other.first, cut).phrase(tokens)} {own}")
    for other in dict.fromkeys(later[:1] + later[-1:]):
        for cut in _cuts(tokens, other, after=False):
            yield Wording(Span(part.first, other.last), f"{own} {Span(cut, other.last).phrase(tokens)}")


def _cuts(tokens: Sequence[Token], span: Span, *, after: bool) -> list[int]:
    """At its preposition, or failing that, one word from either end."""
    inner = range(span.first + 1, span.last - 1)
    links = [position + after for position in inner if word_class(tokens[position].text) == "L"]
    return links[-1:] or sorted({span.first + 1, span.last - 1})
