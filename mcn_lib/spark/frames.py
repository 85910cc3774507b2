"""Reading, writing and spreading the DataFrames between stages."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from upath import UPath

from mcn_lib.files import storage

_TASKS_PER_CORE = 4
_MOST_ROWS_BROADCAST = 200_000


def read_frame(spark: SparkSession, folder: UPath, schema: str) -> DataFrame:
    return spark.read.schema(schema).parquet(storage.spark_read_uri(folder))


def read_files(spark: SparkSession, paths: Iterable[UPath], schema: pa.Schema) -> DataFrame:
    """Parquet files or folders, of which there may be none."""
    columns = from_arrow_schema(schema)
    if uris := [storage.spark_read_uri(path) for path in paths]:
        return spark.read.schema(columns).parquet(*uris)
    return spark.range(0).select(F.lit(None).cast(columns).alias("row")).select("row.*").limit(0)


def write_parts(frame: DataFrame, folder: UPath, parts: int, order: Iterable[str]) -> None:
    """A sorted file in `part=N` for each value of the column `part`, of which there are about `parts`."""
    by_part = frame.repartition(parts, "part").sortWithinPartitions("part", *order)
    by_part.write.option("maxRecordsPerFile", 0).partitionBy("part").parquet(storage.spark_uri(folder))


def write_frame(frame: DataFrame, folder: UPath, schema: str) -> DataFrame:
    """Write into a stage's fresh folder, and return what was written, free of its lineage."""
    spark = frame.sparkSession
    # Overwriting would delete the stage's marker.
    frame.to(spark.createDataFrame([], schema).schema).write.mode("append").parquet(storage.spark_uri(folder))
    storage.written_parquet(folder)
    return read_frame(spark, folder, schema)


def hinted(frame: DataFrame, rows: int) -> DataFrame:
    """One side of a join, with about so many short rows. If they are few, the other side is not shuffled."""
    return F.broadcast(frame) if rows <= _MOST_ROWS_BROADCAST else frame


def spread(frame: DataFrame, column: str, fewest_tasks: int = 1) -> DataFrame:
    """Spark sizes tasks by bytes, which leaves cores idle when each row is costly."""
    cores = frame.sparkSession.sparkContext.defaultParallelism
    return frame.repartition(max(cores * _TASKS_PER_CORE, len(frame.inputFiles()), fewest_tasks), column)


@contextmanager
def kept(frame: DataFrame, level: StorageLevel = StorageLevel.MEMORY_AND_DISK_DESER) -> Iterator[DataFrame]:
    """Databricks' serverless compute refuses to cache, and works a frame out anew for each use."""
    with ExitStack() as stack:
        with suppress(AnalysisException):
            stack.callback(frame.persist(level).unpersist)
        yield frame


def kept_on_disk(frame: DataFrame) -> AbstractContextManager[DataFrame]:
    return kept(frame, StorageLevel.DISK_ONLY)
