"""A table in Delta Lake, whose changed parts are replaced in one transaction."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.normalizer.schemas import KEY
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.lock import Lock
from mcn_lib.scoring.tables import Table
from mcn_lib.spark.jars import DELTA
from mcn_lib.spark.session import DELTA_CONF

_NOT_SET_UP = ("DATA_SOURCE_NOT_FOUND", "DELTA_CONFIGURE_SPARK_SESSION")
_LISTING_TASKS = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
_RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled"
_PARTS_PER_LISTING_TASK = 50


def check_available(spark: SparkSession, out: UPath) -> None:
    """By asking for a table that is not there, since Spark Connect cannot look for a class."""
    try:
        _ = spark.read.format("delta").load(storage.spark_uri(out / uuid.uuid4().hex)).columns
    except Exception as error:  # Py4J and gRPC each have their own
        if any(cause in str(error) for cause in _NOT_SET_UP):
            conf = {"spark.jars.packages": DELTA.coordinates} | DELTA_CONF
            raise InputError(
                f"{DELTA.chosen_by} needs Delta Lake, which this Spark session lacks. Start it with "
                f"{', '.join(f'{key}={value}' for key, value in conf.items())}."
            ) from None
        if not isinstance(error, AnalysisException):
            raise


def publish(table: Table, draft: Draft, lock: Lock) -> None:
    published = table.published() if storage.names(table.folder / "_delta_log") else None
    if published == table.sources:
        return
    # An upgrade of mcn may bring other columns, and Delta changes those only with all the rows.
    if published and _columns(draft.spark, table) != {*table.schema.names, "part"}:
        published = None
    earlier = published or {}
    changed = [
        part for part in sorted({*earlier, *table.sources}) if earlier.get(part) != table.sources.get(part)
    ]
    rows = table.rows(draft, (part for part in changed if part in table.sources))
    by_part = rows.repartition(len(changed) or 1, "part").sortWithinPartitions("part", *table.order)
    writer = by_part.write.format("delta").partitionBy("part").mode("overwrite")
    # A session set to dynamic overwriting would keep the parts that have lost all their rows.
    writer = writer.option("partitionOverwriteMode", "static")
    if published is None:
        # Delta's log outlasts a vacuum, and holds the least and greatest value of each indexed column.
        writer = writer.option("delta.dataSkippingNumIndexedCols", len(KEY)).option("overwriteSchema", True)
    else:
        writer = writer.option("replaceWhere", f"part in ({', '.join(map(str, changed))})")
    lock.check()
    writer.save(storage.spark_uri(storage.make_folder(table.folder)))
    table.note_published(table.sources)


def _columns(spark: SparkSession, table: Table) -> set[str]:
    return set(spark.read.format("delta").load(storage.spark_uri(table.folder)).columns)


def vacuum(spark: SparkSession, table: Table, *, keep_history: bool) -> None:
    """Removes replaced files: all, or those older than the table's own retention."""
    command = f"VACUUM delta.`{storage.spark_uri(table.folder).replace('`', '``')}`"
    # Otherwise a vacuum lists even the smallest table in 10,000 tasks.
    conf = {_LISTING_TASKS: str(len(table.sources) // _PARTS_PER_LISTING_TASK + 1)}
    # The check guards other writers' files, and the output's lock leaves no other writer.
    with _session_with(spark, conf if keep_history else conf | {_RETENTION_CHECK: "false"}):
        spark.sql(command if keep_history else f"{command} RETAIN 0 HOURS").collect()


@contextmanager
def _session_with(spark: SparkSession, conf: dict[str, str]) -> Iterator[None]:
    with ExitStack() as restore:
        for name, value in conf.items():
            with suppress(AnalysisException):  # a managed session may not offer the setting
                earlier = spark.conf.get(name)
                spark.conf.set(name, value)
                restore.callback(spark.conf.set, name, str(earlier))
        yield
