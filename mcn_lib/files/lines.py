"""Text files, a line at a time."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from mcn_lib.errors import InputError
from mcn_lib.files.limits import MAX_ROW_CHARS
from mcn_lib.files.source import Source, known_encoding
from mcn_lib.files.storage import Location, existing_file
from mcn_lib.files.unpacking import open_bytes

SURROGATE = re.compile("[\ud800-\udfff]")


def read_lines(
    location: Location,
    what: str,
    encoding: str | None = None,
    *,
    setting: str | None = "terminology.encoding",
) -> Iterator[str]:
    """Lines without their endings, unpacked by the file's extension. `-` is standard input.

    `setting` is where the user names the encoding, for messages; None if they cannot.
    """
    for line in checked_lines(find_source(location, what, encoding, setting)):
        yield line.rstrip("\r\n")


def find_source(location: Location, what: str, encoding: str | None, setting: str | None) -> Source:
    return Source(None if location == "-" else existing_file(location, what), what, encoding, setting)


@contextmanager
def open_text(
    source: Source, span: tuple[int, int] | None = None, *, strict: bool = False
) -> Iterator[IO[str]]:
    """Endings are kept, and bytes that do not decode become surrogates, so that only their row is at fault.

    With `strict`, every ending reads as a line feed, and such bytes refuse the file.
    """
    try:
        encoding = known_encoding(source.encoding or "utf-8")
    except ValueError as error:
        raise InputError(f"{source.encoding_setting}: {error}.") from None
    errors, newline = ("strict", None) if strict else ("surrogateescape", "")
    with open_bytes(source, span) as stream, io.TextIOWrapper(stream, encoding, errors, newline) as text:
        yield text


def raw_lines(source: Source, span: tuple[int, int] | None = None) -> Iterator[str]:
    """Lines with their endings. One over MAX_ROW_CHARS is cut just past that length."""
    with open_text(source, span) as text:
        while line := text.readline(MAX_ROW_CHARS + 1):
            if len(line) > MAX_ROW_CHARS:
                yield line
                while line and not line.endswith(("\n", "\r")):
                    line = text.readline(1 << 20)
            else:
                # Files that were joined end to end have a byte-order mark on later lines too.
                yield line.removeprefix("\ufeff")


def checked_lines(source: Source) -> Iterator[str]:
    """Lines with their endings, for files in which any fault stops the reading."""
    for number, line in enumerate(raw_lines(source), 1):
        if len(line) > MAX_ROW_CHARS:
            raise source.error(f"is longer than the limit of {MAX_ROW_CHARS:,} characters.", number)
        # UTF-16 with no byte-order mark decodes as UTF-8, but full of NULs.
        if "\0" in line or is_undecoded(line):
            raise source.error(source.wrong_encoding, number)
        yield line


def is_undecoded(text: str) -> bool:
    if text.isascii():
        return False
    try:
        text.encode()  # several times as fast as searching for a surrogate
    except UnicodeEncodeError:
        return True
    return False
