"""The public tables of a scores folder."""

from pyspark.sql import SparkSession

from mcn_lib import logs
from mcn_lib.config import ConfigSource, load_config
from mcn_lib.files import storage
from mcn_lib.reporting.results import Tables
from mcn_lib.reporting.settings import ReportingConfig
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.concepts import read_output


class Results(Tables):
    """Counts of what posts mention, and with which drugs. They show co-occurrence in forum text, not cause.

    Make one with `Results.load`, and another after the next scoring run. Every table is a Spark DataFrame.
    """

    @classmethod
    def load(cls, spark: SparkSession, scores: storage.Location, config: ConfigSource = None) -> "Results":
        logs.show_progress()
        out, settings = storage.locate(scores), load_config(config).part(ReportingConfig)
        return cls(Study(spark, out, settings, read_output(out)))
