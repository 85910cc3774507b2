"""The posts that a job works on, read once."""

import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mcn_lib.files.storage import Location
from mcn_lib.posts.planning import row_number
from mcn_lib.posts.reading import read_posts
from mcn_lib.posts.rejected import HARMLESS, check_rejected
from mcn_lib.posts.revisions import revision_order
from mcn_lib.posts.schema import Post
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.spark.frames import kept_on_disk

_FIELDS = ("deleted", "edited", "file_modified", "text", "title", "author")
_POSTS_PER_TASK = 5000
_FEWEST_TASKS = 8


class Snapshot(NamedTuple):
    posts: DataFrame
    """A row for each site and id, deleted posts among them. `author` means nothing outside this snapshot."""
    counts: dict[str, int]
    """`rows_read`, and how many of those were `rejected` or `superseded` by another row of their post."""

    @property
    def distinct(self) -> int:
        return self.counts["rows_read"] - self.counts["rejected"] - self.counts["superseded"]


@contextmanager
def snapshot(
    spark: SparkSession, source: Location | DataFrame, settings: PostsSettings
) -> Iterator[Snapshot]:
    """Kept on the executors' disks, so that a dump that changes during the job cannot slip past the checks."""
    read = read_posts(spark, source, settings, partial(_with_pseudonym, secrets.token_bytes()))
    with kept_on_disk(read.select("site", "post_id", *_FIELDS, "rejected", "file", "position")) as rows:
        by_reason = checked_counts(rows, source, settings)
        total, usable = sum(by_reason.values()), by_reason[None]
        tasks = max(usable // _POSTS_PER_TASK, _FEWEST_TASKS)
        by_post = (
            rows.where("rejected is null").repartition(tasks, "site", "post_id").groupBy("site", "post_id")
        )
        latest = F.max(F.struct(*revision_order(), "text", "title")).alias("latest")
        posts = by_post.agg(latest, F.max("author").alias("author")).select(
            "site", "post_id", "author", "latest.deleted", "latest.text", "latest.title"
        )
        yield Snapshot(
            posts, {"rows_read": total, "rejected": total - usable, "superseded": usable - posts.count()}
        )


def _with_pseudonym(key: bytes, post: Post) -> Post:
    """The key is thrown away with the job, so what Spark puts on disk tells people apart and names none."""
    if post.author is None:
        return post
    return post._replace(
        author=hmac.digest(key, json.dumps([post.site, post.author]).encode(), "sha256").hex()[:16]
    )


def checked_counts(
    rows: DataFrame, source: Location | DataFrame, settings: PostsSettings
) -> dict[str | None, int]:
    """The rows by their reason for rejection, None for the usable. Stops where `check_rejected` does."""
    tally = rows.groupBy("rejected").agg(F.count("*"), F.min(F.struct("file", "position"))).collect()
    by_reason = {reason: count for reason, count, _ in tally}
    places = sorted(place for reason, _, place in tally if reason not in (None, *HARMLESS) and all(place))
    first_place = "".join(f"row {row_number(file, at, settings)} of {file}" for file, at in places[:1])
    check_rejected(by_reason, settings, source, first_place)
    return by_reason
