"""Where a text has a wording of the lay vocabulary. To the tagger, that is evidence and no more."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count

import numpy as np

from mcn_lib.text.stems import content_stems
from mcn_lib.text.tokens import word_set, words

MARKS = 4
"""For a token: whether a wording begins at it, ends at it or holds it, and whether one of several words holds it."""

_SKIPPED, _IN_NO_WORDING = -1, 0
_REMEMBERED_WORDS = 100_000
_MOST_SKIPPED = 3
_FILLERS = word_set("even just ever all any some much lot lots too quite pretty always now still also about")
_SAME_KEY = dict.fromkeys(("couldnt", "cannot", "unable"), "cant") | dict.fromkeys(
    ("didnt", "doesnt"), "dont"
)


class KnownWordings:
    """Endings, small words and the size of a number do not count.

    The wordings are a tree of their words' keys, kept as its sorted `edges`, so that all texts walk it at once.
    The root is node 0, and edge n leads to node n + 1. `is_whole` says at which edges a wording ends.
    """

    def __init__(self, keys: Sequence[str], edges: np.ndarray, is_whole: np.ndarray) -> None:
        self.keys, self.edges, self.is_whole = keys, edges, is_whole
        numbers = dict(zip(keys, count(1))) | {"": _SKIPPED}
        self._number = lru_cache(_REMEMBERED_WORDS)(lambda word: numbers.get(_key(word), _IN_NO_WORDING))

    @classmethod
    def of(cls, wordings: Iterable[str]) -> "KnownWordings":
        whole = {tuple(filter(None, map(_key, words(wording)))) for wording in wordings}
        keys = sorted(set(chain(*whole)))
        starts = {path[:length] for path in whole for length in range(1, len(path) + 1)}
        paths = sorted(starts, key=lambda path: (len(path), path))
        numbers, nodes = dict(zip(keys, count(1))), dict(zip([(), *paths], count()))
        edges = [nodes[path[:-1]] * (len(keys) + 1) + numbers[path[-1]] for path in paths]
        return cls(keys, np.array(edges, np.int64), np.array([path in whole for path in paths]))

    def spans(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """The first and the last position of each, in order, counting on from text to text. They may overlap."""
        numbers = np.fromiter(map(self._number, chain(*texts)), np.int64)
        counted = np.flatnonzero(numbers != _SKIPPED)
        owners = np.repeat(np.arange(len(texts)), list(map(len, texts)))[counted]
        has_next = np.append((np.diff(counted) <= _MOST_SKIPPED + 1) & (np.diff(owners) == 0), False)
        numbers, found = numbers[counted], [np.empty((0, 2), np.int64)]
        first = last = np.arange(len(counted))
        nodes = np.zeros_like(first)
        while len(first):
            wanted = nodes * (len(self.keys) + 1) + numbers[last]
            edges = np.searchsorted(self.edges, wanted).clip(max=len(self.edges) - 1)
            exists = self.edges[edges] == wanted
            ends, goes_on = exists & self.is_whole[edges], exists & has_next[last]
            found.append(np.column_stack([counted[first[ends]], counted[last[ends]] + 1]))
            first, last, nodes = first[goes_on], last[goes_on] + 1, edges[goes_on] + 1
        spans = np.concatenate(found)
        return spans[np.argsort(spans[:, 0], kind="stable")]


def marks(spans: np.ndarray, tokens: int) -> np.ndarray:
    def held(some: np.ndarray) -> np.ndarray:
        opened, closed = (np.bincount(column, minlength=tokens + 1) for column in some.T)
        return (opened - closed).cumsum()[:-1] > 0

    marked = np.zeros((tokens, MARKS), bool)
    marked[spans[:, 0], 0] = marked[spans[:, 1] - 1, 1] = True
    marked[:, 2], marked[:, 3] = held(spans), held(spans[spans[:, 1] - spans[:, 0] > 1])
    return marked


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
