import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from mcn_lib.config import load_config
from mcn_lib.preflight import needed_jars
from mcn_lib.spark.jars import SparkBuild
from mcn_lib.spark.session import spark_conf

# Spark 4 has the server among its own jars.
CONNECT = ["org.apache.spark:spark-connect_2.12:3.5.7"] if SparkBuild.installed().version < (4,) else []
SERVER = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]


def test_scoring_and_reporting_run_on_spark_connect_and_into_delta_with_no_network(
    own_network, nights, indexed_model, config, tables, all_stored, tmp_path
):
    if not own_network:
        pytest.skip(
            "A Connect server listens on every interface, and this system gives it no network of its own"
        )
    config = config | {"scoring": config["scoring"] | {"format": "delta"}, "spark": {"packages": CONNECT}}
    with_delta = load_config(config)
    conf = spark_conf(with_delta.spark, needed_jars(with_delta, "score")) | {
        "spark.master": "local[1]",
        "spark.ui.enabled": "false",
        "spark.local.dir": str(tmp_path / "spark"),
        "spark.sql.session.timeZone": "Asia/Kolkata",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.codegen.wholeStage": "false",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    submit = [
        str(Path(sys.executable).with_name("spark-submit")),
        *(f"--conf={k}={v}" for k, v in conf.items()),
    ]
    (tmp_path / "nothing.py").touch()
    jars_fetched = subprocess.run(
        [*submit, tmp_path / "nothing.py"], capture_output=True, text=True, check=False
    )
    assert jars_fetched.returncode == 0, jars_fetched.stderr[-6000:]
    # With its tables removed, the first night's record gives them again as Delta.
    out = shutil.copytree(nights.first, tmp_path / "out")
    for name in ("mentions", "posts"):
        shutil.rmtree(out / name)

    arguments = json.dumps([[*submit, *SERVER], indexed_model, nights.dumps[1], config], default=str)
    command = [*own_network, sys.executable, Path(__file__).with_name("on_connect.py"), arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.returncode == 0, done.stderr[-6000:]
    assert json.loads((tmp_path / "counts.json").read_text()) == nights.counts[1]
    assert tables(tmp_path / "from_delta", ["rejected"]) == tables(nights.second, ["rejected"])
    assert "nausea" in (tmp_path / "report.html").read_text().lower()
    assert json.loads((tmp_path / "digest.json").read_text())["summary"].startswith("Runs 1 to 2")
    notes = json.loads((tmp_path / "notes.json").read_text())
    assert len(set(notes)) == len(notes) > 0
    assert json.loads((tmp_path / "transformed.json").read_text()) == [["1", "rash"]]
    assert tables(tmp_path / "from_delta", ["mentions"]) == tables(nights.second, ["mentions"])
    assert posts_as_json(tmp_path / "from_delta") == posts_as_json(nights.second)
    assert [words for words in ("Timbuktu", "nausea all day") if words in all_stored(out)] == []


def posts_as_json(out):
    """Spark's own files give times no zone."""
    return sorted(pd.read_parquet(out / "posts").to_json(orient="records", lines=True).splitlines())
