"""The posts as the tables need them: each with its drugs and links, and without its text."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from mcn_lib.files import storage
from mcn_lib.reporting.linking import Link, Linker
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.scoring.ledger import post_key
from mcn_lib.text.tokens import words

UNKNOWN = "unknown"

_OFFSETS = ("start", "end", "sentence_start", "sentence_end")
_LINK = pa.struct({name: pa.int32() if name in _OFFSETS else pa.string() for name in Link._fields})
_ADDED = pa.schema(
    {
        "drugs": pa.list_(pa.string()),
        "names": pa.list_(pa.struct({"drug": pa.string(), "name": pa.string()})),
        "links": pa.list_(_LINK),
        "wording": pa.string(),
    }
)
_KEPT = ("key", "site", "forum", "author", "seconds")
_OF_A_MENTION = (
    "field",
    "start",
    "end",
    "text",
    "concept_id",
    "name",
    "role",
    "negated",
    "hypothetical",
    "experiencer",
)
# Two people can both write "Made me dizzy".
_FEWEST_WORDS_OF_A_COPY = 10


def linked_posts(stored: DataFrame, settings: ReportSettings, partitions: int) -> DataFrame:
    """Of the posts with the same words, all but the earliest have `is_copy`. Months are UTC's."""

    def link(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        linker = Linker(settings)
        for batch in batches:
            posts = batch.to_pylist()
            rows = [linker.link(post)._asdict() | {"wording": _wording(post)} for post in posts]
            added = pa.RecordBatch.from_pylist(rows, _ADDED)
            yield pa.RecordBatch.from_arrays(
                [*batch.select(_KEPT).columns, *added.columns], [*_KEPT, *_ADDED.names]
            )

    mentions = F.transform("mentions", lambda m: F.struct(*(m[name].alias(name) for name in _OF_A_MENTION)))
    posts = stored.where("english").select(
        post_key(),
        *("site", "forum", "author", "title", "text", "drug", "condition"),
        F.expr("unix_seconds(date)").alias("seconds"),
        mentions.alias("mentions"),
    )
    linked = posts.mapInArrow(link, StructType([*posts.select(*_KEPT).schema, *from_arrow_schema(_ADDED)]))
    earliest_first = Window.partitionBy("wording").orderBy(F.asc_nulls_last("seconds"), "key")
    day = utc_day("seconds")
    return (
        linked.repartition(partitions, "wording")
        .withColumns(
            {
                "site": F.coalesce("site", F.lit(UNKNOWN)),
                "forum": F.coalesce("forum", F.lit(UNKNOWN)),
                "month": F.coalesce(F.substring(day.cast("string"), 1, 7), F.lit(UNKNOWN)),
                "month_number": F.year(day) * 12 + F.month(day) - 1,
                "is_copy": F.row_number().over(earliest_first) > 1,
            }
        )
        .drop("wording", "seconds")
    )


def utc_day(seconds: str) -> Column:
    """Whatever the session's zone. `seconds` is SQL."""
    return F.expr(f"date_from_unix_date(cast(floor({seconds} / 86400) as int))")


def _wording(post: dict[str, Any]) -> str:
    """The same for copies, whatever their title, case, spacing or markup."""
    spelled = words(post["text"] or "")
    if len(spelled) >= _FEWEST_WORDS_OF_A_COPY:
        return storage.digest(spelled)
    return storage.digest(spelled, words(post["title"] or ""), post["author"] or post["key"], post["drug"])
