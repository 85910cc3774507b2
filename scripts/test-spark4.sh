#!/usr/bin/env bash
# Runs a short pass of the tests on Spark 4: the default pipeline, scoring and reporting, classic and Connect.
# It lays Spark 4 over the environment of $PYTHON (default: .venv, from install-dev.sh). Arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

base=${PYTHON:-.venv/bin/python}
version=${SPARK_VERSION:-4.0.5}
overlay=${XDG_CACHE_HOME:-$HOME/.cache}/mcn/spark-$version
python=$overlay/bin/python
packages='import sysconfig; print(sysconfig.get_path("purelib"))'

[ -x "$python" ] || "$base" -m venv "$overlay"
"$base" -c "$packages" >"$("$python" -c "$packages")/base.pth"
"$python" -m pip install --quiet "pyspark[connect]==$version"

unset SPARK_HOME
exec "$python" -m pytest tests/notebooks tests/platforms/test_serverless.py tests/scoring/test_connect.py "$@"
