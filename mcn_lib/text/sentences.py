"""Where a text's sentences are."""

from collections.abc import Iterator, Sequence

from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import Token, word_set

_STOPS = word_set(". ! ? …") | {"\n"}
_ABBREVIATIONS = word_set("dr drs mr mrs vs approx esp eg ie e g appt")
# A line that ends in one of these was wrapped.
_UNFINISHED = word_set(", : and or a an the my")
# People who use no full stops would otherwise have their whole post quoted for each mention.
_LONGEST_SENTENCE = 120


def sentences(tokens: Sequence[Token]) -> Iterator[Span]:
    """In order, and without their closing marks."""
    first = 0
    for position, token in enumerate(tokens):
        if token.text in _STOPS and not (
            position > first and _runs_on(tokens[position - 1].text, token.text)
        ):
            if position > first:
                yield Span(first, position)
            first = position + 1
        elif position - first == _LONGEST_SENTENCE:
            yield Span(first, position)
            first = position
    if first < len(tokens):
        yield Span(first, len(tokens))


def _runs_on(word: str, stop: str) -> bool:
    return (stop == "." and word in _ABBREVIATIONS) or (stop == "\n" and word in _UNFINISHED)
