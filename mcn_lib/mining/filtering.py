"""Each distinct phrase, counted and put through the phrase filter once."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.mining.svm import PhraseFilter
from mcn_lib.spark.frames import spread

SCHEMA = "phrase string, posts long, medical boolean"


def count_uses(found: DataFrame, column: str) -> DataFrame:
    """The `posts` and `people` of each phrase or word. `found` has a row for each post that holds it."""
    return found.groupBy(column).agg(F.count("*").alias("posts"), F.count_distinct("person").alias("people"))


def classify_phrases(counted: DataFrame, phrase_filter: PhraseFilter) -> DataFrame:
    shared = counted.sparkSession.sparkContext.broadcast(phrase_filter)

    def classify(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            medical = pa.array(shared.value.margins(batch["phrase"].to_pylist()) > 0)
            yield pa.record_batch([batch["phrase"], batch["posts"], medical], ["phrase", "posts", "medical"])

    return spread(counted, "phrase").mapInArrow(classify, SCHEMA)
