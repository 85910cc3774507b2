import numpy as np
import pytest

from mcn_lib.files import storage
from mcn_lib.training.readers import read_shard
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.training.shards import Example, shard_path, write_shards

SETTINGS = TrainingSettings(batch_size=4, ranks=2)
STAGES = [[Example("ache " * (1 + row % 5), row) for row in range(400)], [Example("rash", 1000)] * 12]
STEPS = 100 + 3


@pytest.fixture(scope="module")
def shards(encoder, tmp_path_factory):
    folder = storage.locate(tmp_path_factory.mktemp("shards #1"))
    write_shards(folder, STAGES, encoder, SETTINGS, seed=0)
    return [shard_path(folder, rank) for rank in range(2)]


def test_ranks_share_each_batch_and_stages_come_in_order(shards):
    ranks = [list(read_shard(path, "pyarrow", 2, STEPS)) for path in shards]
    batches = np.hstack([[batch.target_rows for batch in rank] for rank in ranks])
    assert batches.shape == (STEPS, 4)
    assert sorted(batches[:100].ravel()) == list(range(400))
    assert set(batches[100:].ravel()) == {1000}
    assert sum(len(set(batch % 5)) > 1 for batch in batches) <= 4, "batches should be of one length"


def test_petastorm_reads_what_pyarrow_reads(shards):
    both = (read_shard(shards[1], reader, 2, STEPS) for reader in ("pyarrow", "petastorm"))
    for ours, theirs in zip(*both, strict=True):
        assert np.array_equal(ours.token_ids, theirs.token_ids)
        assert np.array_equal(ours.target_rows, theirs.target_rows)


def test_missing_rows_are_an_error(shards):
    with pytest.raises(RuntimeError, match=r"read 206 rows .* where 208 were written"):
        list(read_shard(shards[0], "petastorm", 2, STEPS + 1))
