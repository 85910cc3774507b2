"""JSON Lines, and JSON documents of any size."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import IO, Any

from mcn_lib.files.delimited import TOO_LONG
from mcn_lib.files.limits import MAX_ROW_CHARS
from mcn_lib.files.lines import open_text, raw_lines
from mcn_lib.files.source import Source
from mcn_lib.posts.envelopes import unwrap
from mcn_lib.posts.records import Item, Unreadable
from mcn_lib.posts.settings import PostsSettings

MAX_NESTING = 200
MAX_OBJECT_CHARS = 256_000_000
# Twitter's archive is a script that assigns an array.
ASSIGNMENT = re.compile(r"window\.YTD\.[\w.]+\s*=")
_TOO_DEEP = f"nested more than {MAX_NESTING} deep"
_BLOCK_CHARS = 1 << 20
_DECODER = json.JSONDecoder(strict=False)  # scrapers leave raw tabs in strings
_VISIBLE = re.compile(r"[^\s\ufeff]")


def read_json_lines(source: Source, settings: PostsSettings, span: tuple[int, int] | None) -> Iterator[Item]:
    for number, line in raw_lines(source, span):
        position = number + (span[0] if span else 0)
        if len(line) > MAX_ROW_CHARS:
            yield Unreadable(position, f"the row {TOO_LONG}")
            continue
        if not (line := line.strip()):
            continue
        try:
            value = _DECODER.decode(line)
        except RecursionError:
            yield Unreadable(position, _TOO_DEEP)
        except ValueError:
            yield Unreadable(position, "not valid JSON")
        else:
            if line.count("{") + line.count("[") > MAX_NESTING and _is_too_deep(value):
                yield Unreadable(position, _TOO_DEEP)
            else:
                yield from unwrap(value, position, settings)


def read_json(source: Source, settings: PostsSettings) -> Iterator[Item]:
    """One or more documents. An array is read an element at a time; an object is read whole."""
    positions = count(1)
    with open_text(source) as text:
        for value in _Scanner(text, source).values():
            items = [Unreadable(0, _TOO_DEEP)] if _is_too_deep(value) else unwrap(value, 0, settings)
            yield from (item._replace(position=next(positions)) for item in items)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return False
        level = [
            child for each in containers for child in (each.values() if isinstance(each, dict) else each)
        ]
    return True


class _Scanner:
    """Uses the decoder that JSON Lines use, so that a post reads the same in both."""

    def __init__(self, text: IO[str], source: Source):
        self._text, self._source = text, source
        self._buffer, self._at, self._lines_before = "", 0, 0

    def values(self) -> Iterator[Any]:
        while mark := self._peek():
            if assignment := ASSIGNMENT.match(self._buffer, self._at):
                self._at = assignment.end()
                continue
            if mark != "[":
                yield self._value()
                continue
            self._at += 1
            while self._peek() != "]":
                yield self._value()
                if self._peek() == ",":
                    self._at += 1
                elif self._peek() != "]":
                    raise self._invalid(self._at)
            self._at += 1

    def _peek(self) -> str:
        while not (found := _VISIBLE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._extend():
                return ""
        self._at = found.start()
        return found[0]

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise self._source.error(f"is {_TOO_DEEP}.", self._line(self._at)) from None
            except json.JSONDecodeError as error:
                may_continue = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < 16
                if not (may_continue and self._extend()):
                    raise self._invalid(error.pos) from None
            except ValueError:  # a number of thousands of digits
                raise self._invalid(self._at) from None
            else:
                # A number at the buffer's end may go on in the next block.
                if len(self._buffer) - end > 2 or not self._extend():
                    self._at = end
                    return value

    def _extend(self) -> bool:
        held = len(self._buffer) - self._at
        if held > MAX_OBJECT_CHARS:
            raise self._source.error(
                f"holds one JSON object of over {MAX_OBJECT_CHARS:,} characters. Save it as JSON Lines."
            )
        if block := self._text.read(max(_BLOCK_CHARS, held)):
            self._lines_before += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + block, 0
        return bool(block)

    def _line(self, at: int) -> int:
        return self._lines_before + self._buffer.count("\n", 0, at) + 1

    def _invalid(self, at: int) -> Exception:
        cause = "is not valid JSON, or is cut short. If it holds a post a line, set posts.format to jsonl."
        return self._source.error(cause, self._line(at))
