import pytest

from mcn_lib.config import load_config
from mcn_lib.spark.jars import DELTA, GRAPHFRAMES, SPARK_NLP
from mcn_lib.spark.session import spark_conf


@pytest.mark.parametrize(
    ("core", "builds"),
    [
        ("2.12-3.5.7", "spark-nlp_2.12:5.5.3 graphframes-spark3_2.12:0.11.0 delta-spark_2.12:3.3.2"),
        (
            "2.13-4.0.0",
            "spark-nlp-spark400_2.13:7.0.0 graphframes-spark4_2.13:0.11.0 delta-spark_4.0_2.13:4.4.1",
        ),
        (
            "2.13-4.1.1-amzn-0",
            "spark-nlp_2.13:7.0.0 graphframes-spark4_2.13:0.11.0 delta-spark_4.1_2.13:4.4.1",
        ),
    ],
)
def test_the_jars_suit_the_spark_that_will_start(tmp_path, monkeypatch, core, builds):
    (tmp_path / "jars").mkdir()
    (tmp_path / f"jars/spark-core_{core}.jar").touch()
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    packages = spark_conf(load_config().spark, [SPARK_NLP, GRAPHFRAMES, DELTA])["spark.jars.packages"]
    assert [coordinates.partition(":")[2] for coordinates in packages.split(",")] == builds.split()


def test_another_build_in_the_config_replaces_the_default():
    settings = load_config({"spark": {"packages": ["io.delta:delta-spark_2.13:4.0.1"]}}).spark
    assert spark_conf(settings, [DELTA])["spark.jars.packages"] == "io.delta:delta-spark_2.13:4.0.1"
