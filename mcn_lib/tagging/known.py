"""Where a text has a wording of the lay vocabulary. To the tagger, that is evidence and no more."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from mcn_lib.text.lookup import Lookup
from mcn_lib.text.spans import Span
from mcn_lib.text.stems import content_stems
from mcn_lib.text.tokens import word_set, words

MARKS = 4
"""For a token: whether a wording begins at it, ends at it or holds it, and whether one of several words holds it."""

_WHOLE, _GOES_ON = 1, 2
_REMEMBERED_WORDS = 100_000
_MOST_SKIPPED = 3
_FILLERS = word_set("even just ever all any some much lot lots too quite pretty always now still also about")
_SAME_KEY = dict.fromkeys(("couldnt", "cannot", "unable"), "cant") | dict.fromkeys(
    ("didnt", "doesnt"), "dont"
)


class KnownWordings:
    """Endings, small words and the size of a number do not count."""

    def __init__(self, entries: Lookup) -> None:
        self.entries = entries
        self._entry = lru_cache(_REMEMBERED_WORDS)(lambda key: sum(entries[key]))

    @classmethod
    def of(cls, wordings: Iterable[str]) -> "KnownWordings":
        entries: dict[str, int] = {}
        for wording in wordings:
            keys = list(filter(None, map(_key, words(wording))))
            for length in range(1, len(keys) + 1):
                key = " ".join(keys[:length])
                entries[key] = entries.get(key, 0) | (_WHOLE if length == len(keys) else _GOES_ON)
        return cls(Lookup(entries.items()))

    def spans(self, spelled: Sequence[str]) -> Iterator[Span]:
        """They may overlap."""
        keys = list(map(_key, spelled))
        counted = [position for position, key in enumerate(keys) if key]
        for following, first in enumerate(counted, 1):
            key, last = keys[first], first
            while entry := self._entry(key):
                if entry & _WHOLE:
                    yield Span(first, last + 1)
                if (
                    not entry & _GOES_ON
                    or following == len(counted)
                    or counted[following] - last > _MOST_SKIPPED + 1
                ):
                    break
                last, following = counted[following], following + 1
                key = f"{key} {keys[last]}"

    def marks(self, spelled: Sequence[str]) -> np.ndarray:
        marks = np.zeros((len(spelled), MARKS), np.float32)
        for first, last in self.spans(spelled):
            marks[first, 0] = marks[last - 1, 1] = 1
            marks[first:last, 2 : 3 + (last - first > 1)] = 1
        return marks


@lru_cache(_REMEMBERED_WORDS)
def _key(word: str) -> str:
    if not word[0].isalnum():
        return "."
    if word[0].isdigit():
        return "9"
    return (
        ""
        if word in _FILLERS
        else _SAME_KEY.get(word.replace("'", "")) or "".join(sorted(content_stems(word)))
    )
