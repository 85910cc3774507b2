import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mcn_lib import Normalizer

ROOT = Path(__file__).parent.parent.parent


def submit(*arguments, prefix=(), **environment):
    command = [*prefix, ROOT / "spark-submit.sh", *arguments]
    environment = os.environ | {"PYTHON": sys.executable} | environment
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment, check=False
    )


@pytest.mark.usefixtures("spark")  # it downloads the jars
def test_the_cluster_config_runs_every_part(demo_posts, terminology_file, encoder, own_network, tmp_path):
    pytest.importorskip("horovod.torch", reason="Horovod is not built: run scripts/install-horovod.sh")
    encoder.save(tmp_path / "encoder")
    settings = [
        f"encoder.name={tmp_path}/encoder",
        f"chunker.tagger={ROOT}/tests/data/tagged.conllu",
        "mining.min_phrase_posts=2",
        "targets.walk_length=4",
        "training.background_steps=0",
        "training.max_steps=4",
        "training.batch_size=8",
        "spark.master=local[2]",
        "spark.conf.spark.sql.shuffle.partitions=2",
    ]
    done = submit(
        *("run", "--config", ROOT / "conf/cluster.yaml", "--posts", demo_posts, "--out", tmp_path),
        *("--terminology", terminology_file, *(f"--set={setting}" for setting in settings)),
        prefix=own_network,
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    counts = json.loads((tmp_path / "training/fit/_stage.json").read_text())["counts"]
    assert counts == {"steps": 4, "ranks_with_equal_weights": 2}
    assert Normalizer.load(tmp_path / "model").normalize(["sleeplessness"])[0][0].name == "Insomnia"


@pytest.mark.slow
def test_bad_input_exits_2(tmp_path):
    assert submit("dance").returncode == 2
    elsewhere = {"PYSPARK_PYTHON": "./environment/bin/python"}  # which the driver must not take for its own
    done = submit("jobs/mine.py", "--posts", tmp_path / "absent.jsonl", "--out", tmp_path, **elsewhere)
    assert done.returncode == 2
    assert "absent.jsonl" in done.stdout + done.stderr
