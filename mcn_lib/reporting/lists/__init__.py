"""Lists of concepts: the shipped, model-written ones, which go by name, and the user's own."""

from importlib import resources

from mcn_lib.files.source import Encoding
from mcn_lib.settings import Settings


class ListSettings(Settings):
    encoding: Encoding | None = None
    """The encoding of the files that the `report` settings name, such as `cp1252`, if it is not UTF-8."""


def shipped_rows(file: str) -> list[tuple[str, list[str], list[str]]]:
    """Each row's title, the names that it holds, and its exceptions."""
    lines = resources.files(__package__).joinpath(file).read_text("utf-8").splitlines()[1:]
    rows = ((*line.split("\t"), "")[:3] for line in lines)
    return [(title, names.split("|"), but.split("|") if but else []) for title, names, but in rows]
