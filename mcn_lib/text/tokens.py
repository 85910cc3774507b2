"""Words and punctuation, with offsets into the text as it was received."""

import re
import unicodedata
from functools import lru_cache, partial
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from mcn_lib.text.markup import INVISIBLE, PADDING, UNMASKING, mask_markup

_REMEMBERED_WORDS = 100_000
_APOSTROPHES = "’‘`´′"
_LETTER = r"[^\W_]"
_MARKS = rf"{PADDING}\u0300-\u036f"
_WORD = (
    rf"{_LETTER}++(?:[{_MARKS}]++{_LETTER}*+"
    rf"|(?:{INVISIBLE}++|['{_APOSTROPHES}]{PADDING}*+|(?<=\d)\.(?=\d)){_LETTER}++)*+"
)
_WORDS = re.compile(_WORD)
# A hyphen between two words is read as a space: "light-headed" is "light headed".
_TOKENS = re.compile(
    rf"({_WORD})(?:{INVISIBLE}*+[-\u2010\u2011]{PADDING}*+(?={INVISIBLE}*+{_LETTER}))?"
    rf"|\n|[^\s{PADDING}{INVISIBLE}]{PADDING}*+"
)
_NOT_PLAIN = re.compile(r"[^\t\n\r -_a-~]")
_PLAIN_TOKENS = re.compile(
    r"([a-z0-9]++(?:(?:'|(?<=\d)\.(?=\d))[a-z0-9]++)*+|\n|[^\s-]|(?<![a-z0-9])-|-(?![a-z0-9]))"
)
_SPELLING = UNMASKING | str.maketrans(dict.fromkeys(_APOSTROPHES + "ʼ", "'"))


class Token(NamedTuple):
    text: str
    """In lower case, with entities decoded."""
    start: int
    end: int
    is_word: bool


# Token's own constructor is written in Python, and would take a third of the time.
_token = partial(tuple.__new__, Token)


def tokenize(text: str) -> list[Token]:
    masked = mask_markup(text)
    return _any_tokens(masked) if _NOT_PLAIN.search(masked) else _plain_tokens(masked)


def _any_tokens(masked: str) -> list[Token]:
    return [
        _token((_spell(word), match.start(), match.end(1), True))
        if (word := match[1])
        else _token((match[0][0], match.start(), match.end(), False))
        for match in _TOKENS.finditer(masked)
    ]


def _plain_tokens(masked: str) -> list[Token]:
    """The same, twice as fast, for the plain ASCII that most posts are."""
    parts = _PLAIN_TOKENS.split(masked.lower())
    texts, bounds = parts[1::2], list(accumulate(map(len, parts)))
    are_words = map(str.isalnum, map(itemgetter(0), texts))
    return list(map(_token, zip(texts, bounds[::2], bounds[1::2], are_words, strict=False)))


def words(text: str) -> list[str]:
    """The text of each word that `tokenize` finds."""
    return [_spell(word) for word in _WORDS.findall(mask_markup(text))]


def phrase_key(text: str) -> str:
    """The one spelling under which a phrase is counted."""
    return " ".join(words(text))


def plain_text(text: str) -> str:
    """Without tags, links or spare white space, and with entities decoded."""
    lines = (" ".join(line.split()) for line in mask_markup(text).translate(UNMASKING).splitlines())
    return "\n".join(filter(None, lines))


def opens_with(text: str, title: str) -> bool:
    """Whether the text repeats the title's words at its start."""
    heading = words(title)
    return not heading or words(text)[: len(heading)] == heading


def word_set(members: str) -> frozenset[str]:
    return frozenset(members.split())


@lru_cache(_REMEMBERED_WORDS)
def _spell(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    return unicodedata.normalize("NFKC", word.translate(_SPELLING)).lower()
