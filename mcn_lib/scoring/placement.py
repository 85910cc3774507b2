"""Which part a new post goes to. It stays there until it is deleted.

New posts fill the last part and then new ones, in order of date. So a night leaves earlier parts alone, and
edits, which are mostly to recent posts, fall in few parts even after years were loaded at once.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mcn_lib.files import storage
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.manifest import Part
from mcn_lib.scoring.revising import Action
from mcn_lib.spark.frames import read_files

_SCHEMA = pa.schema({"day": pa.int32(), "first": pa.int32(), "parts": pa.int32()})
_UNDATED = -(2**31)


class Place(NamedTuple):
    """The posts of a day share these consecutive parts."""

    day: int
    first: int
    parts: int


def does(*actions: Action) -> Column:
    return F.col("action").isin([action.value for action in actions])


def day_of_new_post() -> Column:
    day = F.coalesce(F.expr("cast(date div 86400000000 as int)"), F.lit(_UNDATED))
    return F.when(does(Action.SCORE) & F.col("part").isNull(), day).alias("day")


def plan_places(
    posts_by_day: Mapping[int, int], stored: Mapping[int, Part], posts_per_part: int
) -> list[Place]:
    last = max(stored, default=0)
    room = posts_per_part - stored[last].posts if stored else 0
    places = []
    for day, posts in sorted(posts_by_day.items()):
        if posts <= room:
            places.append(Place(day, last, 1))
            room -= posts
        else:
            parts = math.ceil(posts / posts_per_part)
            places.append(Place(day, last + 1, parts))
            last, room = last + parts, posts_per_part - math.ceil(posts / parts)
    return places


def place(draft: Draft, decided: DataFrame, places: list[Place]) -> DataFrame:
    if not places:
        return decided
    # A file, since Spark would start Python workers to read a list.
    path = storage.make_folder(draft.folder / "places") / "places.parquet"
    storage.write_table(path, pa.Table.from_pylist([place._asdict() for place in places], _SCHEMA))
    days = F.broadcast(read_files(draft.spark, [path], _SCHEMA))
    new_part = F.expr("cast(first + pmod(xxhash64(key), parts) as int)")
    with_days = decided.withColumn("day", day_of_new_post()).join(days, "day", "left")
    return with_days.withColumn("part", F.coalesce("part", new_part)).drop(*_SCHEMA.names)
