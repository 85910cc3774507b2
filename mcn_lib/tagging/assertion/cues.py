"""The lexicon in cues.txt, as a trie of words."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from itertools import product


@dataclass(slots=True)
class Node:
    roles: frozenset[str] = frozenset()
    """Of the phrase that ends here."""
    following: dict[str, "Node"] = field(default_factory=dict)


@cache
def lexicon() -> dict[str, Node]:
    root = Node()
    for role, phrase in _entries():
        node = root
        for word in phrase:
            node = node.following.setdefault(word, Node())
        node.roles |= {role}
    # The file cannot hold these, because they are its own syntax.
    for mark, role in {",": "comma", ":": "colon", "(": "open", ")": "close"}.items():
        root.following.setdefault(mark, Node()).roles |= {role}
    return root.following


def _entries() -> Iterator[tuple[str, list[str]]]:
    role = ""
    for line in resources.files(__package__).joinpath("cues.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            role = line.strip("[]")
        elif line and not line.startswith("#"):
            for pattern in line.split(","):
                for choice in product(*map(_alternatives, pattern.split())):
                    yield role, [word for word in choice if word]


def _alternatives(slot: str) -> list[str]:
    if slot.startswith("("):
        return ["", *slot.strip("()").split("/")]
    return [slot] if slot == "/" else slot.split("/")
