"""Whom a post speaks of, and their age and sex."""

import re
from collections.abc import Sequence
from typing import Literal

from mcn_lib.text.tokens import word_set, words

Sex = Literal["female", "male"]

_WORDS_OF: dict[Sex, str] = {
    "female": """f female woman women lady girl gal widow wife mother mom mum mommy daughter sister grandmother grandma
        granddaughter aunt niece girlfriend fiancee""",
    "male": """m male man men guy boy bloke gentleman widower husband hubby father dad son brother grandfather grandpa
        grandson uncle nephew boyfriend""",
}
_SEXES = {word: sex for sex, spelled in _WORDS_OF.items() for word in spelled.split()}
_OF_NO_SEX = word_set(
    "child kid baby toddler teen teenager friend partner spouse cousin patient client fiance"
)
_PETS = word_set("dog dogs cat cats puppy kitten horse pet rabbit")
_OWNING, _ADDRESSING = word_set("my our"), word_set("you your youre you're you've ur")
_TELLING_OF = word_set("he she him his her they their he's she's my our")
# "My 12 year old autistic son".
_REACH_OF_MY = 6

_NUMBERS = {
    word: value
    for values, names in (
        (range(1, 11), "one two three four five six seven eight nine ten"),
        (range(11, 20), "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"),
        (range(20, 100, 10), "twenty thirty forty fifty sixty seventy eighty ninety"),
    )
    for word, value in zip(names.split(), values, strict=True)
}
_NUMBER = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d+)?(?!\d)")
_YOUNGER_UNIT = re.compile(r"\s*-?\s*(?:(months?|mos?|mths?)|(weeks?|wks?)|(days?))\b", re.IGNORECASE)
_OLDEST = 115
_BANDS = ((18, "0-17"), (45, "18-44"), (65, "45-64"), (_OLDEST + 1, "65+"))


def sex_of(text: str | None) -> Sex | None:
    if not text:
        return None
    found = {_SEXES[word] for word in words(re.sub(r"\d", " ", text)) if word in _SEXES}
    return found.pop() if len(found) == 1 else None


def relatives(spelled: Sequence[str]) -> list[str]:
    """Whom the writer calls "my", in order. Pets too."""
    found = []
    for position, word in enumerate(spelled):
        if word in _OWNING:
            for after in spelled[position + 1 : position + 1 + _REACH_OF_MY]:
                if after in _OWNING or after in ".,":
                    break
                if len(noun := after.removesuffix("'s")) > 1 and (
                    noun in _SEXES or noun in _OF_NO_SEX or noun in _PETS
                ):
                    found.append(noun)
                    break
    return found


def are_all_pets(nouns: Sequence[str]) -> bool:
    return bool(nouns) and _PETS.issuperset(nouns)


def addresses_the_reader(before: Sequence[str]) -> bool:
    """`before` is a sentence up to a problem. "Your rash" is in the reader's own post, and counts there."""
    return next((w in _ADDRESSING for w in reversed(before) if w in _ADDRESSING or w in _TELLING_OF), False)


def stated_age(number: str, after: str) -> str | None:
    """In years, or with its unit if it is in months, weeks or days."""
    digits = _NUMBER.search(number)
    value = float(digits[0]) if digits else sum(_NUMBERS.get(word, 0) for word in words(number))
    if not 0 < value <= _OLDEST:
        return None
    unit = _YOUNGER_UNIT.match((number[digits.end() :] if digits else "") + after)
    return f"{value:g} {('months', 'weeks', 'days')[(unit.lastindex or 1) - 1]}" if unit else f"{value:g}"


def age_band(age: str | None) -> str | None:
    """A range, as sites give it, goes by its middle."""
    numbers = list(_NUMBER.finditer(age or ""))[:2]
    if not age or not numbers:
        return None
    middle = sum(float(number[0]) for number in numbers) / len(numbers)
    if _YOUNGER_UNIT.match(age, numbers[-1].end()):
        middle = 0
    elif re.search(r"<|under|less", age, re.IGNORECASE):
        middle -= 1
    return next((band for limit, band in _BANDS if middle < limit), None)
