"""Where an export or a report may be written: where there is nothing, or an earlier one.

Any program can write the same CSV or Parquet, so an export leaves a hidden receipt beside itself, with its digest.
"""

import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage

SPREADSHEETS = (".csv", ".xlsx")
TABLES = (*SPREADSHEETS, ".parquet")
DIGEST_TITLE = "What changed · mcn"

_PAGES = (".html", ".htm")
# Every release's report has this title, so a nightly job goes on replacing its own.
_TITLE = "<title>What people report · mcn</title>"
_HEAD_BYTES = 4096
# Spark, Databricks and the Finder add and remove these as they please.
_BOOKKEEPING = re.compile(r"\..*\.crc|\.DS_Store|_SUCCESS|_(committed|started)_\w+")


def check_name(path: UPath, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(suffixes)}.")
    if path.suffix.lower() != ".parquet" and path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")


def check_report(path: UPath) -> None:
    _check_marked(path, dict.fromkeys(_PAGES, _TITLE), "an earlier report")


def check_digest(path: UPath) -> None:
    marks = dict.fromkeys(_PAGES, f"<title>{DIGEST_TITLE}</title>")
    _check_marked(path, marks | {".md": f"# {DIGEST_TITLE}\n", ".json": '"mcn_digest":'}, "an earlier digest")


def _check_marked(path: UPath, marks: dict[str, str], replaceable: str) -> None:
    """`marks` has, for each suffix, what mcn's own files hold near their start."""
    check_name(path, list(marks))
    if path.exists():
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        if head and marks[path.suffix.lower()].encode() not in head:
            raise _refusal(path, replaceable)


def check_export(path: UPath, suffixes: Sequence[str] = TABLES) -> None:
    check_name(path, suffixes)
    if (digest := _digest(path)) and digest not in _receipted(path):
        raise _refusal(path, "an earlier export, as mcn wrote it")


@contextmanager
def exporting(path: UPath) -> Iterator[UPath]:
    """A place to write an export. The earlier one stays until the new one is whole."""
    check_export(path)
    draft = storage.make_folder(path.parent) / f".{uuid.uuid4().hex}{path.suffix}"
    try:
        yield draft
        check_export(path)
        # Both, so that a job killed before the move still knows the earlier one.
        with storage.replacing(_receipt(path)) as stream:
            stream.write(" ".join(filter(None, map(_digest, (path, draft)))).encode())
        if draft.is_dir():
            storage.remove(path)
        storage.move(draft, path)
    finally:
        storage.remove(draft)


def _digest(path: UPath) -> str | None:
    """None where there is nothing to lose. Spark's names are random, so a folder's files need not be read."""
    path.fs.invalidate_cache()
    if path.is_dir():
        files = sorted(item for item in storage.contents(path).items() if not _BOOKKEEPING.fullmatch(item[0]))
        return storage.digest(files) if files else None
    return storage.content_digest(path) if path.exists() and path.stat().st_size else None


def _receipt(path: UPath) -> UPath:
    return path.with_name(f".{path.name}.mcn")


def _receipted(path: UPath) -> list[str]:
    return _receipt(path).read_text().split() if _receipt(path).is_file() else []


def _refusal(path: UPath, replaceable: str) -> InputError:
    return InputError(
        f"Cannot write {path}: it holds something other than {replaceable}. Remove it, or choose another --out."
    )
