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
_LINE = re.compile(r"(?:[ \t]*+[\r\n]++)++|[^\r\n]+(?:\r\n?|\n)?")
_BLOCK_CHARS = 1 << 16

Line = tuple[int, str]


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


def raw_lines(source: Source, span: tuple[int, int] | None = None) -> Iterator[Line]:
    """Numbered lines with their endings. One over MAX_ROW_CHARS is cut short, though still over that length.

    A run of blank lines comes as one, so that millions of them cost little.
    """
    number, ahead = 1, _BLOCK_CHARS if source.path else 0  # a pipe's line is answered as it comes
    with open_text(source, span) as text:
        while block := text.read(ahead) + (end := text.readline(MAX_ROW_CHARS + 1)):
            for line in _LINE.findall(block):
                # Files that were joined end to end have a byte-order mark on later lines too.
                yield number, line if len(line) > MAX_ROW_CHARS else line.removeprefix("\ufeff")
                number += line.count("\n") + line.count("\r") - line.count("\r\n") if line.isspace() else 1
            while end and not end.endswith(("\n", "\r")):
                end = text.readline(_BLOCK_CHARS)


def checked_lines(source: Source) -> Iterator[str]:
    """Every line with its ending, for files in which any fault stops the reading."""
    for number, line in raw_lines(source):
        if len(line) > MAX_ROW_CHARS:
            raise source.error(f"is longer than the limit of {MAX_ROW_CHARS:,} characters.", number)
        # UTF-16 with no byte-order mark decodes as UTF-8, but full of NULs.
        if "\0" in line or is_undecoded(line):
            raise source.error(source.wrong_encoding, number)
        yield from io.StringIO(line, newline="") if line.isspace() else (line,)


def is_undecoded(text: str) -> bool:
    if text.isascii():
        return False
    try:
        text.encode()  # several times as fast as searching for a surrogate
    except UnicodeEncodeError:
        return True
    return False
