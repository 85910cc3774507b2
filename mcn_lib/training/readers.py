"""Reading a shard back as batches, with pyarrow or Petastorm."""

import tempfile
import warnings
from collections.abc import Iterator

import numpy as np
import pyarrow.parquet as pq
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.training.shards import Batch


def read_shard(path: UPath, reader: str, rows_per_step: int, steps: int) -> Iterator[Batch]:
    rows_read = 0
    for group in _petastorm_groups(path) if reader == "petastorm" else _pyarrow_groups(path):
        for start in range(0, len(group.target_rows), rows_per_step):
            yield Batch(*(column[start : start + rows_per_step] for column in group))
        rows_read += len(group.target_rows)
    # Some releases of Petastorm now and then return no rows, and no error.
    if rows_read != rows_per_step * steps:
        raise RuntimeError(
            f"{reader} read {rows_read} rows of {path}, where {rows_per_step * steps} were written"
        )


def _pyarrow_groups(path: UPath) -> Iterator[Batch]:
    with path.open("rb") as stream:
        shard = pq.ParquetFile(stream)
        for number in range(shard.num_row_groups):
            group = shard.read_row_group(number)
            yield Batch(storage.to_matrix(group["token_ids"]), group["target_row"].to_numpy())


def _petastorm_groups(path: UPath) -> Iterator[Batch]:
    from petastorm import make_batch_reader

    # It warns, for each row group, of the old pyarrow interface that it calls.
    warnings.filterwarnings("ignore", category=FutureWarning, module="petastorm")
    # Petastorm opens no object store with this pyarrow, and cuts a path at a "#" or "?".
    with tempfile.TemporaryDirectory() as folder:
        path.fs.get_file(path.path, f"{folder}/shard.parquet")
        # It keeps row order only with one worker.
        with make_batch_reader(f"file://{folder}", shuffle_row_groups=False, workers_count=1) as groups:
            for group in groups:
                yield Batch(np.asarray(group.token_ids), np.asarray(group.target_row))
