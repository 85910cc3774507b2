"""From a path, a DataFrame or a catalog table to the posts table."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from mcn_lib.errors import InputError
from mcn_lib.files.storage import Location
from mcn_lib.posts.arrow_rows import batch_records
from mcn_lib.posts.building import PostBuilder
from mcn_lib.posts.columns import Slot, find_layout, mapped_names, missing_column
from mcn_lib.posts.dates import order_shown_by
from mcn_lib.posts.pieces import read_pieces
from mcn_lib.posts.planning import could_be_table, plan_tasks
from mcn_lib.posts.schema import SCHEMA, Post, batches
from mcn_lib.posts.settings import Column, DateOrder, PostsSettings
from mcn_lib.spark.batches import NewColumns

Amend = Callable[[Post], Post]


class _Finish(NamedTuple):
    amend: Amend
    added: NewColumns | None

    def read(
        self, inputs: DataFrame, posts_of: Callable[[Iterable[pa.RecordBatch]], Iterable[Post]]
    ) -> DataFrame:
        def read(given: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            posts = batches(map(self.amend, posts_of(given)))
            return map(self.added.added_to, posts) if self.added else posts

        columns = pa.schema([*SCHEMA, *(self.added.schema if self.added else ())])
        return inputs.mapInArrow(read, from_arrow_schema(columns))


def read_posts(
    spark: SparkSession,
    source: Location | DataFrame,
    settings: PostsSettings,
    amend: Amend = lambda post: post,
    added: NewColumns | None = None,
) -> DataFrame:
    """A row for each input row. `rejected` holds the reason where it is no usable post, else null.

    In a usable post, `post_id` and `text` are never null; `text` and `title` are as received.
    Pass the counts by `rejected` to `check_rejected` first: only it reports an unreadable file.
    `amend` changes each row before Spark sees it.
    """
    finish = _Finish(amend, added)
    if hasattr(source, "sparkSession"):  # Spark Connect's DataFrame is another class
        return _from_frame(cast(DataFrame, source), "the DataFrame", settings, finish)
    if isinstance(source, str) and could_be_table(source):
        return _from_frame(_table(spark, source), f"the table {source}", settings, finish)
    tasks = plan_tasks(source, settings)

    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[Post]:
        for batch in numbers:
            for number in batch.column(0).to_pylist():
                yield from read_pieces(tasks[number], settings)

    return finish.read(spark.range(0, len(tasks), 1, len(tasks)), read)


def _table(spark: SparkSession, name: str) -> DataFrame:
    try:
        table = spark.table(name)
        _ = table.columns  # Spark Connect looks the name up only now
    except AnalysisException as error:
        raise InputError(f"The posts: there is no file, folder or readable table named {name}.") from error
    return table


def _from_frame(rows: DataFrame, what: str, settings: PostsSettings, finish: _Finish) -> DataFrame:
    columns = rows.columns
    layout = find_layout(columns, settings)
    required: list[Column] = ["text", *(name for name in settings.columns if mapped_names(name, settings))]
    if missing := [name for name in required if name not in layout.slots]:
        raise InputError(f"The posts: {what} {missing_column(missing[0], settings)}")
    if layout.conflict:
        raise InputError(f"The posts: {what} {layout.conflict}")
    # By position, since a name may hold a dot or a backtick, or occur twice.
    numbered, needed = rows.toDF(*(f"c{index}" for index in range(len(columns)))), layout.used()
    if "date" in layout.slots and not settings.date_order:
        settings = settings.model_copy(update={"date_order": _date_order(numbered, layout.slots["date"][0])})

    def build(inputs: Iterable[pa.RecordBatch]) -> Iterator[Post]:
        records = (record for batch in inputs for record in batch_records(batch, tuple(columns), needed))
        return map(PostBuilder(settings).build, records)

    return finish.read(numbered.select(*(f"c{index}" for index in needed)), build)


def _date_order(numbered: DataFrame, slot: Slot) -> DateOrder | None:
    if numbered.dtypes[slot.column][1] != "string":
        return None
    day_and_month = F.regexp_extract(f"c{slot.column}", r"^\s*(\d\d?[/.-]\d\d?[/.-])\d\d", 1)
    return order_shown_by(f"{start}2000" for (start,) in numbered.select(day_and_month).distinct().collect())
