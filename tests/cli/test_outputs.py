import errno
import os

import pytest

from mcn_lib import InputError
from mcn_lib.cli import exit_on_input_error
from mcn_lib.files import storage
from mcn_lib.posts.placing import check_apart

FROM_JAVA = (
    "Job aborted.\n\tat org.apache.spark.Task\nCaused by: java.io.IOException: No space left on device"
)


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "No space left on device. Make room"),
        (RuntimeError(FROM_JAVA), "No space left on device. Make room"),
        (OSError(errno.EROFS, "", "/mnt/out/.draft"), "Cannot use /mnt/out: Read-only file system."),
        (OSError(errno.EACCES, "", "/mnt/out/model"), "Cannot use /mnt/out/model: Permission denied."),
    ],
)
def test_a_full_or_read_only_disk_gives_one_line(error, line, capsys):
    with pytest.raises(SystemExit, match="2"), exit_on_input_error():
        raise RuntimeError("a library's own words") from error
    [printed] = capsys.readouterr().err.splitlines()
    assert line in printed


def test_any_other_error_keeps_its_traceback():
    with pytest.raises(OSError, match="Input/output"), exit_on_input_error():
        raise OSError(errno.EIO, os.strerror(errno.EIO))


@pytest.mark.parametrize(
    ("posts", "out"),
    [
        ("d/*", "d/out"),
        ("d/*", "d"),
        ("d/**/*.json", "d/a/out"),
        ("d/{a,b}", "d/b/out"),
        ("*/*/*/*.parquet", "d/o"),
    ],
)
def test_an_output_inside_a_glob_of_posts_is_refused(cli, tmp_path, posts, out):
    ended = cli("run", "--posts", tmp_path / posts, "--out", tmp_path / out, status=2)
    [line] = ended.stderr.splitlines()
    assert "inside the glob of posts" in line
    with pytest.raises(InputError, match="inside the glob"):
        check_apart(storage.locate(tmp_path / posts), storage.locate(tmp_path / out))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("posts", "out"),
    [("d/*.jsonl", "d/out"), ("d/*.jsonl", "d"), ("d/{a,b}", "d/out"), ("d/dumps/**/*", "d")],
)
def test_an_output_beside_a_glob_is_allowed(tmp_path, posts, out):
    check_apart(tmp_path / posts, storage.locate(tmp_path / out))
