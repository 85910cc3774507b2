"""The posts table. docs/inputs.md lists its fields."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple, TypedDict

import pyarrow as pa

_BATCH_ROWS = 4096
_BATCH_CHARS = 8_000_000


Standing = Literal["live", "deleted", "removed", "listed", "flagged", "erased"]
"""What a row says of its post: it is there, its author deleted it, a moderator removed it, it is in a list of
deletions, or a column marks it as gone without saying how. Only `mcn erase` gives the last."""


class Section(TypedDict):
    column: str
    start: int
    end: int


class Post(NamedTuple):
    post_id: str | None = None
    site: str | None = None
    title: str | None = None
    text: str | None = None
    forum: str | None = None
    thread_id: str | None = None
    url: str | None = None
    drug: str | None = None
    condition: str | None = None
    author: str | None = None
    date: datetime | None = None
    edited: datetime | None = None
    deleted: bool = False
    age: str | None = None
    sex: str | None = None
    rating: str | None = None
    country: str | None = None
    dose: str | None = None
    extra: dict[str, str] | None = None
    sections: list[Section] | None = None
    """Where the text was joined from several columns, the part of it that each gave."""
    has_id: bool = True
    """Otherwise `post_id` is a hash of the content."""
    kind: str | None = None
    """Where a site numbers its kinds of post apart, as Reddit does `t1` and `t3`."""
    standing: Standing | None = None
    layout: str | None = None
    """Which column gave which field, and which were not read, as JSON."""
    file: str | None = None
    file_modified: datetime | None = None
    """Or the time at which the row says that it was retrieved."""
    position: int | None = None
    rejected: str | None = None
    raw: str | None = None


_TIME = pa.timestamp("us", "UTC")
_TYPES = {
    "date": _TIME,
    "edited": _TIME,
    "file_modified": _TIME,
    "deleted": pa.bool_(),
    "extra": pa.map_(pa.string(), pa.string()),
    "sections": pa.list_(pa.struct({"column": pa.string(), "start": pa.int32(), "end": pa.int32()})),
    "has_id": pa.bool_(),
    "position": pa.int64(),
}
SCHEMA = pa.schema({name: _TYPES.get(name, pa.string()) for name in Post._fields})


def batches(posts: Iterable[Post]) -> Iterator[pa.RecordBatch]:
    held: list[Post] = []
    chars = 0
    for post in posts:
        held.append(post)
        chars += len(post.text or post.title or post.raw or "")
        if len(held) == _BATCH_ROWS or chars > _BATCH_CHARS:
            yield _batch(held)
            held, chars = [], 0
    if held:
        yield _batch(held)


def _batch(posts: list[Post]) -> pa.RecordBatch:
    columns = zip(zip(*posts, strict=True), SCHEMA.types, strict=True)
    return pa.RecordBatch.from_arrays([pa.array(values, kind) for values, kind in columns], schema=SCHEMA)
