"""The Arrow batches of a Python task."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import pyarrow as pa


class NewColumns(NamedTuple):
    """What a task adds to each batch. A step of its own would start a second Python worker for each core."""

    schema: pa.Schema
    of: Callable[[pa.RecordBatch], pa.RecordBatch]

    def added_to(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = batch.columns + self.of(batch).columns
        return pa.RecordBatch.from_arrays(columns, batch.schema.names + self.schema.names)


def plain_rows(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    return _dicts(batch.schema.names, batch.columns)


def plain_values(array: pa.Array) -> list[Any]:
    """As `to_pylist`, but with times as numbers. That makes an object of each value first, and is much slower."""
    kind = array.type
    values: list[Any]
    if pa.types.is_string(kind):
        return array.to_numpy(zero_copy_only=False).tolist()
    if pa.types.is_struct(kind):
        values = _dicts([field.name for field in kind], array.flatten())
    elif pa.types.is_list(kind) or pa.types.is_map(kind):
        values = _lists(array)
    elif pa.types.is_timestamp(kind):
        return plain_values(array.cast(pa.int64()))
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        values = array.fill_null(pa.scalar(0).cast(kind)).to_numpy(zero_copy_only=False).tolist()
    else:
        return array.to_pylist()
    if not array.null_count:
        return values
    present = array.is_valid().to_numpy(zero_copy_only=False).tolist()
    return [value if is_present else None for value, is_present in zip(values, present, strict=True)]


def _dicts(names: list[str], columns: list[pa.Array]) -> list[dict[str, Any]]:
    return [dict(zip(names, row, strict=True)) for row in zip(*map(plain_values, columns), strict=True)]


def _lists(array: pa.ListArray) -> list[list[Any]]:
    if not len(array):  # Spark sends it with no offsets
        return []
    offsets = array.offsets.to_numpy()
    inner = array.values[offsets[0] : offsets[-1]]
    is_map = pa.types.is_map(array.type)
    items = list(zip(*map(plain_values, inner.flatten()), strict=True)) if is_map else plain_values(inner)
    return [items[start:end] for start, end in pairwise((offsets - offsets[0]).tolist())]
