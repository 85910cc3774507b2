import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest

from mcn_lib import InputError
from mcn_lib.files import storage
from mcn_lib.scoring.manifest import Manifest
from mcn_lib.scoring.output import open_output
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.settings import ScoringSettings

KILLED_WHILE_PUBLISHING = """
import os, signal, sys
from mcn_lib.cli import main

def kill(event, arguments):
    if event == "os.rename" and "/mentions/part-" in str(arguments[1]):
        os.killpg(0, signal.SIGKILL)

sys.addaudithook(kill)
main()
"""


def expire_locks(out):
    for path in out.glob("_record/locks/*.json"):
        claim = json.loads(path.read_text()) | {"expires": "2020-01-01T00:00:00Z"}
        path.write_text(json.dumps(claim))


def by_post(rows):
    posts = {}
    for row in rows:
        posts.setdefault((row["site"], row["post_id"]), []).append(row)
    return posts


def test_at_every_step_each_post_is_as_before_or_as_after(nights, tables):
    assert len(nights.images) > 15
    for name in ("mentions", "posts"):
        before, after = (by_post(tables(out)[name]) for out in (nights.first, nights.second))
        for step, image in nights.images:
            found = by_post(tables(image, [name])[name])
            for post in {*before, *after, *found}:
                assert found.get(post) in (before.get(post), after.get(post)), step


@pytest.mark.parametrize(
    "step",
    [
        "os.link _record/manifests",
        "os.rename posts/part-000003",
        "os.rename mentions/._published|os.rename mentions/_published",
        "shutil.rmtree _record/files/00000001",
    ],
    ids=["before the commit", "after the commit", "while publishing", "while sweeping"],
)
def test_a_rerun_after_a_kill_gives_the_unbroken_tables(nights, score, tables, all_stored, tmp_path, step):
    image = next(image for name, image in nights.images if re.match(step, name))
    out = shutil.copytree(image, tmp_path / "out")
    with pytest.raises(InputError, match="Another run holds the lock"):
        score(nights.dumps[1], out)
    expire_locks(out)
    score(nights.dumps[1], out)
    assert tables(out) == tables(nights.second)
    assert "Timbuktu" not in all_stored(out)
    record = Record(storage.locate(out))
    assert len(list(out.glob("_record/files/**/*.parquet"))) == len(record.latest().files())


def test_a_rerun_after_sigkill_need_not_wait(nights, indexed_model, config, score, tables, tmp_path):
    out = shutil.copytree(nights.first, tmp_path / "out")
    spark = {
        "master": "local[1]",
        "conf": {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "1",
            "spark.local.dir": str(tmp_path / "spark"),
        },
    }
    (tmp_path / "config.yaml").write_text(json.dumps(config | {"spark": spark}))
    options = {
        "model": indexed_model,
        "posts": nights.dumps[1],
        "out": out,
        "config": tmp_path / "config.yaml",
    }
    command = [
        sys.executable,
        "-c",
        KILLED_WHILE_PUBLISHING,
        "score",
        *(f"--{k}={v}" for k, v in options.items()),
    ]
    killed = subprocess.run(command, capture_output=True, text=True, start_new_session=True, check=False)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert os.listdir(out / "_record/locks")
    assert tables(out) not in (tables(nights.first), tables(nights.second))
    score(nights.dumps[1], out)
    assert tables(out) == tables(nights.second)


def test_a_run_that_has_lost_its_lock_does_not_commit(spark, out):
    def lose_the_lock(draft):
        shutil.rmtree(out / "_record/locks")
        return Manifest()

    with (
        pytest.raises(InputError, match="lost its lock"),
        open_output(spark, storage.locate(out), ScoringSettings()) as output,
    ):
        output.advance(lose_the_lock)
    assert Record(storage.locate(out)).latest().version == 2
    assert len(pd.read_parquet(out / "posts")) == 8


def test_a_damaged_record_is_named_and_nothing_is_changed(nights, out, score, stamps):
    next(out.glob("_record/files/*/parts/*/*.parquet")).write_bytes(b"PAR1")
    before = stamps(out)
    with pytest.raises(InputError, match=r"\.parquet is missing or cut short"):
        score(nights.dumps[1], out)
    assert stamps(out) == before
