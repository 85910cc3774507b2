"""What a name stands for, and how that is known."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from mcn_lib.text.spelling import english_words
from mcn_lib.text.tokens import words

JOINER = " + "

How = Literal["own list", "RxNorm", "shipped list", "library", "spelling", "as given", "no drug"]
# In order of trust. A name of several parts is as sure as its least sure.
_HOWS: tuple[How, ...] = ("own list", "RxNorm", "shipped list", "library", "spelling", "as given")

InText = Literal["always", "if taken", "never"]


class Resolution(NamedTuple):
    drug: str | None
    how: How


class Entry(NamedTuple):
    drug: str | None
    how: How
    in_text: InText
    is_common: bool = False
    """Whether a misspelt word may be read as this name."""


def ingredients(drug: str) -> set[str]:
    return set(drug.split(JOINER))


def joined(drugs: Iterable[str | None]) -> str | None:
    parts = {one for drug in drugs if drug for one in ingredients(drug)}
    # "Lantus insulin" is one drug.
    if any("Insulin" in part for part in parts - {"Insulin"}):
        parts.discard("Insulin")
    return JOINER.join(sorted(parts)) or None


def least_sure(hows: Iterable[How]) -> How:
    return max(hows, key=_HOWS.index)


def capitalized(name: str) -> str:
    return " ".join(word[0].upper() + word[1:] for word in name.split())


def name_words(name: str) -> list[str]:
    return [word.replace("'", "") for word in words(name)]


def name_key(name: str) -> str:
    return " ".join(name_words(name))


def is_everyday(key: str) -> bool:
    """As "at 10" and "sleep aid" are, though drugs are sold under both."""
    english = english_words()
    return all(word in english or len(word) < 4 or not word.isalpha() for word in key.split())
