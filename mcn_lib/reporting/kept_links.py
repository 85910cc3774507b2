"""The links of each part of the record, kept so that a night links only the parts that it wrote.

They lie in the part's own folder, so the sweep that removes a deleted or erased post removes them too. A file is
named after all that it rests on, never changes, and holds no review decision. Any of them may be deleted.
"""

import hashlib
import logging
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import constrained_batches
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.reporting.linked import LINKED, PostReader, for_reader
from mcn_lib.scoring.manifest import Part
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.schemas import STORED_POSTS
from mcn_lib.spark.frames import read_files

log = logging.getLogger("mcn")

_PREFIX = "links-"
_MOST_OF_A_PART = 4
_SECONDS_IN_USE = 24 * 3600
# Their links pass through the driver, at about 200 bytes a post.
_POSTS_AT_ONCE = 1_000_000
_LIBRARIES = ("drug-named-entity-recognition", "pyspellchecker", "pystemmer", "rapidfuzz")


class KeptLinks:
    def __init__(
        self, spark: SparkSession, record: Record, parts: Mapping[int, Part], reader: PostReader, basis: Any
    ) -> None:
        """`basis` is JSON for all that the reader was made from."""
        self._spark, self._record, self._parts, self._reader = spark, record, parts, reader
        rules = storage.digest(_code(), basis)
        self._beside = {number: record.paths([part.files])[0] for number, part in parts.items()}
        self._paths = {
            number: self._beside[number].with_name(f"{_PREFIX}{storage.digest(rules, part.files)}.parquet")
            for number, part in parts.items()
        }

    def complete(self) -> list[int]:
        """Link the parts that have no links yet, and return those whose links could not be kept."""
        folder = self._record.folder
        present = {(folder / name).path for name in storage.contents(folder)}
        missing = [number for number, path in self._paths.items() if path.path not in present]
        for number in self._paths.keys() - missing:
            _mark_as_used(self._paths[number])
        rounds = constrained_batches(
            missing, _POSTS_AT_ONCE, get_len=lambda number: self._parts[number].posts, strict=False
        )
        for numbers in rounds:
            if not (self._can_write(numbers[0]) and self._keep(self._linked(numbers))):
                return missing[missing.index(numbers[0]) :]
        return []

    def posts(self, unkept: list[int]) -> DataFrame:
        """With the columns of `LINKED`."""
        skipped = set(unkept)
        kept = read_files(self._spark, (p for n, p in self._paths.items() if n not in skipped), LINKED)
        if not unkept:
            return kept
        return kept.union(self._to_read(unkept).mapInArrow(self._reader.link, from_arrow_schema(LINKED)))

    def _to_read(self, numbers: Iterable[int]) -> DataFrame:
        paths = self._record.paths(self._parts[number].files for number in numbers)
        return for_reader(read_files(self._spark, paths, STORED_POSTS))

    def _linked(self, numbers: Iterable[int]) -> dict[int, list[bytes]]:
        link = self._reader.link

        def packed(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in link(batches):
                parts = batch["in_part"].to_numpy()
                for number in set(parts.tolist()):
                    piece = _as_parquet(pa.Table.from_batches([batch.filter(parts == number)]))
                    yield pa.record_batch([[number], [piece]], ["part", "piece"])

        pieces: dict[int, list[bytes]] = {number: [] for number in numbers}
        for number, piece in self._to_read(pieces).mapInArrow(packed, "part long, piece binary").collect():
            pieces[number].append(piece)
        return pieces

    def _can_write(self, number: int) -> bool:
        probe = self._paths[number].with_name(f".{uuid.uuid4().hex}")
        try:
            probe.write_bytes(b"")
            storage.remove(probe)
        except Exception as error:  # each store's driver has errors of its own
            return self._give_up(error)
        return True

    def _keep(self, pieces: Mapping[int, list[bytes]]) -> bool:
        try:
            for number, own in pieces.items():
                tables = (pq.ParquetFile(pa.BufferReader(piece)).read().cast(LINKED) for piece in own)
                content = _as_parquet(pa.concat_tables([LINKED.empty_table(), *tables]))
                _add(self._paths[number], content, self._beside[number])
        except Exception as error:
            return self._give_up(error)
        finally:
            # A run that commits after this look sweeps them itself. One that committed before may have swept already.
            latest = self._record.latest().files()
            gone = [number for number in pieces if not self._parts[number].files.keys() <= latest.keys()]
            for number in gone:
                storage.remove(self._paths[number])
        return not gone

    def _give_up(self, error: Exception) -> bool:
        log.info("%s cannot keep links, so each command makes them anew: %s", self._record.folder, error)
        return False


def _add(path: UPath, content: bytes, part: UPath) -> None:
    """The oldest of those for other settings or releases make room, unless a reader may still have them open."""
    others = [
        path.with_name(n) for n in storage.names(path.parent) if n.startswith(_PREFIX) and n != path.name
    ]
    used = {other: other.stat().st_mtime for other in others}
    for other in sorted(others, key=used.__getitem__, reverse=True)[_MOST_OF_A_PART - 1 :]:
        if used[other] < time.time() - _SECONDS_IN_USE:
            storage.remove(other)
    with suppress(FileExistsError):  # another reader has just made the same
        storage.create(path, content)
    if not path.protocol:
        # Whoever may read the part may read these, and nobody else. A mounted store has no modes.
        with suppress(OSError):
            shutil.copymode(part.path, path.path)
            owner = os.stat(part.path)
            os.chown(path.path, -1, owner.st_gid)
            os.chown(path.path, owner.st_uid, -1)  # only root may


def _mark_as_used(path: UPath) -> None:
    if not path.protocol:
        with suppress(OSError):
            os.utime(path.path)


def _as_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink)
    return sink.getvalue().to_pybytes()


@cache
def _code() -> list[str]:
    """The files themselves, since the version stays the same between releases."""

    def digests(folder: Traversable) -> Iterator[str]:
        for child in sorted(folder.iterdir(), key=lambda child: child.name):
            if child.is_file():
                yield hashlib.sha256(child.read_bytes()).hexdigest()
            elif child.name != "__pycache__":
                yield from digests(child)

    return [*digests(resources.files("mcn_lib")), *map(metadata.version, _LIBRARIES)]
