"""The commonest phrases of some kind, each with an example."""

from typing import Any, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.reporting.excerpts import Excerpt, excerpt_of_phrase
from mcn_lib.reporting.statistics import people
from mcn_lib.scoring.ledger import post_key

_LONGEST_EXAMPLE_POST = 20_000
# A post this short shows no context.
_SHORTEST_EXAMPLE_POST = 80


class Phrase(NamedTuple):
    phrase: str
    posts: int
    example: Excerpt
    candidates: list[Any] | None
    """As scored, or None where the model abstained."""


def each(stored: DataFrame, array: str) -> DataFrame:
    """A row for each `item` of a post's array, with the post's `key`, `author` and `length`."""
    # In one step, Spark would measure the text again for each item.
    measured = stored.select(post_key(), "author", F.length("text").alias("length"), array)
    return measured.select("key", "author", "length", F.explode(array).alias("item"))


def abstentions(stored: DataFrame) -> DataFrame:
    kind = stored.select(F.col("mentions")[0]["candidates"]).schema[0].dataType
    uses = each(stored, "abstentions").withColumnRenamed("item", "phrase")
    return uses.withColumn("candidates", F.lit(None).cast(kind))


def commonest(
    stored: DataFrame, uses: DataFrame, most: int, min_posts: int, min_people: int = 1
) -> list[Phrase]:
    """`uses` has the columns of `abstentions`. Each example is from the shortest post that shows some context."""
    counted = uses.groupBy("phrase").agg(F.countDistinct("key").alias("posts"), people().alias("people"))
    common = counted.where((F.col("posts") >= min_posts) & (F.col("people") >= min_people))
    length = F.coalesce("length", F.lit(0))
    # Spark sorts all rows to find the least of a struct, so that is left until they are few.
    chosen = (
        uses.join(F.broadcast(common.orderBy(F.desc("posts"), "phrase").limit(most)), "phrase")
        .groupBy("phrase", "posts")
        .agg(
            F.min(F.struct(length < _SHORTEST_EXAMPLE_POST, length, "key"))["key"].alias("key"),
            F.max("candidates").alias("candidates"),
        )
    )
    words = (F.substring(name, 1, _LONGEST_EXAMPLE_POST).alias(name) for name in ("title", "text"))
    rows = stored.select(post_key(), *words).join(F.broadcast(chosen), "key").collect()
    return [
        Phrase(row.phrase, row.posts, excerpt_of_phrase(row.phrase, row.text, row.title), row.candidates)
        for row in sorted(rows, key=lambda row: (-row.posts, row.phrase))
    ]
