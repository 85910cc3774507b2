"""The posts that mining reads: clean, long enough, and each text once."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.tokens import opens_with, plain_text

_KEPT = ("site", "post_id", "author")


def whole_text(title: str | None, text: str | None) -> str:
    """Less what it quotes, or one patient's words would count as several posts'."""
    heading, body = plain_text(title or ""), plain_text(without_quotes(text or ""))
    return body if opens_with(body, heading) else f"{heading}\n{body}".strip()


def clean_posts(posts: DataFrame) -> DataFrame:
    """`post_key` is a hash of the text, so that copies share it whatever their id, case or spacing."""

    def clean(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            texts = map(whole_text, batch["title"].to_pylist(), batch["text"].to_pylist())
            yield pa.record_batch(
                [*batch.select(_KEPT).columns, pa.array(texts, pa.string())], [*_KEPT, "text"]
            )

    schema = ", ".join(f"{name} string" for name in (*_KEPT, "text"))
    cleaned = posts.select(*_KEPT, "title", "text").mapInArrow(clean, schema)
    return cleaned.withColumn("post_key", F.xxhash64(F.translate(F.lower("text"), "\n", " ")))


def drop_copies(posts: DataFrame) -> DataFrame:
    """`person` is the same for one author's posts. A text that no copy gives an author is a person of its own."""
    first = F.min(F.struct(F.isnull("author"), "post_id", "text", "site", "author")).alias("first")
    person = F.when(F.isnull("first.author"), F.col("post_key")).otherwise(F.xxhash64("first.author"))
    return (
        posts.groupBy("post_key")
        .agg(first)
        .select("post_key", "first.post_id", "first.text", person.alias("person"))
    )


def content_digest(posts: DataFrame) -> str:
    """Of the posts, and of which share an author. No author's name or pseudonym has a part in it."""
    own = F.xxhash64("post_id", "title", "text", "deleted")
    by_person = posts.groupBy("author", F.when(F.isnull("author"), own)).agg(
        F.sum(own.cast("decimal(38)")).alias("written")
    )
    return str(by_person.agg(F.sum(F.xxhash64("written").cast("decimal(38)"))).collect()[0][0])


def sample(corpus: DataFrame, about: int, seed: int) -> DataFrame:
    """The same posts for a seed, however the corpus is partitioned."""
    return corpus.where(F.pmod(F.xxhash64("post_key", F.lit(seed)), F.lit(corpus.count())) < about)


def sample_texts(corpus: DataFrame, about: int, seed: int) -> Iterator[str]:
    in_order = sample(corpus, about, seed).orderBy("post_key").select("text")
    return (row.text for row in in_order.toLocalIterator())
