"""An output of `mcn score`, read at one version, and the frames that all its tables start from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Literal

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.reporting.cases.correcting import Corrector
from mcn_lib.reporting.cases.reading import CaseReader
from mcn_lib.reporting.deaths import Deaths
from mcn_lib.reporting.drugs import load_drug_names
from mcn_lib.reporting.expected import load_expected
from mcn_lib.reporting.groups import Group, load_groups
from mcn_lib.reporting.hierarchy import organ_class, rolls_up_to, watch_list
from mcn_lib.reporting.linked import PostReader, linked_posts
from mcn_lib.reporting.linking import Linker
from mcn_lib.reporting.serious import serious_concepts
from mcn_lib.reporting.settings import ReportingConfig
from mcn_lib.scoring.case_decisions import read_case_decisions
from mcn_lib.scoring.concepts import read_output, scoring_model
from mcn_lib.scoring.manifest import Files
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.schemas import REJECTED, STORED_POSTS
from mcn_lib.spark.frames import kept, read_files
from mcn_lib.tagging.results import Mention

Level = Literal["concept", "rolled_up", "grouped"]
"""What a mention counts for: its concept, that and all above it, or its groups. With no group, it counts for itself."""

_POSTS_PER_TASK = 10_000


class Study:
    """It reads the record, which holds each post with its mentions, and is Parquet whatever the tables are."""

    def __init__(self, spark: SparkSession, out: UPath, config: ReportingConfig) -> None:
        self.spark, self.out, self.config, self.settings = spark, out, config, config.report
        self.manifest, self.terminology = read_output(out)
        self.watch_list = watch_list(self.manifest, self.terminology, self.settings)
        self.watched = self.terminology.descendants(self.watch_list)
        self.serious = serious_concepts(self.terminology, self.settings)
        self.groups = load_groups(self.terminology, self.settings)
        self.drug_names = load_drug_names(self.settings)
        self.has_organ_classes = any(concept.primary_soc for concept in self.terminology.concepts)
        # Spark does not fit a cached frame's partitions to its size, and 200 of them slow a small output.
        self.partitions = self.manifest.posts // _POSTS_PER_TASK + 1
        self.stored = self._read([part.files for part in self.manifest.parts.values()], STORED_POSTS)
        self.rejected = self._read(list(self.manifest.rejected.values()), REJECTED)
        self._kept = ExitStack()

    @cached_property
    def posts(self) -> DataFrame:
        corrector = Corrector(read_case_decisions(self.out)[1].standing(), self.terminology, self.serious)
        cases = CaseReader(self.terminology, self.serious)
        reader = PostReader(
            Linker(self.settings, self.drug_names), Deaths(self.terminology), cases, corrector
        )
        return self._kept.enter_context(kept(linked_posts(self.stored, reader, self.partitions)))

    def kept(self, frame: DataFrame) -> DataFrame:
        """Cached until `release`. With no shuffle at its end, its last stage would run for each of 200 partitions."""
        return self._kept.enter_context(kept(frame.repartition(self.partitions)))

    def release(self) -> None:
        self._kept.close()
        for name in ("posts", "_counted_for", "concepts", "expected", "run_days"):
            self.__dict__.pop(name, None)

    def hits(self, level: Level = "concept") -> DataFrame:
        """A row for each link and each `concept_id` that it counts for. `mentioned` is its own."""
        links = self.posts.selectExpr("*", "inline(links)").drop("links", "names")
        counted_for = self._counted_for.where(F.col("level") == level)
        return links.withColumnRenamed("concept_id", "mentioned").join(F.broadcast(counted_for), "mentioned")

    @cached_property
    def concepts(self) -> DataFrame:
        """All that a hit may count for, groups too."""
        nodes, rows = self.terminology.nodes, dict[str, tuple[Any, ...]]()
        for group in {group for groups in self.groups_of.values() for group in groups}:
            rows[group.group_id] = (group.name, None, None, group.members <= self.watched)
        for id_ in {id_ for ids in self._above.values() for id_ in ids}:
            groups = "; ".join(group.name for group in self.groups_of.get(id_, ())) or None
            rows[id_] = (nodes[id_].name, organ_class(self.terminology, id_), groups, id_ in self.watched)
        columns = "concept_id string, name string, organ_class string, groups string, watched boolean"
        return self._small(((id_, *row) for id_, row in sorted(rows.items())), columns)

    @cached_property
    def groups_of(self) -> dict[str, list[Group]]:
        """For the concepts that are mentioned."""
        found = defaultdict(list)
        for group in self.groups:
            for id_ in group.members & self.mentioned:
                found[id_].append(group)
        return dict(found)

    @cached_property
    def expected(self) -> DataFrame:
        """For each drug that has a label, the `expected_ids` among the concepts that are mentioned."""

        def drug_of(name: str) -> str | None:
            return drug if (drug := self.drug_names.of_name(name)) in self.posts_by_drug else None

        def annotate(texts: list[str]) -> list[list[Mention]]:
            return model().annotate(texts)

        model = scoring_model(self.manifest, self.settings.model)
        labels = load_expected(self.settings, self.terminology, drug_of, annotate)
        if self.settings.expected is not None and not labels:
            raise InputError(
                f"report.expected: {self.settings.expected} is for no drug that these posts are about."
            )
        rows = ((drug, sorted(ids & self.mentioned)) for drug, ids in labels.items())
        return self._small(rows, "drug string, expected_ids array<string>")

    @cached_property
    def run_days(self) -> DataFrame:
        rows = ((run.run, run.finished.date()) for run in self.manifest.runs)
        return self._small(rows, "first_run int, run_day date")

    def checked_run(self, run: int) -> int:
        if not 0 <= run <= len(self.manifest.runs):
            raise InputError(f"{self.out} has had no run {run}. Its last is {len(self.manifest.runs)}.")
        return run

    def is_shown(self, count: str = "posts") -> Column:
        return (F.col(count) >= self.settings.min_posts) | F.col("watched")

    @cached_property
    def posts_by_drug(self) -> dict[str, int]:
        """The commonest first."""
        rows = self.posts.select(F.explode("drugs").alias("drug")).groupBy("drug").count().collect()
        return dict(sorted(rows, key=lambda row: (-row[1], row[0])))

    def drugs(self, names: Sequence[str], setting: str) -> list[str]:
        """The drugs that a user's names stand for, each of which must have posts."""
        drugs = {name: self.drug_names.of_name(name) or name for name in names}
        if absent := [name for name, drug in drugs.items() if drug not in self.posts_by_drug]:
            raise InputError(
                f"{setting}: no post in {self.out} is about {', '.join(absent)}. "
                f"The commonest drugs there are: {'; '.join(list(self.posts_by_drug)[:5]) or 'none'}."
            )
        return list(dict.fromkeys(drugs.values()))

    @cached_property
    def comparator(self) -> list[str]:
        return self.drugs(self.settings.comparator, "report.comparator")

    @cached_property
    def mentioned(self) -> set[str]:
        return {id_ for (id_,) in self.posts.select(F.explode("links.concept_id")).distinct().collect()}

    @cached_property
    def _above(self) -> dict[str, set[str]]:
        return {id_: rolls_up_to(self.terminology, id_) for id_ in self.mentioned}

    @cached_property
    def _counted_for(self) -> DataFrame:
        rows = []
        for id_, above in self._above.items():
            groups = [group.group_id for group in self.groups_of.get(id_, ())]
            levels = {"concept": [id_], "rolled_up": sorted(above), "grouped": groups or [id_]}
            rows += [
                (id_, other, level, id_ in self.serious) for level, ids in levels.items() for other in ids
            ]
        return self._small(rows, "mentioned string, concept_id string, level string, is_serious boolean")

    def _small(self, rows: Iterable[tuple[Any, ...]], columns: str) -> DataFrame:
        return self._kept.enter_context(kept(self.spark.createDataFrame(list(rows), columns).coalesce(1)))

    def _read(self, groups: list[Files], schema: pa.Schema) -> DataFrame:
        return read_files(self.spark, Record(self.out).paths(groups), schema)
