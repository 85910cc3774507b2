import pytest

from mcn_lib import InputError
from mcn_lib.files import storage


@pytest.mark.parametrize(
    ("location", "for_spark"),
    [
        ("/data/a b", "file:///data/a b"),
        ("file:///data/a", "file:///data/a"),
        ("dbfs:/Volumes/main/raw/a", "/Volumes/main/raw/a"),
        ("dbfs:/mnt/a", "file:///dbfs/mnt/a"),
        ("memory://bucket/a", "memory://bucket/a"),
    ],
)
def test_spark_is_sent_where_python_looks(location, for_spark):
    assert storage.spark_uri(storage.locate(location)) == for_spark


def test_a_uri_that_fsspec_would_expand_is_not_written():
    with pytest.raises(InputError, match="must not hold"):
        storage.make_folder(storage.locate("memory://runs/night [1]"))


def test_output_that_never_reached_the_driver_is_noticed(tmp_path):
    (tmp_path / "_SUCCESS").write_text("")
    with pytest.raises(InputError, match="shared storage"):
        storage.written_parquet(storage.locate(tmp_path))
