from datetime import UTC, datetime

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.spark.batches import plain_rows

INNER = pa.struct({"flag": pa.bool_(), "score": pa.float64(), "numbers": pa.list_(pa.int64())})
SCHEMA = pa.schema(
    {
        "text": pa.string(),
        "inner": pa.list_(INNER),
        "pairs": pa.map_(pa.string(), pa.int32()),
        "raw": pa.binary(),
    }
)


def records(**fields):
    return st.fixed_dictionaries({name: st.none() | values for name, values in fields.items()})


def lists(values):
    return st.lists(st.none() | values, max_size=3)


ROWS = records(
    text=st.text(),
    inner=lists(
        records(
            flag=st.booleans(),
            score=st.floats(allow_nan=False),
            numbers=lists(st.integers(-(2**63), 2**63 - 1)),
        )
    ),
    pairs=st.dictionaries(st.text(), st.none() | st.integers(-9, 9), max_size=3),
    raw=st.binary(),
)


@given(st.lists(ROWS, max_size=8), st.integers(0, 3), st.integers(0, 8))
def test_any_slice_of_a_batch_gives_the_rows_that_arrow_does(rows, start, length):
    batch = pa.RecordBatch.from_pylist(rows, SCHEMA).slice(min(start, len(rows)), length)
    # By their text, since True equals 1 and 1 equals 1.0.
    assert repr(plain_rows(batch)) == repr(batch.to_pylist())


def test_times_are_numbers():
    times = pa.array([datetime(1970, 1, 1, 0, 0, 2, 1, UTC), None], pa.timestamp("us", "Asia/Kolkata"))
    assert plain_rows(pa.record_batch([times], ["date"])) == [{"date": 2_000_001}, {"date": None}]
