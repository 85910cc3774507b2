"""Progress of long stages, as log lines that read well in a batch job's log."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mcn_lib.spark.session import is_connect

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

log = logging.getLogger("mcn")

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def watch(spark: "SparkSession | None", name: str) -> Iterator[None]:
    finished = threading.Event()
    started = time.monotonic()

    def report() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LINES):
            log.info("%s: %.0f s%s", name, time.monotonic() - started, _tasks(spark))

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _tasks(spark: "SparkSession | None") -> str:
    if spark is None or is_connect(spark):  # Connect has no status tracker
        return ""
    tracker = spark.sparkContext.statusTracker()
    active = [info for info in map(tracker.getStageInfo, tracker.getActiveStageIds()) if info]
    if not active:
        return ""
    return (
        f", {sum(s.numCompletedTasks for s in active)} of {sum(s.numTasks for s in active)} Spark tasks done"
    )
