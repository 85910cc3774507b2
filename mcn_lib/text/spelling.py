"""Misspelt and abbreviated words, put right with the words of a terminology and of posts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_WORD_OR_TEXT_SPEAK = re.compile(rf"(?:\b[24](?=[a-zA-Z]{{3}}))?{_WORD.pattern}")
_SOUNDS = {r"^2": "to", r"^4": "for", r"ite(?=s?$)": "ight"}
_STRETCHED = re.compile(r"(.)\1{2,}")
_SHORTEST_WORD = 5
_LONGEST_WORD = 30
_SHORTEST_PART = 4
# A word that many posts agree on, such as a drug's name, gives way only to one that is far more common.
_TIMES_AS_COMMON = 5
_REMEMBERED_WORDS = 100_000


@cache
def english_words() -> frozenset[str]:
    listed = SpellChecker().word_frequency.dictionary
    return frozenset(word.replace("'", "") for word in listed)


def words_of_terms(terms: Iterable[str]) -> set[str]:
    return {word for word in _WORD.findall(" ".join(terms).lower()) if word.isalpha()}


class Speller:
    """Leaves alone every word of English or of the terms, and any other that has no close neighbour."""

    def __init__(
        self, terms: Iterable[str], posts_with_word: Mapping[str, int], abbreviations: Mapping[str, str]
    ) -> None:
        self._posts, self._abbreviations = posts_with_word, abbreviations
        self._medical = words_of_terms(terms)
        self._corrected = lru_cache(_REMEMBERED_WORDS)(self._correct_word)

    def correct(self, phrase: str) -> str:
        if phrase.isascii() and phrase.replace(" ", "").isalpha():
            return " ".join(map(self._corrected, phrase.split(" ")))
        return _WORD_OR_TEXT_SPEAK.sub(lambda match: self._corrected(match[0]), phrase)

    @cached_property
    def _wanted(self) -> set[str]:
        return self._medical | (self._posts.keys() & english_words())

    @cached_property
    def _shelves(self) -> dict[tuple[int, str], list[str]]:
        shelves = defaultdict(list)
        for word in sorted(self._wanted):
            for mark in _marks(word):
                shelves[len(word), mark].append(word)
        return shelves

    def _correct_word(self, written: str) -> str:
        word = written.lower()
        if word in self._abbreviations and word not in self._medical:
            return self._abbreviations[word]
        if word not in self._medical and (spoken := _sounded_out(word)):
            return spoken
        if not (word.isascii() and word.isalpha() and _SHORTEST_WORD <= len(word) <= _LONGEST_WORD):
            return written
        if word in self._medical or word in english_words():
            return written
        shortened = (_STRETCHED.sub(letters, word) for letters in (r"\1\1", r"\1"))
        return (
            next((form for form in shortened if form in self._wanted), None)
            or self._nearest(word, 1, _marks(word))
            or self._split(word)
            or (self._nearest(word, 2 + (len(word) >= 9), [word[0]]) if len(word) >= 7 else None)
            or written
        )

    def _split(self, word: str) -> str | None:
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            if word[:cut] in self._medical and word[cut:] in self._medical:
                return f"{word[:cut]} {word[cut:]}"
        return None

    def _nearest(self, word: str, most_edits: int, marks: Sequence[str]) -> str | None:
        fewest_posts = _TIMES_AS_COMMON * self._posts.get(word, 0)
        lengths = range(len(word) - min(most_edits, 2), len(word) + min(most_edits, 2) + 1)
        shelves = [self._shelves.get((length, mark), ()) for length in lengths for mark in marks]
        costs = [
            (self._cost(word, other, edits), other)
            for other, edits, _ in process.extract(
                word, [*chain(*shelves)], scorer=OSA.distance, score_cutoff=most_edits, limit=None
            )
            if self._posts.get(other, 0) >= fewest_posts and _is_plausible(word, other, edits)
        ]
        return min(costs)[1] if costs else None

    def _cost(self, word: str, other: str, edits: int) -> float:
        bonuses = 0.5 * (other in self._medical) + 0.5 * (other[0] == word[0]) + 0.3 * (other[-1] == word[-1])
        return edits - bonuses - 0.1 * math.log1p(self._posts.get(other, 0))


def _sounded_out(word: str) -> str | None:
    """The English word for one that is written as it sounds, such as "4ever" or "tite"."""
    spoken = word
    for written, sound in _SOUNDS.items():
        spoken = re.sub(written, sound, spoken)
    return spoken if spoken != word and word not in english_words() and spoken in english_words() else None


def _marks(word: str) -> tuple[str, str]:
    """A plausible correction shares one: it has the same first letter, or its one edit is at the start."""
    return word[0], f"-{word[-3:]}"


def _is_plausible(word: str, other: str, edits: int) -> bool:
    """People get the start of a word right, so the more edits, the more of it must agree."""
    return word[: edits - 1] == other[: edits - 1] and (edits < 3 or word[-1] == other[-1])
