"""The files of the record's next version, which count for nothing until a manifest names them."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.scoring.manifest import Files, Manifest
from mcn_lib.scoring.record import Record
from mcn_lib.spark.frames import read_files

_ROWS_PER_FILE = 2_000_000


@dataclass(frozen=True)
class Draft:
    spark: SparkSession
    record: Record
    before: Manifest
    folder: UPath

    @property
    def run(self) -> int:
        return len(self.before.runs) + 1

    def read(self, groups: list[Files], schema: pa.Schema) -> DataFrame:
        return read_files(self.spark, self.record.paths(groups), schema)

    def write(self, name: str, frame: DataFrame, rows: int | None = None) -> Files:
        """Given about how many `rows` there are, it makes few files. Otherwise each task makes one."""
        if rows is not None:
            frame = frame.repartition(rows // _ROWS_PER_FILE + 1)
        self._write(name, frame)
        return self.record.files_in(self.folder / name)

    def pinned(self, name: str, frame: DataFrame) -> DataFrame:
        """Computed once. A cache would be computed again, from a dump that may have changed, if an executor died."""
        self._write(name, frame)
        return self.spark.read.schema(frame.schema).parquet(storage.spark_read_uri(self.folder / name))

    def has_rows(self, name: str) -> bool:
        """Of what was pinned. A task with no rows writes no file, except the first, so this opens few."""
        return any(map(_row_count, self.record.paths([self.record.files_in(self.folder / name)])))

    def _write(self, name: str, frame: DataFrame) -> None:
        frame.write.parquet(storage.spark_uri(self.folder / name))
        storage.written_parquet(self.folder / name)


def _row_count(path: UPath) -> int:
    with path.open("rb") as stream:
        return int(pq.read_metadata(stream).num_rows)
