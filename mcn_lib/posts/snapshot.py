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
from mcn_lib.posts.revisions import COLUMNS, standing_rows
from mcn_lib.posts.schema import Post
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.posts.urls import plain_url
from mcn_lib.spark.frames import kept_on_disk

_POSTS_PER_TASK = 5000
_FEWEST_TASKS = 8


class Snapshot(NamedTuple):
    posts: DataFrame
    """A row for each post, and for each deletion. `author` means nothing outside this snapshot."""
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
    read = read_posts(spark, source, settings, partial(_comparable, secrets.token_bytes()))
    with kept_on_disk(read.select(*COLUMNS, "rejected", "file", "position")) as rows:
        by_reason = checked_counts(rows, source, settings)
        total, usable = sum(by_reason.values()), by_reason[None]
        tasks = max(usable // _POSTS_PER_TASK, _FEWEST_TASKS)
        standing = standing_rows(rows.where("rejected is null"), tasks)
        with kept_on_disk(standing.select("site", "post_id", "author", "deleted", "text", "title")) as posts:
            superseded = usable - posts.count()
            yield Snapshot(posts, {"rows_read": total, "rejected": total - usable, "superseded": superseded})


def _comparable(key: bytes, post: Post) -> Post:
    """The key is thrown away with the job, so what Spark puts on disk tells people apart and names none."""
    post = post._replace(url=post.url and plain_url(post.url))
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
