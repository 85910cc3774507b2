"""The jars of the optional parts, each in the build that suits the Spark at hand."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mcn_lib.errors import require


class SparkBuild(NamedTuple):
    version: tuple[int, ...]
    scala: str

    @classmethod
    def installed(cls) -> "SparkBuild":
        """The one that pyspark and spark-submit start. A client of Spark Connect may have no jars."""
        home = os.environ.get("SPARK_HOME") or require("pyspark", "Spark").__path__[0]
        for core in Path(home, "jars").glob("spark-core_*.jar"):
            scala, _, version = core.stem.removeprefix("spark-core_").partition("-")
            return cls.of(version, scala)
        return cls.of(require("pyspark", "Spark").__version__)

    @classmethod
    def of(cls, version: str, scala: str | None = None) -> "SparkBuild":
        numbers = tuple(map(int, re.findall(r"\d+", version)[:3]))
        return cls(numbers, scala or ("2.12" if numbers < (4,) else "2.13"))


class Jar(NamedTuple):
    chosen_by: str
    module: str
    main_class: str
    family: str
    """How the coordinates of every build start."""
    ending: Callable[[SparkBuild], str]

    def coordinates_for(self, spark: SparkBuild) -> str:
        return self.family + self.ending(spark)

    @property
    def coordinates(self) -> str:
        return self.coordinates_for(SparkBuild.installed())


def _spark_nlp(spark: SparkBuild) -> str:
    if spark.version < (4,):
        return f"_{spark.scala}:5.5.3"
    return f"{'-spark400' if spark.version == (4, 0, 0) else ''}_{spark.scala}:7.0.0"


def _graphframes(spark: SparkBuild) -> str:
    return f"{spark.version[0]}_{spark.scala}:0.11.0"


def _delta(spark: SparkBuild) -> str:
    if spark.version < (4,):
        return f"_{spark.scala}:3.3.2"
    return f"_{spark.version[0]}.{spark.version[1]}_{spark.scala}:4.4.1"


SPARK_NLP = Jar(
    "chunker.method=spark-nlp",
    "sparknlp",
    "com.johnsnowlabs.nlp.DocumentAssembler",
    "com.johnsnowlabs.nlp:spark-nlp",
    _spark_nlp,
)
GRAPHFRAMES = Jar(
    "A targets.method that reads the graph",
    "graphframes",
    "org.graphframes.GraphFrame",
    "io.graphframes:graphframes-spark",
    _graphframes,
)
# Delta Lake needs no Python package of its own.
DELTA = Jar("scoring.format=delta", "pyspark", "io.delta.tables.DeltaTable", "io.delta:delta-spark", _delta)

# Spark NLP's neural runtimes: large downloads that tagging and chunking never load.
UNUSED_JARS = (
    *(
        f"com.johnsnowlabs.nlp:{runtime}-cpu_{scala}"
        for runtime in ("tensorflow", "jsl-llamacpp", "jsl-openvino")
        for scala in ("2.12", "2.13")
    ),
    "com.microsoft.onnxruntime:onnxruntime",
)
