"""The ledger: an entry for every post ever seen, which a night's rows are compared with.

A key's latest entry is the present one, whichever segment holds it. A deleted post keeps its entry, so that an old
dump cannot bring it back.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.entries import ENTRY, Entry, Handle
from mcn_lib.scoring.manifest import Files

ENTRY_COLUMNS = pa.schema({"claim": pa.string(), "entry": pa.struct(ENTRY)})

_BYTES_PER_ROW = 200


def post_key() -> Column:
    """One string for a site and an id, since a join on a null site would match nothing."""
    return F.concat_ws("", F.length("site").cast("string"), F.lit(":"), "site", "post_id").alias("key")


def with_entries(posts: DataFrame, entry_of: Callable[[Mapping[str, Any]], Entry | None]) -> DataFrame:
    """Adds `ENTRY_COLUMNS`. The function gets each post with its times in microseconds."""

    def add_entries(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            names = batch.schema.names
            plain = [c.cast(pa.int64()) if pa.types.is_timestamp(c.type) else c for c in batch.columns]
            entries = map(entry_of, pa.RecordBatch.from_arrays(plain, names).to_pylist())
            rows = [{"claim": entry.claim, "entry": entry._asdict()} if entry else {} for entry in entries]
            added = pa.RecordBatch.from_pylist(rows, ENTRY_COLUMNS)
            yield pa.RecordBatch.from_arrays(batch.columns + added.columns, names + added.schema.names)

    return posts.mapInArrow(add_entries, StructType([*posts.schema, *from_arrow_schema(ENTRY_COLUMNS)]))


def read(draft: Draft, segments: list[Files]) -> DataFrame:
    """In the column `entry`."""
    return draft.read(segments, ENTRY).select(F.struct("*").alias("entry"))


def latest(entries: DataFrame) -> DataFrame:
    return entries.groupBy("entry.key").agg(F.max_by("entry", "entry.version").alias("entry")).select("entry")


def write(draft: Draft, name: str, entries: DataFrame, rows: int) -> Files:
    return draft.write(name, entries.select("entry.*"), rows)


def merged(draft: Draft, segments: list[Files], name: str, without_authors: bool = False) -> Files:
    """One segment, with one row for each key."""
    entries = latest(read(draft, segments))
    if without_authors:
        values = F.map_filter("entry.values", lambda field, _: field != "author")
        handles = F.filter("entry.handles", lambda handle: handle.bitwiseAND(3) != Handle.OCCASION.value)
        entry = F.col("entry").withField("values", values).withField("handles", handles)
        entries = entries.select(entry.alias("entry"))
    return write(draft, name, entries, sum(map(_size, segments)) // _BYTES_PER_ROW)


def shortened(draft: Draft, ledger: list[Files], most_segments: int) -> list[Files]:
    """A segment is left alone until the later ones outweigh it, so that a night seldom rewrites the history."""
    if len(ledger) <= most_segments:
        return ledger
    sizes = list(map(_size, ledger))
    first = next((i for i in range(most_segments) if sizes[i] <= sum(sizes[i + 1 :])), most_segments - 1)
    return [*ledger[:first], merged(draft, ledger[first:], "ledger-merged")]


def _size(segment: Files) -> int:
    return sum(segment.values())
