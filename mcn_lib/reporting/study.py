"""An output of `mcn score`, read at one version, and the frames that all its tables start from."""

from functools import cached_property

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.reporting.drugs import DrugNames
from mcn_lib.reporting.hierarchy import organ_class, rolls_up_to, watch_list
from mcn_lib.reporting.linked import linked_posts
from mcn_lib.reporting.settings import ReportingConfig
from mcn_lib.scoring.concepts import read_output
from mcn_lib.scoring.manifest import Files
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.schemas import REJECTED, STORED_POSTS
from mcn_lib.spark.frames import read_files

_POSTS_PER_TASK = 10_000


class Study:
    """It reads the record, which holds each post with its mentions, and is Parquet whatever the tables are."""

    def __init__(self, spark: SparkSession, out: UPath, config: ReportingConfig) -> None:
        self.spark, self.out, self.config, self.settings = spark, out, config, config.report
        self.manifest, self.terminology = read_output(out)
        self.watch_list = watch_list(self.manifest, self.terminology, self.settings)
        self.watched = self.terminology.descendants(self.watch_list)
        self.has_organ_classes = any(concept.primary_soc for concept in self.terminology.concepts)
        # Spark does not fit a cached frame's partitions to its size, and 200 of them slow a small output.
        self.partitions = self.manifest.posts // _POSTS_PER_TASK + 1
        self.stored = self._read([part.files for part in self.manifest.parts.values()], STORED_POSTS)
        self.rejected = self._read(list(self.manifest.rejected.values()), REJECTED)

    @cached_property
    def posts(self) -> DataFrame:
        return linked_posts(self.stored, self.settings, self.partitions).persist()

    def release(self) -> None:
        for name in ("posts", "_counted_for", "concepts"):
            if name in self.__dict__:
                self.__dict__.pop(name).unpersist()

    def hits(self) -> DataFrame:
        """A row for each link, and with `rolled_up`, one more for its concept and for each above that."""
        links = self.posts.selectExpr("*", "inline(links)").drop("links", "names")
        mentioned = links.withColumnRenamed("concept_id", "mentioned")
        return mentioned.join(F.broadcast(self._counted_for), "mentioned")

    @cached_property
    def concepts(self) -> DataFrame:
        nodes = self.terminology.nodes
        ids = sorted({id_ for ids in self._above.values() for id_ in ids})
        rows = [
            (id_, nodes[id_].name, organ_class(self.terminology, id_), id_ in self.watched) for id_ in ids
        ]
        columns = "concept_id string, name string, organ_class string, watched boolean"
        return self.spark.createDataFrame(rows, columns).coalesce(1).persist()

    def is_shown(self) -> Column:
        return (F.col("posts") >= self.settings.min_posts) | F.col("watched")

    def drugs(self, names: list[str], setting: str) -> list[str]:
        """The drugs that a user's names stand for, each of which must have posts."""
        if not names:
            return []
        namer = DrugNames(self.settings.drug_names)
        drugs = {name: namer.of_name(name) or name for name in names}
        every = self.posts.select(F.explode("drugs").alias("drug"))
        present = {row.drug for row in every.where(F.col("drug").isin(*drugs.values())).distinct().collect()}
        if absent := [name for name, drug in drugs.items() if drug not in present]:
            commonest = every.groupBy("drug").count().orderBy(F.desc("count"), "drug").limit(5).collect()
            raise InputError(
                f"{setting}: no post in {self.out} is about {', '.join(absent)}. "
                f"The commonest drugs there are: {'; '.join(row.drug for row in commonest) or 'none'}."
            )
        return list(dict.fromkeys(drugs.values()))

    @cached_property
    def comparator(self) -> list[str]:
        return self.drugs(self.settings.comparator, "report.comparator")

    @cached_property
    def _above(self) -> dict[str, set[str]]:
        ids = self.posts.select(F.explode("links.concept_id")).distinct().collect()
        return {id_: rolls_up_to(self.terminology, id_) for (id_,) in ids}

    @cached_property
    def _counted_for(self) -> DataFrame:
        rows = [(id_, id_, False) for id_ in self._above]
        rows += [(id_, other, True) for id_, above in self._above.items() for other in above]
        columns = "mentioned string, concept_id string, rolled_up boolean"
        return self.spark.createDataFrame(rows, columns).coalesce(1).persist()

    def _read(self, groups: list[Files], schema: pa.Schema) -> DataFrame:
        return read_files(self.spark, Record(self.out).paths(groups), schema)
