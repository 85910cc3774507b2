"""The files that a path, a folder or a glob stands for."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files.source import Source
from mcn_lib.files.storage import Location, locate
from mcn_lib.files.unpacking import open_archive, visible_members

log = logging.getLogger("mcn")

_GLOB = re.compile(r"[*?\[{]")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_COMPANION = re.compile(
    r"(readme|licen[cs]e|changelog|(md5|sha\d+)sums?)(\.\w+)?"
    r"|.*\.(md|pdf|docx?|html?|png|jpe?g|gif|py|ipynb|sh|ya?ml|ini|log|crc|md5|sha\d+|torrent|tmp|part|crdownload)"
    # The other tables of a Stack Exchange dump.
    r"|(badges|comments|posthistory|postlinks|tags|users|votes)\.xml(\.\w+)?"
    r"|thumbs\.db",
    re.IGNORECASE,
)


class InputFile(NamedTuple):
    path: UPath
    size: int
    partitions: tuple[tuple[str, str], ...] = ()
    """The `name=value` folders between the path that the user gave and the file."""
    member: str | None = None
    """Which file it is, in a zip of several."""


def list_files(location: Location, warn: bool = True) -> list[InputFile]:
    """In order of path, so that every run sees the same tasks."""
    path = locate(location)
    try:
        if path.is_file():
            return _contents(InputFile(path, path.stat().st_size), warn)
        root, matches = (path, [path]) if path.is_dir() else _glob(path)
        if not matches:
            raise InputError(f"The posts: there is no file or folder at {path}.")
        seen: set[str] = set()
        found = sorted((file for match in matches for file in _walk(match, seen)), key=str)
        if warn:
            _warn_of_companions(path, (file.name for file in found))
        files = [
            content
            for file in found
            if not _COMPANION.fullmatch(file.name)
            for content in _contents(InputFile(file, file.stat().st_size, _partitions(file, root)), warn)
        ]
    except OSError as error:
        raise InputError(
            f"The posts: cannot list {error.filename or path}: {error.strerror or error}."
        ) from error
    if not files:
        raise InputError(f"The posts: {path} holds no files of posts.")
    return files


def _contents(file: InputFile, warn: bool) -> list[InputFile]:
    """A zip of several files is read as a folder is."""
    if file.path.suffix.lower() != ".zip":
        return [file]
    with open_archive(Source(file.path, "The posts")) as archive:
        members = sorted((entry.filename, entry.file_size) for entry in visible_members(archive))
    if len(members) < 2:
        return [file]
    if warn:
        _warn_of_companions(file.path, (PurePosixPath(name).name for name, _ in members))
    return [
        InputFile(file.path, size, file.partitions + _partitions(file.path / name, file.path), name)
        for name, size in members
        if not any(map(_is_hidden, name.split("/"))) and not _COMPANION.fullmatch(PurePosixPath(name).name)
    ]


def _warn_of_companions(path: UPath, names: Iterable[str]) -> None:
    if skipped := list(filter(_COMPANION.fullmatch, names)):
        log.warning(
            "Not read as posts in %s: %s%s", path, ", ".join(skipped[:10]), " ..." * (len(skipped) > 10)
        )


def _glob(path: UPath) -> tuple[UPath, list[UPath]]:
    root = path
    while _GLOB.search(root.path) and not root.is_dir() and root.parent != root:
        root = root.parent
    if root == path or not root.is_dir():
        return root, []
    pattern = "/".join(path.parts[len(root.parts) :])
    try:
        matches = [match for choice in glob_choices(pattern) for match in root.glob(choice)]
    except ValueError as error:
        raise InputError(f"The posts: {path} is no valid glob: {error}.") from error
    return root, [match for match in matches if not any(map(_is_hidden, match.parts[len(root.parts) :]))]


def glob_choices(pattern: str) -> list[str]:
    """Spark's globs have `{a,b}`, which Python's lack."""
    if not (found := _CHOICE.search(pattern)):
        return [pattern]
    before, after = pattern[: found.start()], pattern[found.end() :]
    return [choice for word in found[1].split(",") for choice in glob_choices(before + word + after)]


def _walk(path: UPath, seen: set[str]) -> Iterator[UPath]:
    # Links and overlapping globs can reach a file twice, or a folder without end.
    if (real := str(path.resolve())) in seen:
        return
    seen.add(real)
    if not path.is_dir():
        yield path
        return
    children = sorted(path.iterdir(), key=str)
    if any(child.name == "_delta_log" for child in children):
        raise InputError(
            f"The posts: {path} is a Delta table, whose files also hold replaced rows. "
            "Give its catalog name, or pass it as a DataFrame."
        )
    for child in children:
        if not _is_hidden(child.name):
            yield from _walk(child, seen)


def _is_hidden(name: str) -> bool:
    """Spark's markers, dot files, and the lock of an open workbook."""
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


def _partitions(file: UPath, root: UPath) -> tuple[tuple[str, str], ...]:
    folders = (folder.partition("=") for folder in file.parts[len(root.parts) : -1])
    return tuple(
        (unquote(name), unquote(value))
        for name, _, value in folders
        if value not in ("", "__HIVE_DEFAULT_PARTITION__")
    )
