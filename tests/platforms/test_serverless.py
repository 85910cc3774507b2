import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from mcn_lib.spark.jars import SparkBuild


@pytest.mark.slow
@pytest.mark.skipif(SparkBuild.installed().version < (4,), reason="scripts/test-spark4.sh runs it")
def test_scoring_and_reporting_run_on_spark_connect_in_ansi_mode(own_network, indexed_model, tmp_path):
    if not own_network:
        pytest.skip(
            "A Connect server listens on every interface, and this system gives it no network of its own"
        )
    posts = [
        {"drug": "Zoloft", "date": f"2024-0{n}-01", "text": f"Week {n}. It gave me vertigo."}
        for n in (1, 2, 3)
    ]
    posts += [{"drug": "Advil", "text": "It gave me a rash."}, {"date": "2024-01-01", "text": "Thanks all"}]
    (tmp_path / "posts.json").write_text(json.dumps(posts))
    command = [sys.executable, Path(__file__).with_name("on_serverless.py"), indexed_model, "posts.json"]
    done = subprocess.run([*own_network, *command], capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.returncode == 0, done.stderr[-6000:]
    counts = pd.read_excel(tmp_path / "counts.xlsx")
    assert dict(zip(counts.drug, counts.posts, strict=True)) == {"Sertraline": 3, "Ibuprofen": 1}
    assert len(pd.read_excel(tmp_path / "cases.xlsx")) == 4
    assert "Vertigo (3 cases)" in (tmp_path / "digest.html").read_text()
    assert "It gave me " in (tmp_path / "report.html").read_text()
