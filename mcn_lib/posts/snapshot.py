"""The posts that a job works on, read once."""

import hmac
import json
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from pyspark.sql import DataFrame, Row, SparkSession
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

TALLY = ("count(*) as rows", "min(position) as first")
"""What `checked_counts` needs of the rows of each `file` and `rejected`."""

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
        groups = rows.groupBy("file", "rejected").agg(*map(F.expr, TALLY))
        by_reason = checked_counts(groups.collect(), source, settings)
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
    groups: Sequence[Row], source: Location | DataFrame, settings: PostsSettings
) -> Counter[str | None]:
    """The rows by their reason for rejection, None for the usable. Stops where `check_rejected` does."""
    by_reason = Counter[str | None]()
    for group in groups:
        by_reason[group.rejected] += group.rows
    places = sorted(
        (g.file, g.first) for g in groups if g.rejected not in (None, *HARMLESS) and g.file and g.first
    )
    first_place = "".join(f"row {row_number(file, at, settings)} of {file}" for file, at in places[:1])
    check_rejected(by_reason, settings, source, first_place)
    return by_reason
