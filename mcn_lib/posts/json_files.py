"""JSON Lines, and JSON documents of any size."""

import io
import json
import re
from collections.abc import Iterator
from itertools import count
from typing import IO, Any

import json_stream
from json_stream.base import TransientStreamingJSONList, TransientStreamingJSONObject
from json_stream_rs_tokenizer import RustTokenizer

from mcn_lib.files.delimited import TOO_LONG
from mcn_lib.files.limits import MAX_ROW_CHARS
from mcn_lib.files.lines import SURROGATE, is_undecoded, open_text, raw_lines
from mcn_lib.files.source import Source
from mcn_lib.posts.envelopes import unwrap
from mcn_lib.posts.records import Item, Unreadable
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.posts.values import UNDECODED

MAX_NESTING = 200
MAX_OBJECT_CHARS = 256_000_000
# Twitter's archive is a script that assigns an array.
ASSIGNMENT = re.compile(r"window\.YTD\.[\w.]+\s*=")
_TOO_DEEP = f"nested more than {MAX_NESTING} deep"
_BLOCK_CHARS = 1 << 16
_DECODER = json.JSONDecoder(strict=False)  # scrapers leave raw tabs in strings
# At the start of a file, and of each one that was joined to it.
_PREAMBLE = re.compile(rf'(\n|[\]}}](?=\ufeff[\[\s]*{{\s*"))(?:\ufeff?{ASSIGNMENT.pattern}|\ufeff)')
# A block must not end inside an escape, between the halves of an emoji, or in what may be the file's last bracket.
_UNFINISHED = re.compile(r"\\|[,\]\s]\Z")
_LAST_COMMA = re.compile(r",(?=\s*\]\s*\Z)")
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(udc[89a-f].)|(ud[89a-f]..))", re.IGNORECASE)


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
        for value in _values(text, source):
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


def _values(text: IO[str], source: Source) -> Iterator[Any]:
    mended = _Mended(text, source)
    tokens = RustTokenizer(mended)  # type: ignore[arg-type]
    try:
        for document in json_stream.load_many(mended, tokenizer=lambda _: tokens):
            for value in document if type(document) is TransientStreamingJSONList else [document]:
                yield _whole(value)
                mended.room = MAX_OBJECT_CHARS
    except (OSError, ValueError, RecursionError) as error:
        # The parser's own message may quote a post.
        cause = "is not valid JSON, or is cut short. If it holds a post a line, set posts.format to jsonl."
        cause = f"is {_TOO_DEEP}." if isinstance(error, RecursionError) else cause
        line = mended.line - str(tokens.remainder).count("\n")
        if mended.failure:
            raise mended.failure from None
        raise source.error(cause, line) from None


def _whole(value: Any) -> Any:
    """The library's own conversion has no bound on depth, or on digits that Python then cannot print."""
    if type(value) is TransientStreamingJSONObject:
        return {name: _whole(each) for name, each in value.items()}
    if type(value) is TransientStreamingJSONList:
        return [_whole(each) for each in value]
    return int(str(value)) if type(value) is int else value


class _Mended(io.TextIOBase):
    """The text without what json-stream refuses: half an emoji, undecoded bytes, a preamble, a last comma."""

    def __init__(self, text: IO[str], source: Source):
        self._text, self._source = text, source
        self.line, self.room = 0, MAX_OBJECT_CHARS
        self.failure: Exception | None = None
        """The parser turns it into an OSError of its own."""

    def read(self, size: int | None = -1) -> str:
        try:
            block = "" if size == 0 else self._block()
        except Exception as error:
            self.failure = error
            raise
        self.line += block.count("\n")
        block = _ESCAPE.sub(
            lambda found: UNDECODED if found[1] else "\ufffd" if found[2] else found[0], block
        )
        return SURROGATE.sub(UNDECODED, block) if is_undecoded(block) else block

    def _block(self) -> str:
        block = ("" if self.line else "\n") + self._text.read(_BLOCK_CHARS)
        while _UNFINISHED.search(block[-6:]) and len(block) <= self.room and (more := self._text.read(6)):
            block += more
        if (room := self.room - len(block)) < 0:
            raise self._source.error(
                f"holds one JSON object of over {MAX_OBJECT_CHARS:,} characters. Save it as JSON Lines."
            )
        self.room, block = room, _LAST_COMMA.sub("", block)
        return _PREAMBLE.sub(r"\1", block) if "\ufeff" in block or "window.YTD" in block else block
