"""The record's posts, each with its reading. A part that changes is written again whole, as a new file."""

import math
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from mcn_lib.normalizer.frames import ModelAddress, with_readings
from mcn_lib.normalizer.schemas import KEY, READING
from mcn_lib.scoring.comparing import Changes
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.ledger import post_key
from mcn_lib.scoring.manifest import Part
from mcn_lib.scoring.overruling import Overruler
from mcn_lib.scoring.placement import does
from mcn_lib.scoring.reviewing import with_decisions
from mcn_lib.scoring.revising import CHANGES, Action
from mcn_lib.scoring.schemas import HISTORY, POST, STORED_POSTS, UNREVIEWED
from mcn_lib.spark.frames import hinted, write_parts

# A small night is cut finely so that it still fills a cluster, and a large one so that tasks are worth starting.
_FEWEST_POSTS_PER_TASK, _MOST_POSTS_PER_TASK = 500, 5000
_ENOUGH_TASKS = 64
_FIELDS = [name for name in POST if name not in KEY]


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


def rewrite(draft: Draft, changes: Changes, incoming: DataFrame, plan: Rewrite) -> Rewritten:
    """`incoming` holds the rows that the `sources` of the changes name."""
    if not plan.parts:
        return Rewritten({})
    rows = _new_rows(draft, changes, incoming, plan)
    # Spark keeps the column that it splits by out of the files.
    write_parts(rows.withColumn("in_part", F.col("part")), draft.folder / "parts", len(plan.parts), KEY)
    files = draft.record.files_by_part(draft.folder / "parts")
    totals = _totals(draft.read(list(files.values()), STORED_POSTS), draft.run).collect()
    return Rewritten(
        {row.in_part: Part(files=files[row.in_part], posts=row.posts, mentions=row.held) for row in totals},
        *(sum(row[name] or 0 for row in totals) for name in Rewritten._fields[1:]),
    )


def _new_rows(draft: Draft, changes: Changes, incoming: DataFrame, plan: Rewrite) -> DataFrame:
    files = [part.files for number, part in draft.before.parts.items() if number in plan.parts]
    post, reading = [*POST, *HISTORY.names, "part"], [*READING.names, "unreviewed", "read_in_run"]
    # Format 1 noted only when a post was last read.
    mended = {name: f"coalesce({name}, read_in_run)" for name in HISTORY.names} | {"part": "in_part"}
    if plan.forget_authors:
        mended["author"] = "string(null)"
    stored = draft.read(files, STORED_POSTS).selectExpr(
        *(f"{mended.get(name, name)} as {name}" for name in (*post, *reading))
    )
    stored = stored.withColumn("key", post_key())
    count = sum(changes.actions[action] for action in CHANGES)
    rows = stored.join(hinted(changes.placed.where(does(*CHANGES)).select("key"), count), "key", "left_anti")
    changed = _changed(_latest(changes, incoming, count), stored, draft.run)
    if plan.rescore:
        return _read(changed.select(*post).union(rows.select(*post)), plan, draft.run)
    rows = rows.drop("key")
    if changes.actions[Action.RELABEL]:
        relabelled = changed.where(does(Action.RELABEL))
        rows = rows.union(relabelled.select(*post, *(f"stored.{name}" for name in reading)))
    if plan.overruler and plan.new_decisions:
        rows = with_decisions(rows, plan.overruler)
    if not plan.posts_to_read:
        return rows
    return rows.unionByName(_read(changed.where(does(Action.SCORE)).select(*post), plan, draft.run))


def _latest(changes: Changes, incoming: DataFrame, count: int) -> DataFrame:
    """Each field is from the latest of a post's rows that has it."""
    own = ("key", *KEY, "action", "part")
    sources = changes.placed.selectExpr(*own, "posexplode(sources) as (age_rank, row)")
    given = ("nullif(text, '') as text" if name == "text" else name for name in _FIELDS)
    rows = incoming.selectExpr("row", *given).join(hinted(sources, count), "row")
    if not changes.has_merges:
        return rows
    latest = (
        f"min_by({name}, if({'text' if name == 'sections' else name} is null, null, age_rank)) as {name}"
        for name in _FIELDS
    )
    return rows.groupBy(*own).agg(*map(F.expr, latest))


def _changed(rows: DataFrame, stored: DataFrame, run: int) -> DataFrame:
    """A field that the rows lack stays as it is stored, so a missing column erases nothing."""
    fields = {name: f"coalesce({name}, stored.{name})" for name in _FIELDS} | {
        "text": "coalesce(text, stored.text, '')",
        "sections": "if(text is null, stored.sections, sections)",
        "extra": "coalesce(map_zip_with(extra, stored.extra, (k, x, y) -> coalesce(x, y)), extra, stored.extra)",
        "first_run": f"coalesce(stored.first_run, {run})",
        "changed_run": str(run),
    }
    both = rows.join(stored.selectExpr("key", "struct(*) as stored"), "key", "left")
    return both.selectExpr(
        *KEY, "action", "part", "stored", *(f"{sql} as {name}" for name, sql in fields.items())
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
