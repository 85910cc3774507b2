"""Stretches of posts' text, for rows that point into them."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField, StructType

from mcn_lib.scoring.ledger import post_key


def field_texts(stored: DataFrame) -> DataFrame:
    """`key`, `field` and `whole`, for each post's title and its text."""
    return stored.select(post_key(), F.expr("stack(2, 'title', title, 'text', text) as (field, whole)"))


def with_passages(rows: DataFrame, texts: DataFrame, **bounds: tuple[str, str]) -> DataFrame:
    """The rows, with a column for each of `bounds`, which are a start and an end in SQL.

    `texts` has the column `whole`, and is joined by its others. A plain join would copy a post for each of its
    mentions, and Spark's `substring` walks from the start, so here a text meets all its rows at once.
    """
    keys, names = [name for name in texts.columns if name != "whole"], rows.columns

    def cut(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            wholes, owners = batch["whole"].to_pylist(), batch["rows"].value_parent_indices().to_pylist()
            columns = batch["rows"].flatten().flatten()
            offsets = [column.to_pylist() for column in columns[len(names) :]]
            passages = (
                [wholes[n][max(start, 0) : end] for n, start, end in zip(owners, starts, ends, strict=True)]
                for starts, ends in zip(offsets[::2], offsets[1::2], strict=True)
            )
            added = (pa.array(column, pa.string()) for column in passages)
            yield pa.record_batch([*columns[: len(names)], *added], [*names, *bounds])

    edges = (F.expr(edge).alias(f"{name}_{n}") for name in bounds for n, edge in enumerate(bounds[name]))
    gathered = rows.groupBy(*keys).agg(F.collect_list(F.struct(*names, *edges)).alias("rows"))
    schema = StructType([*rows.schema, *(StructField(name, StringType()) for name in bounds)])
    return gathered.join(texts, keys).select("rows", "whole").mapInArrow(cut, schema)
