"""What the ledger knows of a post or a row: enough to know it again, and none of its text."""

import hashlib
import heapq
import json
import re
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import pyarrow as pa

from mcn_lib.files.rows import column_key
from mcn_lib.posts.columns import BOX_KEYS
from mcn_lib.posts.schema import Standing
from mcn_lib.posts.urls import plain_name, plain_url
from mcn_lib.scoring.schemas import LABELS
from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.spans import word_class

MINUTE = 60 * 10**6
SKETCH_WORDS = 12
OF_THE_WRITER = ("author", "age", "sex")

_WORD = re.compile(r"[^\W\d_]{3,}")
_REDDIT_ID = re.compile(r"(t[13])_([0-9a-z]+)")
_DAY_IN_A_PATH = re.compile(
    r"(?<![0-9a-f])(20\d\d)([-_./]?)(0[1-9]|1[0-2])\2([0-3]\d)(?:\d{4}|\d{6})?(?![0-9a-f])"
)


class Handle(IntEnum):
    """What rows of one post may share where their keys differ. It is the last two bits of a handle."""

    ID = 0
    WORDS = 1
    URL = 2
    OCCASION = 3
    """When it was written, and by whom or where. Only a post with no id has one."""

    def of(self, *values: object) -> int:
        return digest(values) & ~3 | self


class Entry(NamedTuple):
    """Times are in microseconds."""

    key: str
    handles: Sequence[int]
    has_id: bool = True
    kind: str | None = None
    standing: Standing | None = None
    date: int | None = None
    edited: int | None = None
    file_time: int = 0
    """When its present words and fields, or its deletion, first came."""
    file_day: int | None = None
    """The day that the path of that file names, as in 20240501."""
    file_reach: Sequence[int] | None = None
    """That file's first and last post, by date or else by number, and its count of rows."""
    file_falls_short: bool = False
    """That file ends sooner than an earlier one, and at least half of its rows were stored already."""
    words: int | None = None
    """A digest that ignores spacing. None for a post of which only a deletion was ever seen."""
    values: Mapping[str, int] = {}
    """A digest of each field that has a value."""
    sketch: Sequence[int] = ()
    """The least hashes of its words, from which the likeness of two texts is estimated."""
    boxes: Mapping[str, bool] = {}
    """The columns that its text is joined from, and whether each had words."""
    seen: Sequence[int] = ()
    """Digests of its earlier rows and texts, by which a replayed dump is known."""
    same_as: str | None = None
    """The key under which this one's post is stored."""
    part: int | None = None
    version: int | None = None
    """The version of the record that wrote it. None for a row of tonight's, which has the fields below instead."""
    row: int | None = None
    file: str | None = None
    position: int | None = None

    @property
    def is_gone(self) -> bool:
        return self.standing not in (None, "live")

    @property
    def site(self) -> str | None:
        return split_key(self.key)[0]

    @property
    def post_id(self) -> str:
        return split_key(self.key)[1]

    @property
    def claim(self) -> str:
        """Rows of one key are of different posts if their kinds differ, or the writers of those with no id."""
        return "\n".join([self.key, self.kind or "", *map(str, self.writer.values())])

    @property
    def writer(self) -> dict[str, int]:
        """With no id, only this tells it from another person's same words."""
        return {name: self.values[name] for name in OF_THE_WRITER if name in self.values and not self.has_id}

    @classmethod
    def from_arrow(cls, fields: dict[str, Any]) -> "Entry":
        maps: dict[str, Any] = {name: dict(fields[name]) for name in ("values", "boxes")}
        return cls(**fields | maps)


_LONGS = pa.list_(pa.int64())
ENTRY = pa.schema(
    dict.fromkeys(Entry._fields, pa.int64())
    | dict.fromkeys(("key", "kind", "standing", "same_as", "file"), pa.string())
    | {
        "handles": _LONGS,
        "seen": _LONGS,
        "file_reach": _LONGS,
        "sketch": pa.list_(pa.int32()),
        "boxes": pa.map_(pa.string(), pa.bool_()),
    }
    | {
        "has_id": pa.bool_(),
        "file_falls_short": pa.bool_(),
        "values": pa.map_(pa.string(), pa.int64()),
        "part": pa.int32(),
        "version": pa.int32(),
    }
)


def key_of(site: str | None, post_id: str) -> str:
    """As `ledger.post_key` makes it in Spark."""
    return f":{post_id}" if site is None else f"{len(site)}:{site}{post_id}"


def split_key(key: str) -> tuple[str | None, str]:
    length, _, rest = key.partition(":")
    return (rest[: int(length)], rest[int(length) :]) if length else (None, rest)


def bare_id(post_id: str) -> tuple[str | None, str]:
    """Reddit's kind, if the id starts with one, and the rest."""
    return (match[1], match[2]) if (match := _REDDIT_ID.fullmatch(post_id)) else (None, plain_name(post_id))


def day_named_by(file: str | None) -> int | None:
    """Copying a file changes its time, and seldom this."""
    days = _DAY_IN_A_PATH.findall(file or "")
    return int("".join(days[-1][n] for n in (0, 2, 3))) if days else None


def entry_of(post: Mapping[str, Any]) -> Entry:
    """From the columns of the posts table, with times in microseconds."""
    kind, post_id = bare_id(post["post_id"])
    post = {**post, "url": post["url"] and plain_url(post["url"])}
    post |= {name: post[name] and plain_name(post[name]) for name in ("forum", "thread_id")}
    entry = Entry(
        key_of(post["site"], post["post_id"]),
        [Handle.ID.of(post_id)],
        post["has_id"],
        post["kind"] or kind,
        post["standing"],
        post["date"],
        post["edited"],
        post["file_modified"],
        day_named_by(post["file"]),
        values={name: digest(post[name]) for name in (*LABELS, "author") if post[name] is not None},
        file=post["file"],
        position=post["position"],
    )
    if entry.standing == "listed":  # whose time is that of the deletion
        entry = entry._replace(date=None, values={k: v for k, v in entry.values.items() if k != "date"})
    handles = [*entry.handles, *_handles(Handle.URL, post["url"], entry.date), *_occasions(entry)]
    if entry.is_gone:
        return entry._replace(handles=handles)
    text, title, sections = post["text"] or "", post["title"], post["sections"] or []
    filled = [section for section in sections if section["end"] > section["start"]]
    values = {"text": text and [text, filled], "title": title}
    values |= {f"extra.{name}": value for name, value in dict(post["extra"] or ()).items()}
    words = _words_digest(text or title)
    # A dump that lacked the other boxes, or a release that did not read them, gave the usual column alone.
    usual = [text[s["start"] : s["end"]] for s in filled[1:] if column_key(s["column"]) not in BOX_KEYS]
    return entry._replace(
        handles=[
            *handles,
            *_handles(Handle.WORDS, words, entry.date),
            *map(Handle.WORDS.of, map(_words_digest, usual)),
        ],
        words=words,
        values={**entry.values, **{name: digest(value) for name, value in values.items() if value}},
        sketch=_sketch(without_quotes(text) or title),
        boxes={section["column"]: section in filled for section in sections},
    )


def _handles(kind: Handle, value: object, date: int | None) -> list[int]:
    """One more with the date, for a value that too many posts share."""
    return [] if value is None else [kind.of(value), *([kind.of(value, date)] if date else [])]


def _occasions(entry: Entry) -> list[int]:
    if entry.has_id:
        return []
    author, *place = map(entry.values.get, ("author", "thread_id", "drug"))
    in_its_place = [Handle.OCCASION.of(entry.date, *place)] if entry.date else []
    # A time to the second tells only if no other post there has it, which the author's handle would not show.
    if author is None or (entry.date or 0) % MINUTE:
        return in_its_place
    return [*in_its_place, Handle.OCCASION.of(entry.date or place, author)]


def _words_digest(text: str) -> int:
    return digest(unicodedata.normalize("NFC", text).split())


def digest(value: object) -> int:
    """Stored ledgers hold these, so how they are made must never change."""
    return int.from_bytes(hashlib.blake2b(json.dumps(value).encode(), digest_size=8).digest(), signed=True)


def _sketch(text: str) -> list[int]:
    words = {word for word in _WORD.findall(text.lower()) if word_class(word) == "W"}
    return heapq.nsmallest(SKETCH_WORDS, {zlib.crc32(word.encode()) >> 1 for word in words})
