"""The one common drug that a misspelt word can only be."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from mcn_lib.reporting.drugs.entries import Entry
from mcn_lib.reporting.drugs.forms import FORMS, MIXTURES, SALTS
from mcn_lib.text.spelling import english_words

_SHORTEST = 5
_MIDDLING = 7
_LONG = 10
_LONGEST = 25
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("ph", "f"),
        ("^x|z|c(?=[eiy])", "s"),
        ("x", "ks"),
        ("ch|c|q", "k"),
        ("(?<=[^aeiou])h|e$", ""),
        ("[aeiouy]+", "a"),
        (r"(.)\1+", r"\1"),
    )
]


class Misspellings:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._entries = entries
        self._by_length = defaultdict(list)
        self._common = defaultdict(list)
        for name in filter(str.isalpha, entries):
            self._by_length[len(name)].append(name)
            if entries[name].is_common and len(name) >= _SHORTEST:
                self._common[_opening(name[:2])].append(name)

    def meant_by(self, word: str) -> str | None:
        if not (_SHORTEST <= len(word) <= _LONGEST and word.isascii() and word.isalpha()):
            return None
        if word in self._entries or word in FORMS or word in SALTS or word in english_words():
            return None
        common = self._common.get(_opening(word[:2]), [])
        near = [name for name in _within(2, word, common) if _is_plausible(word, name)]
        if not near:
            return None
        name = min(near, key=lambda name: (_distance(word, name), name))
        return None if self._has_a_rival(word, name) else name

    def _has_a_rival(self, word: str, name: str) -> bool:
        """Another common drug as few edits away, or any other word that also sounds as close."""
        distance, drug = _distance(word, name), self._entries[name].drug
        lengths = range(len(word) - distance[0], len(word) + distance[0] + 1)
        shelves = [self._by_length.get(length, []) for length in lengths]
        shelves += [_english_shelves().get((word[0], length), []) for length in lengths]
        for other in (other for shelf in shelves for other in _within(distance[0], word, shelf)):
            # The dictionary of English has some drugs, and their plurals.
            entry = self._entries.get(other) or self._entries.get(other.removesuffix("s"))
            if entry and entry.drug == drug:
                continue
            if (entry and entry.is_common) or _distance(word, other) <= distance:
                return True
        return False


def _within(edits: int, word: str, others: list[str]) -> list[str]:
    found = process.extract(word, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [other for other, _, _ in found]


def _distance(word: str, other: str) -> tuple[int, bool]:
    return OSA.distance(word, other), _sound(word) != _sound(other)


def _is_plausible(word: str, name: str) -> bool:
    """The shorter the word, the more likely that it is some other name, so the more must agree."""
    edits, sounds_different = _distance(word, name)
    if word.removeprefix(name) in MIXTURES:
        return False
    if word[0] != name[0] and word[0] in "aeiou" and len(word) < _LONG:
        return False
    if edits == 1:
        is_a_slip = sorted(word) == sorted(name) or word == f"{name}s"
        return max(len(word), len(name)) >= _MIDDLING or is_a_slip or not sounds_different
    if not sounds_different:
        return len(word) >= _MIDDLING
    return len(word) >= _LONG and word[:3] == name[:3] and word[-1] == name[-1]


def _sound(word: str) -> str:
    for pattern, sound in _SOUNDS:
        word = pattern.sub(sound, word)
    return word


@cache
def _opening(letters: str) -> str:
    return _sound(letters)[:1]


@cache
def _english_shelves() -> dict[tuple[str, int], list[str]]:
    shelves = defaultdict(list)
    for word in english_words():
        shelves[word[:1], len(word)].append(word)
    return shelves
