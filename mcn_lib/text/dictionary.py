"""Exact matches of a terminology's terms, built for precision rather than recall."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from importlib import resources
from typing import NamedTuple

from mcn_lib.terminology.concepts import Concept
from mcn_lib.text.lookup import Lookup
from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import Token, tokenize, words

_SHORTEST_TERM = 3
_TRAILING_TAG = re.compile(r"\s+\([^()]*\)$")
_REMEMBERED_WORDS = 100_000
# An entry is its concept's row plus one, or zero, and then these flags.
_GOES_ON, _CAPITALS, _PLURAL = 1, 2, 4
_FLAG_BITS = 3


class Match(NamedTuple):
    span: Span
    concept_id: str


def default_stop_terms() -> list[str]:
    lines = resources.files(__package__).joinpath("stop_terms.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def term_spellings(term: str) -> set[str]:
    """The term, and how it runs in a sentence: "Pain, Chest (finding)" is also "Chest Pain"."""
    bare = _TRAILING_TAG.sub("", term)
    head, comma, modifier = bare.partition(", ")
    return {term, bare, f"{modifier} {head}"} if comma and "," not in modifier else {term, bare}


def compile_terms(concepts: Mapping[int, Concept], stop_terms: Iterable[str]) -> Lookup:
    """For a `TermMatcher`, which gives a concept's key here as its row.

    A term of several concepts goes to the one that has it as its name, or else to none.
    """
    stopped = {_key(words(term)) for term in stop_terms}
    # Many terminologies are written wholly in capitals, which then mark nothing.
    has_case = any(not concept.name.isupper() for concept in concepts.values())
    named: dict[str, set[int]] = defaultdict(set)
    owners: dict[str, set[int]] = defaultdict(set)
    limits: dict[str, int] = {}
    for row, concept in concepts.items():
        for term, spelling, spelled in _written_forms(concept):
            if (key := _key(spelled)) in stopped:
                continue
            owners[key].add(row)
            if term == concept.name:
                named[key].add(row)
            limit = _CAPITALS * (has_case and _is_abbreviation(spelling)) | _PLURAL * _is_plural(spelled[0])
            limits[key] = limits.get(key, limit) & limit if len(spelled) == 1 else 0
    claims = ((key, named.get(key, rows)) for key, rows in owners.items())
    entries = {key: (min(rows) + 1) << _FLAG_BITS | limits[key] for key, rows in claims if len(rows) == 1}
    for key in list(entries):
        while key := key.rpartition(" ")[0]:
            entries[key] = entries.get(key, 0) | _GOES_ON
    return Lookup(entries.items())


class TermMatcher:
    """Ignores case and number, except that an abbreviation must be in capitals and a lone plural stay plural."""

    def __init__(self, entries: Lookup) -> None:
        self._entries = entries
        self._remembered: dict[str, int] = {}

    def find_rows(
        self, text: str, tokens: Sequence[Token], starts: Iterable[int]
    ) -> Iterator[tuple[Span, int]]:
        """The longest matches at these positions, left to right, that do not overlap."""
        done = 0
        for first in starts:
            entry = self._entry(_stem(tokens[first].text))
            if entry and first >= done and (longest := self._longest(text, tokens, first, entry)):
                done = longest[0].last
                yield longest

    def _longest(self, text: str, tokens: Sequence[Token], first: int, entry: int) -> tuple[Span, int] | None:
        key, last, longest = _stem(tokens[first].text), first + 1, None
        while True:
            if (
                entry >> _FLAG_BITS
                and (not entry & _PLURAL or _is_plural(tokens[first].text))
                and (not entry & _CAPITALS or _stands_out_in_capitals(text, tokens, first))
            ):
                longest = Span(first, last), (entry >> _FLAG_BITS) - 1
            if not entry & _GOES_ON or last == len(tokens):
                return longest
            key = f"{key} {_stem(tokens[last].text)}"
            entry, last = self._entry(key), last + 1

    def _entry(self, key: str) -> int:
        # Not an `lru_cache`, which a broadcast could not pickle.
        if (entry := self._remembered.get(key)) is None:
            if len(self._remembered) > _REMEMBERED_WORDS:
                self._remembered = {}
            entry = self._remembered[key] = sum(self._entries[key])
        return entry


class Dictionary(TermMatcher):
    def __init__(self, concepts: Sequence[Concept], stop_terms: Iterable[str] = ()) -> None:
        super().__init__(compile_terms(dict(enumerate(concepts)), stop_terms))
        self._ids = [concept.concept_id for concept in concepts]

    def find(self, text: str, tokens: Sequence[Token]) -> Iterator[Match]:
        return (Match(span, self._ids[row]) for span, row in self.find_rows(text, tokens, range(len(tokens))))


def _written_forms(concept: Concept) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each term, each spelling of it, and that spelling's tokens with and without its punctuation."""
    for term in concept.terms:
        for spelling in term_spellings(term):
            if sum(map(str.isalpha, spelling)) >= _SHORTEST_TERM:
                forms = {tuple(words(spelling)), tuple(token.text for token in tokenize(spelling))}
                yield from ((term, spelling, form) for form in forms if form)


def _is_plural(word: str) -> bool:
    return _singular(word) != word


def _key(spelled: Iterable[str]) -> str:
    return " ".join(map(_stem, spelled))


@lru_cache(_REMEMBERED_WORDS)
def _stem(word: str) -> str:
    return _singular(word.replace("'", ""))


def _singular(word: str) -> str:
    """Crude, but applied to terms and posts alike."""
    if len(word) <= 4 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("shes", "sses", "xes")) else word[:-1]


def _is_abbreviation(word: str) -> bool:
    return len(word) <= 6 and word.removesuffix("s").isupper()


def _stands_out_in_capitals(text: str, tokens: Sequence[Token], position: int) -> bool:
    """Between other capitals, a word is shouted rather than abbreviated."""

    def in_capitals(token: Token) -> bool:
        return len(token.text) > 1 and _is_abbreviation(text[token.start : token.end])

    neighbours = [*tokens[max(position - 1, 0) : position], *tokens[position + 1 : position + 2]]
    shouted = any(len(token.text) > 1 and text[token.start : token.end].isupper() for token in neighbours)
    return in_capitals(tokens[position]) and not shouted
