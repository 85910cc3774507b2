"""Where given phrases stand in a text."""

from collections.abc import Iterable, Iterator, Sequence

from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import Token


class PhraseFinder:
    def __init__(self, keys: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[list[str]]] = {}
        for words in sorted((key.split(" ") for key in keys), key=len, reverse=True):
            self._by_first_word.setdefault(words[0], []).append(words)

    def find(self, tokens: Sequence[Token]) -> Iterator[tuple[Span, str]]:
        """From left to right, and at one place the longest first. They may overlap."""
        spellings = [token.text for token in tokens]
        for first, word in enumerate(spellings):
            for words in self._by_first_word.get(word, ()):
                if spellings[first : first + len(words)] == words:
                    yield Span(first, first + len(words)), " ".join(words)
