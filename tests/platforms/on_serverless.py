"""Scores and reports on Spark Connect, refusing what Databricks' serverless compute does. Run by test_serverless.py."""

import sys

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql.connect.conf import RuntimeConf
from pyspark.sql.connect.dataframe import DataFrame

import mcn_lib
from mcn_lib import Results


def refuse(owner, *names):
    def refusal(*_, **__):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] It is not supported on serverless compute.")

    for name in names:
        setattr(owner, name, refusal)


if __name__ == "__main__":
    model, posts = sys.argv[1:]
    conf = {
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.codegen.wholeStage": "false",
        "spark.ui.enabled": "false",
    }
    spark = SparkSession.builder.remote("local[1]").config(map=conf).getOrCreate()
    assert spark.conf.get("spark.sql.ansi.enabled") == "true"
    refuse(RuntimeConf, "set")
    refuse(DataFrame, "cache", "checkpoint", "createGlobalTempView", "createOrReplaceGlobalTempView")
    refuse(DataFrame, "persist", "unpersist")
    mcn_lib.score(spark, model, posts, "scores")
    results = Results.load(spark, "scores")
    results.write_digest("digest.html")
    mcn_lib.export(results.cases(), "cases.xlsx")
    results.write_report("report.html")
    mcn_lib.export(results.counts(by=["drug"]), "counts.xlsx")
    results.close()
    spark.stop()
