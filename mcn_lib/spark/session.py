"""The Spark session of the command line, and the jars that the chosen parts need."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mcn_lib.errors import InputError, require
from mcn_lib.spark.jars import DELTA, UNUSED_JARS, Jar, SparkBuild
from mcn_lib.spark.settings import SparkSettings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


DELTA_CONF = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}

# Java's optimizing compiler takes more of the cores than it saves, unless a jar does the work.
_QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:MetaspaceSize=256m"
_FEWEST_PARTITIONS = 16

# Each prints a failed task's stack trace.
_FAILURE_LOGGERS = (
    "org.apache.spark.executor.Executor",
    "org.apache.spark.scheduler.TaskSetManager",
    "org.apache.spark.util.Utils",
    "org.apache.spark.sql.execution.datasources.FileFormatWriter",
    "org.apache.spark.storage.BlockManager",
    "org.apache.spark.storage.DiskBlockObjectWriter",
    "org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter",
)


def is_local(master: str | None) -> bool:
    return (master or "").partition("[")[0] == "local"


def is_connect(spark: "SparkSession") -> bool:
    return type(spark).__module__.startswith("pyspark.sql.connect")


def keep_to_loopback(master: str | None) -> None:
    """A job on one machine has no reason to open Spark's ports, and its web UI, to the network."""
    if is_local(master):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")


def spark_conf(settings: SparkSettings, jars: list[Jar]) -> dict[str, str]:
    conf = {
        "spark.driver.memory": settings.driver_memory,
        # Its bar redraws a line, which garbles a log file. Stages log their own progress.
        "spark.ui.showConsoleProgress": "false",
        # At its default, Spark warns of every wide table.
        "spark.sql.debug.maxToStringFields": "200",
    }
    if settings.master:
        conf["spark.master"] = settings.master
    if DELTA in jars:
        conf |= DELTA_CONF
    missing = [
        jar.coordinates for jar in jars if not any(p.startswith(jar.family) for p in settings.packages)
    ]
    if packages := [*settings.packages, *missing]:
        conf |= {"spark.jars.packages": ",".join(packages), "spark.jars.excludes": ",".join(UNUSED_JARS)}
    return conf | settings.conf


def one_machine_conf(jars: list[Jar]) -> dict[str, str]:
    """Spark's own defaults suit a long job on a cluster, whose work is done in Java."""
    conf = {
        "spark.ui.enabled": "false",
        # Each task opens a file for each of them.
        "spark.sql.shuffle.partitions": str(max(_FEWEST_PARTITIONS, 2 * (os.cpu_count() or 1))),
    }
    if set(jars) <= {DELTA}:
        conf["spark.driver.defaultJavaOptions"] = _QUICK_JAVA
    # Another interpreter may have no pyspark, and another Spark needs its own.
    if os.environ.get("PYSPARK_PYTHON", sys.executable) == sys.executable and "SPARK_HOME" not in os.environ:
        conf["spark.python.daemon.module"] = "mcn_lib.spark.daemon"
    return conf


@contextmanager
def own_session(settings: SparkSettings, jars: list[Jar], command: str) -> Iterator["SparkSession"]:
    sql = require("pyspark.sql", f"mcn {command}")
    require("pandas", "Spark")
    if active := sql.SparkSession.getActiveSession():
        yield active  # a Databricks task's own session, which is not ours to stop
        return
    if {"PYSPARK_GATEWAY_PORT", "SPARK_REMOTE"} & os.environ.keys() or "spark.remote" in settings.conf:
        # spark-submit or a Spark Connect server has started the JVM, and chosen its master, memory and jars.
        conf = settings.conf
    else:
        check_java()
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        conf = {"spark.master": "local[*]"} | spark_conf(settings, jars)
        keep_to_loopback(conf["spark.master"])
        if is_local(conf["spark.master"]):
            conf = one_machine_conf(jars) | conf
    try:
        spark = sql.SparkSession.builder.appName(f"mcn {command}").config(map=conf).getOrCreate()
    except require("pyspark.errors", f"mcn {command}").PySparkRuntimeError as error:
        raise InputError(
            "Spark did not start; its own message is above. Check the `spark` section of the config, "
            "and that any jars can be downloaded."
        ) from error
    try:
        if is_local(conf.get("spark.master")):
            _leave_failures_to_python(spark)
        yield spark
    finally:
        spark.stop()


def _leave_failures_to_python(spark: "SparkSession") -> None:
    """On one machine a failed task fails its job, whose exception holds the same trace."""
    log4j = spark._jvm.org.apache.logging.log4j  # type: ignore[union-attr]
    for name in _FAILURE_LOGGERS:
        log4j.core.config.Configurator.setLevel(name, log4j.Level.OFF)


def check_java() -> None:
    if not os.environ.get("JAVA_HOME") and not shutil.which("java"):
        raise InputError("Spark needs Java. Install Java 17, and put it on the PATH or set JAVA_HOME.")


def check_jars(spark: "SparkSession", jars: list[Jar]) -> None:
    for jar in jars:
        if not spark._jvm.org.apache.spark.util.Utils.classIsLoadable(jar.main_class):  # type: ignore[union-attr]
            coordinates = jar.coordinates_for(SparkBuild.of(spark.version))
            raise InputError(
                f"{jar.chosen_by} needs the jar {coordinates}, which this Spark session lacks. Start it with "
                "that in spark.jars.packages, or on Databricks add it as a Maven library of the cluster."
            )
