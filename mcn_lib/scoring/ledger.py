"""The ledger: an entry for every post ever seen, which a night's rows are compared with.

A key's latest entry is the present one, whichever segment holds it. A deleted post keeps its entry, so that an old
dump cannot bring it back.
"""

from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from mcn_lib.collector import collector_paused
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.entries import ENTRY, Entry, Handle
from mcn_lib.scoring.manifest import Files
from mcn_lib.spark.batches import NewColumns, plain_rows

EntryOf = Callable[[Mapping[str, Any]], Entry | None]

ENTRY_COLUMNS = pa.schema({"claim": pa.string(), "entry": pa.struct(ENTRY)})

_BYTES_PER_ROW = 200


def post_key() -> Column:
    """One string for a site and an id, since a join on a null site would match nothing."""
    return F.expr("concat_ws('', string(length(site)), ':', site, post_id)").alias("key")


def entry_columns(entry_of: EntryOf) -> NewColumns:
    """The function gets each post with its times in microseconds."""

    def entries(posts: pa.RecordBatch) -> pa.RecordBatch:
        with collector_paused():
            found = list(map(entry_of, plain_rows(posts)))
        return pa.record_batch([[entry and entry.claim for entry in found], found], schema=ENTRY_COLUMNS)

    return NewColumns(ENTRY_COLUMNS, entries)


def with_entries(posts: DataFrame, entry_of: EntryOf) -> DataFrame:
    added = entry_columns(entry_of)
    columns = StructType([*posts.schema, *from_arrow_schema(added.schema)])
    return posts.mapInArrow(lambda batches: map(added.added_to, batches), columns)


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
