"""An output folder under its lock: the record, and the tables that follow it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pyspark.sql import SparkSession
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.scoring import delta, parquet
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.lock import Lock
from mcn_lib.scoring.manifest import Manifest
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.settings import ScoringSettings
from mcn_lib.scoring.tables import rejected_table, result_tables, runs_table


class Output:
    def __init__(self, spark: SparkSession, out: UPath, settings: ScoringSettings, lock: Lock) -> None:
        self._spark, self._out, self._lock = spark, out, lock
        self._is_delta = settings.format == "delta"
        self._record = Record(out)
        self.manifest = self._record.latest()
        self._record.check_whole(self.manifest)

    def advance(self, next_version: Callable[[Draft], Manifest]) -> None:
        draft = self._draft()
        try:
            after = next_version(draft)
            self._lock.check()
        except BaseException:
            _discard(draft)
            raise
        self.manifest = self._record.commit(self.manifest, after)
        self.repair()

    def repair(self) -> None:
        """Do all that follows a commit, or what a dead run left of it. With nothing to do, it starts no Spark job."""
        if not self.manifest.version:
            return
        draft = self._draft()
        try:
            for table in result_tables(self._out, self.manifest):
                (delta if self._is_delta else parquet).publish(table, draft, self._lock)
            parquet.publish(rejected_table(self._out, self.manifest), draft, self._lock)
            self._lock.check()
            parquet.publish_file(self._out / "runs" / "runs.parquet", runs_table(self.manifest))
        finally:
            _discard(draft)
        self._record.sweep(self.manifest)

    def vacuum(self, *, keep_history: bool = True) -> None:
        if self._is_delta:
            for table in result_tables(self._out, self.manifest):
                delta.vacuum(self._spark, table, keep_history=keep_history)

    def _draft(self) -> Draft:
        return Draft(self._spark, self._record, self.manifest, self._record.new_folder(self.manifest))


@contextmanager
def open_output(spark: SparkSession, out: UPath, settings: ScoringSettings) -> Iterator[Output]:
    """It is repaired first, so that what a dead run committed is published even if this run is refused."""
    if settings.format == "delta":
        delta.check_available(spark, out)
    with Lock(Record(storage.make_folder(out)).locks, settings.lock_minutes).held() as lock:
        try:
            output = Output(spark, out, settings, lock)
            output.repair()
            yield output
        except Exception:
            lock.check()  # the better message, where another run has swept this one's files away
            raise


def _discard(draft: Draft) -> None:
    # Failed tasks may still be writing there. A later sweep takes what is left.
    with suppress(OSError):
        storage.remove(draft.folder)
