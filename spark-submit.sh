#!/usr/bin/env bash
# Runs a job through spark-submit, with the jars and Spark settings that its config asks for.
#
#   ./spark-submit.sh run --config conf/cluster.yaml --posts /shared/dumps --out /shared/out --set spark.master=yarn
#
# JOB is a name in jobs/, or a path. ARGS are those of the mcn command of that name.
# PYTHON names the interpreter, and SPARK_SUBMIT_FLAGS adds flags for spark-submit itself.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
name=${1:-}
job=$root/jobs/${name%.py}.py
[ -f "$job" ] || job=$name
if [ ! -f "$job" ]; then
  echo "Usage: $0 JOB [ARGS], where JOB is one of: $(cd "$root/jobs" && echo *.py | sed 's/\.py//g')" >&2
  exit 2
fi
shift

if [ -z "${PYTHON:-}" ]; then
  PYTHON=python3
  if [ -z "${VIRTUAL_ENV:-}" ] && [ -x "$root/.venv/bin/python" ]; then PYTHON=$root/.venv/bin/python; fi
fi
exec "$PYTHON" -m mcn_lib.cli.submit "$job" "$@"
