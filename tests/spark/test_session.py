import sys

import pytest

from mcn_lib.spark.jars import DELTA, GRAPHFRAMES
from mcn_lib.spark.session import one_machine_conf


@pytest.mark.parametrize("variable", ["PYSPARK_PYTHON", "SPARK_HOME"])
def test_workers_keep_sparks_own_pyspark_under_another_python_or_spark(monkeypatch, variable):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.delenv("SPARK_HOME", raising=False)
    assert "spark.python.daemon.module" in one_machine_conf([])
    monkeypatch.setenv(variable, "/opt/other")
    assert "spark.python.daemon.module" not in one_machine_conf([])


def test_java_keeps_its_optimizing_compiler_where_a_jar_does_the_work():
    assert "TieredStopAtLevel" in str(one_machine_conf([DELTA]))
    assert "TieredStopAtLevel" not in str(one_machine_conf([DELTA, GRAPHFRAMES]))
