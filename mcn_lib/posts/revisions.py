"""The rows of one dump that stand, for jobs that keep no ledger. In doubt, two rows are two posts."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.window import Window

SHORTEST_UNIQUE_ID = 15
"""A shorter one may be given again, by another file or another forum."""

COLUMNS = (
    *("site", "post_id", "has_id", "kind", "deleted", "standing", "title", "text"),
    *("author", "date", "edited", "file_modified", "drug", "thread_id", "url"),
)

_OPENING_CHARACTERS = 60
_HAS_A_TIME_OF_DAY = "unix_seconds(date) % 86400 != 0"


def standing_rows(rows: DataFrame, tasks: int) -> DataFrame:
    """From `COLUMNS`, the latest row of each post that is not deleted, and a row for each deletion."""
    posts = _latest(rows.repartition(tasks, "site", "post_id"))
    if (deletions := rows.where("deleted")).isEmpty():
        return posts
    return posts.join(_deleted(posts.where("not deleted"), deletions), "post", "left_anti")


def _latest(rows: DataFrame) -> DataFrame:
    """Only the rows decide, never the order in which they are read."""
    key, fields = ("site", "post_id", "kind", "deleted"), ("author", "date", "drug", "thread_id")
    is_edited = F.max("edited").over(Window.partitionBy(*key, *fields)).isNotNull()
    # Most edits add to the end, and so leave the opening as it was.
    opening = F.expr(f"left(concat_ws(' ', title, text), {_OPENING_CHARACTERS})")
    is_vouched_for = F.expr(_HAS_A_TIME_OF_DAY) | (
        is_edited & F.expr("author is not null or date is not null")
    )
    apart = F.struct(*fields, F.when(is_vouched_for, None).otherwise(opening).alias("opening"))
    is_unique = F.col("kind").isNotNull() | (F.length("post_id") >= SHORTEST_UNIQUE_ID)
    order = ("edited", "file_modified", "text", "title")
    rest = [name for name in COLUMNS if name not in (*key, *order, "author")]
    by_post = rows.withColumn("apart", F.when(~is_unique, apart)).groupBy(*key, "apart")
    latest = by_post.agg(F.max(F.struct(*order, *rest)).alias("latest"), F.max("author").alias("author"))
    post = F.xxhash64(F.to_json(F.struct(*key, "apart"))).alias("post")
    return latest.select(*key, "author", "latest.*", post)


def _deleted(live: DataFrame, deletions: DataFrame) -> DataFrame:
    """A deletion yields only to a later edit. A newer file is no proof of one, since it may be a copy."""
    # The date in a list of deletions is that of the deletion.
    gone = _with_handles(deletions.withColumn("date", F.expr("if(standing = 'listed', null, date)")))
    pairs = _with_handles(live).alias("own").join(gone.alias("gone"), "handle")
    agreeing = [f"own.{name} = gone.{name}" for name in ("site", "kind", "drug")]
    agreeing += [
        "own.author = gone.author or not own.site <=> gone.site",
        "abs(datediff(own.date, gone.date)) <= 1",
        "own.edited <= gone.edited",
        "handle like 'id %' or not (own.has_id and gone.has_id)",
    ]
    pairs = pairs.where(" and ".join(f"coalesce({test}, true)" for test in agreeing))
    # Many posts may have the URL of their thread, or of their drug's page.
    sharing = Window.partitionBy("handle", "gone.date", "gone.author")
    is_its_only_post = F.min("own.post").over(sharing) == F.max("own.post").over(sharing)
    is_meant = is_its_only_post | F.expr(
        "handle like 'id %' or own.date = gone.date or own.author = gone.author"
    )
    return pairs.select("own.post", is_meant.alias("is_meant")).where("is_meant").select("post")


def _with_handles(rows: DataFrame) -> DataFrame:
    """A row for each thing that a deletion may have in common with its post."""
    handles = (
        "'id ' || if(has_id, regexp_replace(post_id, '^t[13]_', ''), null)",
        "'url ' || url",
        f"'time ' || if({_HAS_A_TIME_OF_DAY}, unix_micros(date), null) || ' ' || coalesce(thread_id, author)",
    )
    kind = F.expr("coalesce(kind, nullif(regexp_extract(post_id, '^(t[13])_'), ''))")
    exploded = rows.withColumn("handle", F.explode(F.array(*map(F.expr, handles))))
    return exploded.where("handle is not null").withColumn("kind", kind)
