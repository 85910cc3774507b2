"""The record's posts, each with its reading. A part that changes is written again whole, as a new file."""

import math
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from mcn_lib.normalizer.frames import ModelAddress, with_readings
from mcn_lib.normalizer.schemas import KEY, READING
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.ledger import post_key
from mcn_lib.scoring.manifest import Part
from mcn_lib.scoring.overruling import Overruler
from mcn_lib.scoring.placement import does
from mcn_lib.scoring.reviewing import with_decisions
from mcn_lib.scoring.revising import CHANGES, Action
from mcn_lib.scoring.schemas import HISTORY, POST, STORED_POSTS, UNREVIEWED
from mcn_lib.spark.frames import write_parts

# A small night is cut finely so that it still fills a cluster, and a large one so that tasks are worth starting.
_FEWEST_POSTS_PER_TASK, _MOST_POSTS_PER_TASK = 250, 2000
_ENOUGH_TASKS = 64


class Rewrite(NamedTuple):
    parts: set[int]
    model: ModelAddress | None = None
    posts_to_read: int = 0
    rescore: bool = False
    forget_authors: bool = False
    overruler: Overruler | None = None
    new_decisions: bool = False
    """Whether the stored posts have yet to meet the overruler's."""


class Rewritten(NamedTuple):
    parts: dict[int, Part]
    """Those that still hold a post."""
    read: int = 0
    not_english: int = 0
    mentions: int = 0
    abstentions: int = 0


def rewrite(draft: Draft, placed: DataFrame, incoming: DataFrame, plan: Rewrite) -> Rewritten:
    """`incoming` holds the rows that the `sources` of `placed` name."""
    if not plan.parts:
        return Rewritten({})
    rows = _new_rows(draft, placed, incoming, plan)
    # Spark keeps the column that it splits by out of the files.
    write_parts(rows.withColumn("in_part", F.col("part")), draft.folder / "parts", len(plan.parts), KEY)
    files = draft.record.files_by_part(draft.folder / "parts")
    totals = _totals(draft.read(list(files.values()), STORED_POSTS), draft.run).collect()
    return Rewritten(
        {row.in_part: Part(files=files[row.in_part], posts=row.posts, mentions=row.held) for row in totals},
        *(sum(row[name] or 0 for row in totals) for name in Rewritten._fields[1:]),
    )


def _new_rows(draft: Draft, placed: DataFrame, incoming: DataFrame, plan: Rewrite) -> DataFrame:
    files = [part.files for number, part in draft.before.parts.items() if number in plan.parts]
    stored = (
        draft.read(files, STORED_POSTS).withColumnRenamed("in_part", "part").withColumn("key", post_key())
    )
    # Format 1 noted only when a post was last read.
    stored = stored.withColumns({name: F.coalesce(name, "read_in_run") for name in HISTORY.names})
    if plan.forget_authors:
        stored = stored.withColumn("author", F.lit(None).cast("string"))
    post, reading = [*POST, *HISTORY.names, "part"], [*READING.names, "unreviewed", "read_in_run"]
    kept = stored.join(placed.where(does(*CHANGES)).select("key"), "key", "left_anti")
    changed = _changed(placed, incoming, stored, draft.run)
    if plan.rescore:
        return _read(changed.select(*post).union(kept.select(*post)), plan, draft.run)
    relabelled = changed.where(does(Action.RELABEL)).select(*post, *(f"stored.{name}" for name in reading))
    rows = kept.select(*post, *reading).union(relabelled)
    if plan.overruler and plan.new_decisions:
        rows = with_decisions(rows, plan.overruler)
    if not plan.posts_to_read:
        return rows
    return rows.unionByName(_read(changed.where(does(Action.SCORE)).select(*post), plan, draft.run))


def _changed(placed: DataFrame, incoming: DataFrame, stored: DataFrame, run: int) -> DataFrame:
    """Each field is from the latest of a post's rows that has it, so a missing column erases nothing."""
    own = ("key", *KEY, "action", "part")
    sources = placed.select(*own, F.posexplode("sources").alias("age_rank", "row"))
    fields = [name for name in POST if name not in (*KEY, "sections")]
    latest = [
        F.min_by(name, F.when(F.col(name).isNotNull(), F.col("age_rank"))).alias(name) for name in fields
    ]
    by_post = sources.join(
        incoming.withColumn("text", F.expr("nullif(text, '')")).select("row", *fields, "sections"), "row"
    ).groupBy(*own)
    rows = by_post.agg(
        *latest, F.min_by("sections", F.when(F.col("text").isNotNull(), F.col("age_rank"))).alias("sections")
    )
    both = rows.join(stored.select("key", F.struct("*").alias("stored")), "key", "left")
    extra = F.map_zip_with("extra", "stored.extra", lambda _, new, old: F.coalesce(new, old))
    return both.withColumns(
        {name: F.coalesce(name, f"stored.{name}") for name in fields}
        | {"text": F.coalesce("text", "stored.text", F.lit(""))}
        | {"sections": F.when(F.isnull("text"), F.col("stored.sections")).otherwise(F.col("sections"))}
        | {"extra": F.coalesce(extra, "extra", "stored.extra")}
        | {"first_run": F.coalesce("stored.first_run", F.lit(run)), "changed_run": F.lit(run)}
    )


def _read(posts: DataFrame, plan: Rewrite, run: int) -> DataFrame:
    assert plan.model is not None
    finest = math.ceil(plan.posts_to_read / _FEWEST_POSTS_PER_TASK)
    tasks = max(min(finest, _ENOUGH_TASKS), plan.posts_to_read // _MOST_POSTS_PER_TASK, 1)
    read = with_readings(posts.repartition(tasks, *KEY), plan.model).withColumns(
        {"unreviewed": F.lit(None).cast(from_arrow_type(UNREVIEWED)), "read_in_run": F.lit(run)}
    )
    return with_decisions(read, plan.overruler) if plan.overruler else read


def _totals(posts: DataFrame, run: int) -> DataFrame:
    # One field of a mention is enough to count it, and Parquet then reads no other.
    mentions = F.size("mentions.start")
    of_this_run = {
        "read": F.lit(1),
        "not_english": (~F.col("english")).cast("int"),
        "mentions": mentions,
        "abstentions": F.size("abstentions"),
    }
    return posts.groupBy("in_part").agg(
        F.count("*").alias("posts"),
        F.sum(mentions).alias("held"),
        *(
            F.sum(F.when(F.col("read_in_run") == run, value)).alias(name)
            for name, value in of_this_run.items()
        ),
    )
