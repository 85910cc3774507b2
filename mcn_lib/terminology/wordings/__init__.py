"""The model-written lay vocabulary: for each problem, its formal names and the ways in which patients put it."""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import NamedTuple

from mcn_lib.files import storage


class Entry(NamedTuple):
    names: tuple[str, ...]
    """The first identifies it."""
    broader: str
    """The entry of which it is a kind, or nothing."""
    opposites: tuple[str, ...]
    wordings: tuple[str, ...]


@cache
def entries() -> dict[str, Entry]:
    """By first name."""
    files = sorted((f for f in resources.files(__package__).iterdir() if f.name.endswith(".tsv")), key=str)
    rows = (line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()[1:])
    read = (
        Entry(_items(names), broader, _items(opposites), _items(wordings))
        for names, broader, opposites, wordings in rows
    )
    return {entry.names[0]: entry for entry in read}


def vocabulary_digest() -> str:
    return storage.digest(entries())


def lineage(name: str) -> Iterator[Entry]:
    """The entry, and then each broader one."""
    while name:
        yield (entry := entries()[name])
        name = entry.broader


def _items(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()
