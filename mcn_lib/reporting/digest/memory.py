"""What each digest saw: the serious cases, the pairs and the signals, by id and name alone.

Deleted posts leave nothing behind, and a new model or a review changes old ones, so the record cannot tell this.
"""

import json
import logging
import re
import uuid

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mcn_lib.files import storage
from mcn_lib.reporting.study import Study
from mcn_lib.spark.frames import read_files

log = logging.getLogger("mcn")

SEEN = pa.schema(dict.fromkeys(("kind", "drug", "id", "name"), pa.string()))

_FORMAT_VERSION = 1
_NO_BEARING = {
    "text",
    "guard_formulas",
    "expected",
    "model",
    "groups_file",
    "watch",
    "watch_file",
    "encoding",
}
_NOTES_KEPT = 35


def seen(cases: DataFrame, pairs: DataFrame, signals: DataFrame) -> DataFrame:
    """A case whose words were edited is another."""
    of_cases = cases.where("serious").select(F.lit("case"), "drug", case_mark(), F.lit(None))
    of_pairs = pairs.select(F.lit("pair"), "drug", "concept_id", F.lit(None))
    of_signals = signals.where("signal").select(F.lit("signal"), "drug", "concept_id", "name")
    return of_signals.toDF(*SEEN.names).union(of_pairs).union(of_cases)


def case_mark() -> Column:
    return F.concat_ws("-", "case_id", "wording")


class Memory:
    """Digests with other settings or drugs keep their own."""

    def __init__(self, study: Study) -> None:
        self._study, self._run = study, len(study.manifest.runs)
        settings = storage.digest(_FORMAT_VERSION, study.settings.model_dump(exclude=_NO_BEARING))
        self._folder = study.out / "_digests" / settings
        self._runs = sorted(
            int(name[:8]) for name in storage.names(self._folder) if re.fullmatch(r"\d{8}\.json", name)
        )

    def last_told(self) -> int:
        """The latest earlier run that had a digest, so that a repeated job loses no case. Else the last but one."""
        return max((run for run in self._runs if run < self._run), default=self._run - 1)

    def recall(self, run: int) -> DataFrame | None:
        if run not in self._runs:
            return None
        files = json.loads((self._folder / f"{run:08}.json").read_bytes())["files"]
        return read_files(self._study.spark, (self._folder / name for name in files), SEEN)

    def note(self, today: DataFrame) -> None:
        name = f"{self._run:08}"
        try:
            folder = storage.make_folder(self._folder / f"{name}-{uuid.uuid4().hex}")
        except OSError as error:
            log.warning("%s cannot note this digest for the next: %s", self._study.out, error.strerror)
            return
        today.coalesce(self._study.partitions).write.mode("append").parquet(storage.spark_uri(folder))
        files = [f"{folder.name}/{file.name}" for file in storage.written_parquet(folder)]
        storage.write_json(self._folder / f"{name}.json", {"format_version": _FORMAT_VERSION, "files": files})
        old = tuple(f"{run:08}" for run in self._runs[:-_NOTES_KEPT])
        for other in sorted(storage.names(self._folder), reverse=True):
            if other.startswith((*old, f"{name}-")) and other != folder.name:
                storage.remove(self._folder / other)
