"""Where given phrases stand in a text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import itemgetter

from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import Token


class PhraseFinder:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        self._openings = {key[:end] for key in self._keys for end, char in enumerate(key) if char == " "}
        self._first_words = {key.partition(" ")[0] for key in self._keys}

    def find(self, tokens: Sequence[Token]) -> Iterator[tuple[Span, str]]:
        """From left to right, and at one place the longest first. They may overlap."""
        for first in compress(count(), map(self._first_words.__contains__, map(itemgetter(0), tokens))):
            keys = [tokens[first].text]
            while keys[-1] in self._openings and first + len(keys) < len(tokens):
                keys.append(f"{keys[-1]} {tokens[first + len(keys)].text}")
            for length in range(len(keys), 0, -1):
                if keys[length - 1] in self._keys:
                    yield Span(first, first + length), keys[length - 1]
