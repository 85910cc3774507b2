"""Every place in a post that may be a mention: the chunker's spans, their parts, and the halves of coordinations."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from mcn_lib.text.spans import CHUNK_PATTERNS, Span, word_class
from mcn_lib.text.tokens import Token, word_set

_CONJUNCTIONS = word_set("and or , / & +")
_OBJECTS = word_set("me him them you")
# A symptom before one of these only says what the thing is for: "pain clinic", "cough syrup".
_THINGS_NAMED_FOR = word_set(
    """med meds medication medications medicine medicines pill pills tablet tablets drug drugs syrup drops cream patch
    patches killer killers reliever relievers clinic center centre specialist specialists
    management team forum board group association society foundation test tests screening scale threshold"""
)

# The classes are the chunker's, with C for a conjunction, O for an object pronoun, 9 for a number and T for a thing.
_PATTERNS = CHUNK_PATTERNS + [
    re.compile(f"(?=({pattern}))")
    for pattern in ("W", "WW", "WWW", "WOP", "W[xP]?9W", "WDWP?", "WLDWW", "W[BF][IN]{1,2}W", "[NW]PWW?")
]
_SHARED_HEAD = re.compile(
    r"(?=((W{1,2}L)D?W{1,2})((?:C{1,2}D?W{1,2}(?!W)){1,3}))"
)  # "pain in my neck and back"
_SHARED_MODIFIER = re.compile(r"(?=(([WN])W)((?:C{1,2}W{1,2}(?!W)){1,3}))")  # "swollen hands and feet"
_SHARED_NOUN = re.compile(r"(?=(W)(?:CW)?C{1,2}(W(W)))")  # "neck and back pain"


# No pattern holds a class that ends a stretch, so each is matched alone, and most have been before.
_STRETCHES = re.compile(r"(?:[^.xC]|(?<=W)x(?=9))+")
_COORDINATIONS = re.compile(r"(?<![WTNLD])[WTNLD]++(?:C++[WTNLD]++)++")
_CONTENT = re.compile("W+")
_REMEMBERED_WORDS = 100_000
_REMEMBERED_STRETCHES, _LONGEST_REMEMBERED = 10_000, 12

Spelled = Callable[[list[str]], Sequence[str]]


class Place(NamedTuple):
    span: Span
    own: Span
    """The tokens that no other mention may have. In a coordination, these are the conjunct's alone."""
    leans_on: Span | None = None
    """In a coordination, the spelled-out conjunct, which must be a mention too."""


class Shape(NamedTuple):
    """A place within its stretch of tokens."""

    place: Place
    spelled: Spelled
    """Picks the words of its phrase from those of the stretch."""
    word_before: bool
    word_after: bool

    def at(self, start: int) -> Place:
        (first, last), own, leans_on = self.place
        span = Span(first + start, last + start)
        if not leans_on:
            return Place(span, span)
        return Place(span, *(Span(first + start, last + start) for first, last in (own, leans_on)))


def stretches(tokens: Sequence[Token]) -> Iterator[tuple[int, list[str], tuple[Shape, ...]]]:
    """Where each starts, its words, and its places. The halves of coordinations come last."""
    words = [word for word, _, _, _ in tokens]
    classes = "".join(map(_finer_class, words))
    for pattern, places in ((_STRETCHES, _plain_places), (_COORDINATIONS, _coordinated_places)):
        for match in pattern.finditer(classes):
            start, end = match.span()
            shapes_of = _remembered_shapes if end - start <= _LONGEST_REMEMBERED else _shapes_of
            if shapes := shapes_of(match[0], places):
                yield start, words[start:end], shapes


def is_a_thing(word: str) -> bool:
    return word in _THINGS_NAMED_FOR


def _shapes_of(marked: str, places: Callable[[str], Iterable[tuple[Place, Spelled]]]) -> tuple[Shape, ...]:
    classes, around = marked.replace("T", "W"), f".{marked}."
    shapes = []
    for place, picker in places(classes):
        first, last = place.span
        if "T" not in marked[first + 1 : last + 1]:
            shapes.append(_shape(place, picker, around[first] in "WT", around[last + 1] == "W"))
    return tuple(shapes)


_remembered_shapes = lru_cache(_REMEMBERED_STRETCHES)(_shapes_of)
# Stretches are many and their places few, so they share the objects.
_shape = lru_cache(_REMEMBERED_STRETCHES)(Shape)


def _plain_places(classes: str) -> Iterable[tuple[Place, Spelled]]:
    spans = {match.span(1) for pattern in _PATTERNS for match in pattern.finditer(classes)}
    return map(_plain_place, sorted(spans))


@lru_cache(_REMEMBERED_STRETCHES)
def _plain_place(ends: tuple[int, int]) -> tuple[Place, Spelled]:
    return Place(Span(*ends), Span(*ends)), itemgetter(slice(*ends))


def _coordinated_places(classes: str) -> Iterator[tuple[Place, Spelled]]:
    for pattern in (_SHARED_HEAD, _SHARED_MODIFIER):
        for match in pattern.finditer(classes):
            first, shared = Span(*match.span(1)), range(*match.span(2))
            for conjunct in _CONTENT.finditer(classes, *match.span(3)):
                own = Span(*conjunct.span())
                yield Place(Span(first.first, own.last), own, first), itemgetter(*shared, *range(*own))
    for match in _SHARED_NOUN.finditer(classes):
        own, last, noun = (Span(*match.span(group)) for group in (1, 2, 3))
        yield Place(Span(own.first, last.last), own, last), itemgetter(*range(*own), *range(*noun))


@lru_cache(_REMEMBERED_WORDS)
def _finer_class(token: str) -> str:
    if token in _CONJUNCTIONS:
        return "C"
    if token in _OBJECTS:
        return "O"
    if token in _THINGS_NAMED_FOR:
        return "T"
    if token[0].isdigit():
        return "9"
    return word_class(token) if token[0].isalnum() else "."
