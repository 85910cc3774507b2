"""The Spark side of `annotate`."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType
from upath import UPath

from mcn_lib.encoders.phrase_encoder import Hardware
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.normalizer.loaded import LoadedModel
from mcn_lib.normalizer.schemas import CANDIDATE, KEY, MENTION, READING, WORDS
from mcn_lib.normalizer.sections import in_its_section
from mcn_lib.tagging.results import Mention

_POSTS_PER_CALL = 500
_MENTION_FIELDS = [field.name for field in MENTION if field.name not in ("reviewed", "column")]
_CANDIDATE_FIELDS = [field.name for field in CANDIDATE]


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

    def encode_posts(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for start in range(0, len(batch), _POSTS_PER_CALL):
                yield _with_readings(batch.slice(start, _POSTS_PER_CALL), _worker_normalizer(model))

    return posts.mapInArrow(encode_posts, StructType([*posts.schema, *from_arrow_schema(READING)]))


def mention_rows(texts: Iterable[str], model: ModelAddress) -> list[list[dict[str, Any]]]:
    """Inside a task, each text's mentions as `MENTION` has them."""
    return [list(map(_fields, mentions)) for mentions in _worker_normalizer(model).annotate(texts)]


def _with_readings(batch: pa.RecordBatch, normalizer: LoadedModel) -> pa.RecordBatch:
    titles, texts = (batch.column(name).to_pylist() for name in WORDS)
    readings = normalizer.read_posts([(title or "", text) for title, text in zip(titles, texts, strict=True)])
    added = pa.RecordBatch.from_pydict(
        {
            "english": [reading.english for reading in readings],
            "abstentions": [reading.abstentions for reading in readings],
            "mentions": [
                [in_its_section(_fields(mention), sections) for mention in reading.mentions]
                for reading, sections in zip(readings, batch.column("sections").to_pylist(), strict=True)
            ],
            "facts": [reading.facts for reading in readings],
        },
        READING,
    )
    return pa.RecordBatch.from_arrays(batch.columns + added.columns, batch.schema.names + READING.names)


def _fields(mention: Mention) -> dict[str, Any]:
    """`dataclasses.asdict` copies every value, and is several times slower."""
    fields = {name: getattr(mention, name) for name in _MENTION_FIELDS}
    fields["candidates"] = [
        {name: getattr(c, name) for name in _CANDIDATE_FIELDS} for c in mention.candidates
    ]
    return fields | {"reviewed": False, "column": None}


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
