"""The ids of an OMOP export. They are 32-bit integers, too short for a hash, so each is given once and kept.

They count down from -1, since a real database's count up. An id is never given again, even when its row has gone.
"""

import uuid
from itertools import accumulate

import pyarrow as pa
from pydantic import BaseModel
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.versions import Journal
from mcn_lib.spark.frames import kept_on_disk, read_files

MOST_IDS = 2**31 - 1

_SCHEMA = pa.schema({"id_key": pa.binary(), "id": pa.int32()})
_KEY_BYTES = 16


class _Given(BaseModel):
    count: int = 0
    files: list[str] = []


def id_key(kind: str, *values: Column | str) -> Column:
    """A digest, so that the register holds nothing of a post that was erased."""
    written = F.to_json(F.struct(F.lit(kind).alias("kind"), *values))
    return F.substring(F.unhex(F.sha2(written, 256)), 1, _KEY_BYTES)


def registered_ids(keys: DataFrame, folder: UPath) -> DataFrame:
    """`id_key` and `id`, for all of `keys` and for any that were given before."""
    journal = Journal(folder)
    version = journal.last_number()
    given = _read(journal, version)
    known = read_files(keys.sparkSession, (folder / name for name in given.files), _SCHEMA)
    fresh = (
        keys.distinct().join(known, "id_key", "anti").withColumn("bucket", F.expr("xxhash64(id_key) & 255"))
    )
    with kept_on_disk(fresh):
        if not (sizes := dict(sorted(map(tuple, fresh.groupBy("bucket").count().collect())))):
            return known
        count = given.count + sum(sizes.values())
        if count > MOST_IDS:
            raise InputError(f"{folder} has no 32-bit ids left. Remove it, and load the next export afresh.")
        batch = storage.make_folder(folder / uuid.uuid4().hex)
        _numbered(fresh, sizes, given.count).write.mode("append").parquet(storage.spark_uri(batch))
    written = storage.written_parquet(batch)
    storage.flush([*written, batch])
    given = _Given(count=count, files=[*given.files, *(f"{batch.name}/{file.name}" for file in written)])
    try:
        journal.append(version, given.model_dump_json())
    except FileExistsError:
        storage.remove(batch)
        raise InputError(f"Another export took ids from {folder} during this one. Run it again.") from None
    return read_files(keys.sparkSession, (folder / name for name in given.files), _SCHEMA)


def _read(journal: Journal, version: int) -> _Given:
    try:
        given = _Given.model_validate(journal.read(version)) if version else _Given()
    except ValueError:
        given = None
    if given is None or not storage.contents(journal.folder).keys() >= set(given.files):
        raise InputError(
            f"{journal.folder} is damaged. Restore it, or remove it and load the next export afresh."
        )
    return given


def _numbered(fresh: DataFrame, sizes: dict[int, int], before: int) -> DataFrame:
    """Each bucket is numbered on from the one before, so that no task sorts all keys."""
    starts = zip(sizes, accumulate(sizes.values(), initial=before), strict=False)
    by_bucket = F.create_map(*(F.lit(number).cast("long") for pair in starts for number in pair))
    start = F.try_element_at(by_bucket, "bucket")
    place = F.row_number().over(Window.partitionBy("bucket").orderBy("id_key"))
    return fresh.select("id_key", (-(start + place)).cast("int").alias("id"))
