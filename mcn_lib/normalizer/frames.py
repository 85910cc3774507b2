"""The Spark side of `annotate`."""

import functools
from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType
from upath import UPath

from mcn_lib.collector import collector_paused
from mcn_lib.encoders.phrase_encoder import Hardware
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.normalizer.loaded import LoadedModel
from mcn_lib.normalizer.schemas import CANDIDATE, KEY, MENTION, READING, WORDS
from mcn_lib.normalizer.sections import in_its_section
from mcn_lib.posts.schema import Section
from mcn_lib.spark.batches import NewColumns, plain_values
from mcn_lib.tagging.results import Mention

_POSTS_PER_CALL = 500
_MENTION_FIELDS = [field.name for field in MENTION if field.name not in ("reviewed", "column")]
_of_a_mention, _of_a_candidate = (
    attrgetter(*_MENTION_FIELDS),
    attrgetter(*(field.name for field in CANDIDATE)),
)


class ModelAddress(NamedTuple):
    """All of a model that travels to the workers, each of which loads it once."""

    folder: UPath
    settings: NormalizerSettings
    model_id: str

    @classmethod
    def of(cls, normalizer: LoadedModel) -> "ModelAddress":
        return cls(normalizer.folder, normalizer.settings, normalizer.model_id)


def find_mentions(posts: DataFrame, normalizer: LoadedModel) -> DataFrame:
    live = posts.where("not deleted").select(*KEY, *WORDS, "sections")
    return with_readings(live, ModelAddress.of(normalizer)).selectExpr(*KEY, "inline(mentions)")


def with_readings(posts: DataFrame, model: ModelAddress) -> DataFrame:
    """Adds the columns of `READING`."""
    readings = NewColumns(READING, functools.partial(_readings, model))

    def encode_posts(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for start in range(0, len(batch), _POSTS_PER_CALL):
                yield readings.added_to(batch.slice(start, _POSTS_PER_CALL))

    return posts.mapInArrow(encode_posts, StructType([*posts.schema, *from_arrow_schema(READING)]))


def mention_rows(texts: Iterable[str], model: ModelAddress) -> list[list[dict[str, Any]]]:
    """Inside a task, each text's mentions as `MENTION` has them."""
    found = _worker_normalizer(model).annotate(texts)
    return plain_values(_mentions(found, [None] * len(found)))


@collector_paused()
def _readings(model: ModelAddress, posts: pa.RecordBatch) -> pa.RecordBatch:
    titles, texts, sections = (plain_values(posts.column(name)) for name in (*WORDS, "sections"))
    words = [(title or "", text) for title, text in zip(titles, texts, strict=True)]
    readings = _worker_normalizer(model).read_posts(words)
    columns = {name: list(map(attrgetter(name), readings)) for name in READING.names}
    return pa.RecordBatch.from_pydict(
        columns | {"mentions": _mentions(columns["mentions"], sections)}, READING
    )


def _mentions(by_post: list[list[Mention]], sections: list[list[Section] | None]) -> pa.Array:
    rows = []
    for mentions, own in zip(by_post, sections, strict=True):
        for mention in mentions:
            row = dict(zip(_MENTION_FIELDS, _of_a_mention(mention), strict=True))
            row.update(candidates=list(map(_of_a_candidate, mention.candidates)), reviewed=False)
            rows.append(in_its_section(row, own) if own else row)
    return pa.ListArray.from_arrays([0, *accumulate(map(len, by_post))], pa.array(rows, MENTION))


@functools.lru_cache(maxsize=1)
def _worker_normalizer(model: ModelAddress) -> LoadedModel:
    normalizer = LoadedModel(
        model.folder, NormalizerSettings(**model.settings.model_dump()), _task_hardware()
    )
    if normalizer.model_id != model.model_id:
        raise RuntimeError(f"The model in {model.folder} was replaced after it was loaded. Load it again.")
    return normalizer


def _task_hardware() -> Hardware:
    """Databricks' shared compute runs a UDF in a sandbox, which may be told nothing of its task."""
    if (task := TaskContext.get()) is None:
        return Hardware(threads=1)
    gpus = (task.resources() or {}).get("gpu")
    return Hardware(task.cpus() or 1, int(gpus.addresses[0]) if gpus else None)
