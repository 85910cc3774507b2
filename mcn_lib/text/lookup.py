"""Strings to integers, in a trie that is small in memory and that processes share once it is saved."""

from collections.abc import Iterable
from pathlib import Path

from marisa_trie import RecordTrie

_FORMAT = "<i"


class Lookup:
    def __init__(self, entries: Iterable[tuple[str, int]] = ()) -> None:
        self._trie = RecordTrie(_FORMAT, ((key, (value,)) for key, value in entries))

    def __getitem__(self, key: str) -> list[int]:
        """Every value of the key, in no particular order."""
        try:
            found = self._trie.get(key)
        except UnicodeEncodeError:
            return []
        return [value for (value,) in found] if found else []

    def save(self, path: Path) -> None:
        self._trie.save(str(path))

    @classmethod
    def load(cls, path: Path) -> "Lookup":
        lookup = cls()
        lookup._trie.mmap(str(path))
        return lookup
