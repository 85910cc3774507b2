import json
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcn_lib import InputError
from mcn_lib.files import storage
from mcn_lib.scoring.lock import Lock


@pytest.fixture(params=["disk", "object store"])
def folder(request, tmp_path):
    return storage.locate(tmp_path if request.param == "disk" else f"memory://{uuid.uuid4().hex}/locks")


def test_a_lock_is_held_until_it_is_released(folder):
    with Lock(folder, 10).held() as lock:
        with pytest.raises(InputError, match="Another run holds the lock"), Lock(folder, 10).held():
            pass
        lock.check()
    assert storage.names(folder) == []


def test_an_expired_lock_is_taken_and_its_holder_told(folder):
    with Lock(folder, 10).held() as stalled:
        [claim] = folder.iterdir()
        claim.write_text(json.dumps(json.loads(claim.read_text()) | {"expires": "2020-01-01T00:00:00Z"}))
        with Lock(folder, 10).held() as lock:
            lock.check()
        with pytest.raises(InputError, match="lost its lock"):
            stalled.check()


def test_a_held_lock_is_renewed(tmp_path):
    with Lock(storage.locate(tmp_path), 0.001).held() as lock:
        first, give_up = lock._path.read_text(), time.monotonic() + 300
        while lock._path.read_text() == first:
            assert time.monotonic() < give_up
            time.sleep(0.01)


def test_a_lock_is_not_lost_while_it_is_renewed_by_removing_it_first(tmp_path, monkeypatch):
    removed, write_json = threading.Event(), storage.write_json

    def as_hdfs_does(path, value):
        if path.exists():
            path.unlink()
            removed.set()
            time.sleep(0.2)
        write_json(path, value)

    monkeypatch.setattr(storage, "write_json", as_hdfs_does)
    with Lock(storage.locate(tmp_path), 0.001).held() as lock:
        assert removed.wait(300)
        lock.check()


def test_runs_that_start_together_never_share_the_lock(tmp_path):
    start, finish = threading.Barrier(4, timeout=300), threading.Barrier(4, timeout=300)

    def run(_):
        start.wait()
        try:
            with Lock(storage.locate(tmp_path), 10).held():
                finish.wait()
            return True
        except InputError:
            finish.wait()
            return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(run, range(4))) == 1


def test_a_second_run_exits_2_before_spark_starts(mcn, indexed_model, demo_posts, tmp_path):
    with Lock(storage.locate(tmp_path / "_record/locks"), 10).held():
        done = mcn(
            "score", "--model", indexed_model, "--posts", demo_posts, "--out", tmp_path, hidden=["pyspark"]
        )
    assert done.returncode == 2
    assert "Another run holds the lock" in done.stderr
