"""The whole schedule as Parquet: one shard a rank, holding that rank's part of every batch, in order.

Shuffling happens once, here. Every launcher and reader therefore takes the same steps over the same
batches, all ranks end together, and resuming is skipping rows.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.files import storage
from mcn_lib.training.settings import TrainingSettings

SCHEMA = pa.schema({"token_ids": pa.list_(pa.int32()), "target_row": pa.int32()})

_STEPS_PER_ROW_GROUP = 64
_OPPOSITES_FILE = "opposites.json"


class Example(NamedTuple):
    phrase: str
    target_row: int


class Batch(NamedTuple):
    token_ids: np.ndarray
    target_rows: np.ndarray


def shard_path(folder: UPath, shard: int) -> UPath:
    return folder / f"shard-{shard:04d}.parquet"


def step_count(examples: int, settings: TrainingSettings) -> int:
    steps = max(settings.min_steps, math.ceil(settings.epochs * examples / settings.batch_size))
    return min(steps, settings.max_steps or steps)


def write_shards(
    folder: UPath,
    stages: Sequence[Sequence[Example]],
    encoder: SentenceEncoder,
    settings: TrainingSettings,
    seed: int,
) -> None:
    """Each stage holds a whole number of batches."""
    with ExitStack() as stack:
        streams = [stack.enter_context(shard_path(folder, rank).open("wb")) for rank in range(settings.ranks)]
        writers = [stack.enter_context(pq.ParquetWriter(stream, SCHEMA)) for stream in streams]
        for number, examples in enumerate(stages):
            token_ids, lengths = _padded(encoder, [example.phrase for example in examples])
            target_rows = np.array([example.target_row for example in examples], dtype=np.int32)
            remaining = _batches(lengths, settings.batch_size, np.random.default_rng([seed, number]))
            while group := list(islice(remaining, _STEPS_PER_ROW_GROUP)):
                for rank, writer in enumerate(writers):
                    rows = np.concatenate(group)[rank :: settings.ranks]
                    writer.write_table(
                        pa.table([storage.to_lists(token_ids[rows]), target_rows[rows]], SCHEMA)
                    )


def write_opposites(folder: UPath, opposites: Mapping[int, list[int]]) -> None:
    """For a target's row, the rows of the targets that state the contrary."""
    storage.write_json(folder / _OPPOSITES_FILE, list(opposites.items()))


def read_opposites(folder: UPath) -> dict[int, list[int]]:
    return dict(json.loads((folder / _OPPOSITES_FILE).read_bytes()))


def _padded(encoder: SentenceEncoder, phrases: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Petastorm takes no ragged arrays."""
    padded = np.full((len(phrases), encoder.max_tokens), encoder.tokenizer.pad_token_id, dtype=np.int32)
    for row, ids in enumerate(encoder.token_ids(phrases)):
        padded[row, : len(ids)] = ids
    return padded, (padded != encoder.tokenizer.pad_token_id).sum(axis=1)


def _batches(lengths: np.ndarray, size: int, generator: np.random.Generator) -> Iterator[np.ndarray]:
    """Batches of examples of about one length, in random order."""
    order = generator.permutation(len(lengths))
    by_length = order[np.argsort(lengths[order], kind="stable")]
    yield from generator.permutation(by_length.reshape(-1, size))
