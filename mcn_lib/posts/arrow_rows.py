"""Rows of Parquet files and of Arrow batches."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, repeat
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mcn_lib.files.source import Source
from mcn_lib.files.unpacking import explained
from mcn_lib.posts.columns import find_layout
from mcn_lib.posts.records import Item, Record, Unreadable
from mcn_lib.posts.settings import PostsSettings

_INVALID = object()


def batch_records(
    batch: pa.RecordBatch,
    names: tuple[str, ...],
    columns: Sequence[int],
    positions: Iterable[int | None] = repeat(None),
) -> Iterator[Item]:
    """The batch has only these `columns` of the table's."""
    read = dict(zip(columns, map(_values, batch.columns), strict=True))
    rows = zip(*(read.get(index) or repeat(None, batch.num_rows) for index in range(len(names))), strict=True)
    for values, position in zip(rows, positions, strict=False):
        if any(value is _INVALID for value in values):
            yield Unreadable(position, "a value is out of range, or is not UTF-8")
        else:
            yield Record(position, names, values)


def read_parquet(source: Source, settings: PostsSettings, span: tuple[int, int] | None) -> Iterator[Item]:
    """`span` takes the row groups that start within those bytes."""
    assert source.path is not None
    with explained(source), source.path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us")
            names = tuple(file.schema_arrow.names)
            used = {names[index] for index in find_layout(names, settings).used()}
            columns = [index for index, name in enumerate(names) if name in used]
            wanted = list(dict.fromkeys(names[index] for index in columns))
            rows_before = 0
            for index in range(file.num_row_groups):
                group = file.metadata.row_group(index)
                if group.num_rows and (span is None or span[0] <= group.column(0).data_page_offset < span[1]):
                    positions = count(rows_before + 1)
                    for batch in file.iter_batches(1024, [index], wanted, use_threads=False):
                        yield from batch_records(batch, names, columns, positions)
                rows_before += group.num_rows
        except pa.ArrowException:
            raise source.error("is damaged, cut short, or no Parquet file.") from None


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_timestamp(column.type):
        # Arrow stores UTC. Dropping the zone first keeps the session's or the machine's out of it.
        column = column.cast(pa.timestamp(column.type.unit)).cast(pa.timestamp("us"), safe=False)
    try:
        values = column.to_pylist()
    except (ValueError, OverflowError):
        values = [_value(scalar) for scalar in column]
    if pa.types.is_map(column.type):
        return [dict(value) if isinstance(value, list) else value for value in values]
    return values


def _value(scalar: pa.Scalar) -> Any:
    try:
        return scalar.as_py()
    except (ValueError, OverflowError):
        return _INVALID
