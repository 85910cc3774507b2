"""The Spark session of a command."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from mcn_lib.config import Config
from mcn_lib.preflight import needed_jars
from mcn_lib.spark.session import own_session

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def command_session(config: Config, command: str) -> AbstractContextManager["SparkSession"]:
    return own_session(config.spark, needed_jars(config, command), command)
