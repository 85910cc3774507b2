"""The latest revision of every post ever seen, without its text: what a night's rows are compared with.

A row is added only if it is greater than its post's others, so the greatest is the present one whichever
segment holds it. A deleted post keeps its row, so that an old dump cannot bring it back.
"""

from enum import StrEnum

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mcn_lib.normalizer.schemas import WORDS
from mcn_lib.posts.revisions import revision_order
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.manifest import Files
from mcn_lib.scoring.schemas import LABELS, POST

# The author is outside the digest, so that a row with one stands over the same row read with no secret.
_REVISION = pa.struct(
    {
        "edit_time": pa.int64(),
        "deleted": pa.bool_(),
        "file_time": pa.int64(),
        "digest": pa.int64(),
        "author": pa.string(),
    }
)
_SCHEMA = pa.schema(
    {"key": pa.string(), "revision": _REVISION, "words_digest": pa.int64(), "part": pa.int32()}
)
_MOST_KEYS_BROADCAST = 500_000
_BYTES_PER_ROW = 40


class Action(StrEnum):
    """What a post's latest row of the night does to the record."""

    SCORE = "score"
    DELETE = "delete"
    RELABEL = "relabel"
    CONFIRM = "confirm"
    """The stored post in a newer file, whose time is kept so that a dump from in between cannot win."""
    SAME = "same"
    OUTDATED = "outdated"


CHANGES = (Action.SCORE, Action.DELETE, Action.RELABEL)
ADVANCES = (*CHANGES, Action.CONFIRM)


def post_key() -> Column:
    """One string for a site and an id, since a join on a null site would match nothing."""
    return F.concat_ws("", F.length("site").cast("string"), F.lit(":"), "site", "post_id").alias("key")


def does(*actions: Action) -> Column:
    return F.col("action").isin([action.value for action in actions])


def decide(draft: Draft, ledger: list[Files], posts: DataFrame, rows: int) -> DataFrame:
    """A row for each post, with its `action` and the `part` that holds it. Only a row to be stored keeps its words."""
    live = ~F.col("deleted")
    revision = F.struct(
        *revision_order(),
        F.when(live, _digest(*WORDS, *LABELS)).alias("digest"),
        F.when(live, F.col("author")).alias("author"),
    )
    row = F.struct(revision.alias("revision"), F.when(live, _digest(*WORDS)).alias("words_digest"), *POST)
    tonight = posts.groupBy(post_key()).agg(F.max(row).alias("row")).select("key", "row.*")
    keys = posts.select(post_key())
    # The ledger is filtered where it is read, so that only the night's share of it is shuffled.
    known = draft.read(ledger, _SCHEMA).join(
        F.broadcast(keys) if rows <= _MOST_KEYS_BROADCAST else keys, "key", "left_semi"
    )
    decided = tonight.join(_latest(known), "key", "left").withColumn("action", _action())
    without_words = {name: F.when(does(Action.SCORE, Action.RELABEL), F.col(name)) for name in WORDS}
    return decided.withColumns(without_words).withColumn("part", F.col("stored.part")).drop("stored")


def append(draft: Draft, placed: DataFrame, rows: int) -> Files:
    entries = placed.where(does(*ADVANCES)).withColumn("part", F.when(~does(Action.DELETE), F.col("part")))
    return draft.write("ledger", entries.select(*_SCHEMA.names), rows)


def merged(draft: Draft, segments: list[Files], name: str, without_authors: bool = False) -> Files:
    """One segment, with one row for each post."""
    entries = _latest(draft.read(segments, _SCHEMA)).select("key", "stored.*")
    if without_authors:
        no_author = F.col("revision").withField("author", F.lit(None).cast("string"))
        entries = entries.withColumn("revision", no_author)
    return draft.write(name, entries, sum(map(_size, segments)) // _BYTES_PER_ROW)


def shortened(draft: Draft, ledger: list[Files], most_segments: int) -> list[Files]:
    """A segment is left alone until the later ones outweigh it, so that a night seldom rewrites the history."""
    if len(ledger) <= most_segments:
        return ledger
    sizes = list(map(_size, ledger))
    first = next((i for i in range(most_segments) if sizes[i] <= sum(sizes[i + 1 :])), most_segments - 1)
    return [*ledger[:first], merged(draft, ledger[first:], "ledger-merged")]


def _size(segment: Files) -> int:
    return sum(segment.values())


def _latest(entries: DataFrame) -> DataFrame:
    return entries.groupBy("key").agg(F.max(F.struct("revision", "words_digest", "part")).alias("stored"))


def _digest(*names: str) -> Column:
    """JSON tells a null from its neighbours, which the hash alone would not. Times avoid the session's zone."""
    values = [F.expr(f"unix_micros({n})").alias(n) if n in ("date", "edited") else F.col(n) for n in names]
    return F.xxhash64(F.to_json(F.struct(*values), {"ignoreNullFields": "true"}))


def _action() -> Column:
    def same(field: str) -> Column:
        return F.col(field).eqNullSafe(F.col(f"stored.{field}"))

    is_later = F.col("stored").isNull() | (F.col("revision") > F.col("stored.revision"))
    same_post = same("revision.deleted") & same("revision.digest")
    return (
        F.when(~is_later & same_post, Action.SAME.value)
        .when(~is_later, Action.OUTDATED.value)
        .when(same_post & same("revision.author"), Action.CONFIRM.value)
        .when(F.col("revision.deleted"), Action.DELETE.value)
        .when(same("words_digest"), Action.RELABEL.value)
        .otherwise(Action.SCORE.value)
    )
