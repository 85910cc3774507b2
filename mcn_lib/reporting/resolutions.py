"""How each drug's name was resolved."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from mcn_lib.reporting.drugs import DrugNames
from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.tokens import tokenize

_USE = pa.schema(dict.fromkeys(("name", "found_in", "drug", "how"), pa.string()))
_LONGEST_NAME = 200


def resolutions(stored: DataFrame, names: DrugNames) -> DataFrame:
    def resolve(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            uses = (use for post in batch.to_pylist() for use in set(_uses(post, names)))
            yield pa.RecordBatch.from_pylist([dict(zip(_USE.names, use, strict=True)) for use in uses], _USE)

    uses = (
        stored.where("english").select("drug", "title", "text").mapInArrow(resolve, from_arrow_schema(_USE))
    )
    counted = uses.groupBy(*_USE.names).agg(F.count("*").alias("posts"))
    return counted.orderBy(F.desc("posts"), "name", "found_in")


def _uses(post: Mapping[str, Any], names: DrugNames) -> Iterator[tuple[str, str, str | None, str]]:
    for name, resolution in names.resolve_column(post["drug"]):
        yield name[:_LONGEST_NAME], "column", *resolution
    for field in ("title", "text"):
        tokens = tokenize(without_quotes(post[field] or ""))
        for span, resolution in names.resolve_text(tokens):
            yield span.phrase(tokens), "text", *resolution
