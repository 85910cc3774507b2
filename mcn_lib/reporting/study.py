"""An output of `mcn score`, read at one version, and the frames that all its tables start from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.reporting.cases.correcting import Corrector
from mcn_lib.reporting.cases.reading import CaseReader
from mcn_lib.reporting.copies import with_reporters
from mcn_lib.reporting.deaths import Deaths
from mcn_lib.reporting.drugs import load_drug_names
from mcn_lib.reporting.expected import load_expected
from mcn_lib.reporting.groups import Group, load_groups
from mcn_lib.reporting.hierarchy import organ_class, rolls_up_to, watch_list
from mcn_lib.reporting.kept_links import KeptLinks
from mcn_lib.reporting.linked import PostReader, as_reviewed, case_stem
from mcn_lib.reporting.linking import Linker
from mcn_lib.reporting.serious import serious_concepts
from mcn_lib.reporting.settings import ReportingConfig
from mcn_lib.reporting.survey import Survey, by_reporter
from mcn_lib.scoring.case_decisions import read_case_decisions
from mcn_lib.scoring.concepts import scoring_model
from mcn_lib.scoring.ledger import post_key
from mcn_lib.scoring.manifest import Files, Manifest
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.schemas import REJECTED, STORED_POSTS
from mcn_lib.spark.frames import kept, read_files
from mcn_lib.tagging.results import Mention
from mcn_lib.terminology import Terminology

Level = Literal["concept", "rolled_up", "grouped"]
"""What a mention counts for: its concept, that and all above it, or its groups. With no group, it counts for itself."""

_POSTS_PER_TASK = 25_000
_LONGEST_QUOTABLE = 200_000
_CONCEPTS = pa.schema(
    dict.fromkeys(("concept_id", "name", "organ_class", "groups"), pa.string()) | {"watched": pa.bool_()}
)


class Study:
    """It reads the record, which holds each post with its mentions, and is Parquet whatever the tables are."""

    def __init__(
        self, spark: SparkSession, out: UPath, config: ReportingConfig, output: tuple[Manifest, Terminology]
    ) -> None:
        self.spark, self.out, self.config, self.settings = spark, out, config, config.report
        self.manifest, self.terminology = output
        self.watch_list = watch_list(self.manifest, self.terminology, self.settings)
        self.watched = self.terminology.descendants(self.watch_list)
        self.serious = serious_concepts(self.terminology, self.settings)
        self.groups = load_groups(self.terminology, self.settings)
        self.drug_names = load_drug_names(self.settings)
        self.has_organ_classes = any(concept.primary_soc for concept in self.terminology.concepts)
        # Spark does not fit a cached frame's partitions to its size, and 200 of them slow a small output.
        self.partitions = self.manifest.posts // _POSTS_PER_TASK + 1
        self.fewest_people = 1 if self.settings.text else config.mining.min_phrase_posts
        """How many must have typed a name before it is shown."""
        self._kept = ExitStack()

    @cached_property
    def stored(self) -> DataFrame:
        return self._read([part.files for part in self.manifest.parts.values()], STORED_POSTS)

    @cached_property
    def rejected(self) -> DataFrame:
        return self._read(list(self.manifest.rejected.values()), REJECTED)

    @property
    def quotable(self) -> DataFrame:
        """As much of each post as the driver takes to quote it."""
        words = (F.substring(name, 1, _LONGEST_QUOTABLE).alias(name) for name in ("title", "text"))
        return self.stored.select(
            post_key(), "in_part", "site", "forum", "post_id", "url", "condition", *words
        )

    @cached_property
    def linked(self) -> DataFrame:
        """Each post by itself, as the reviewers left it."""
        record, settings, terminology = Record(self.out), self.settings, self.terminology
        reader = PostReader(
            Linker(settings, self.drug_names), Deaths(terminology), CaseReader(terminology, self.serious)
        )
        concepts = [storage.content_digest(path) for path in record.paths([self.manifest.terminology])]
        basis = [reader.linker.fingerprint, concepts, sorted(self.serious)]
        links = KeptLinks(self.spark, record, self.manifest.parts, reader, basis)
        posts = links.posts(unkept := links.complete())
        posts = self._kept.enter_context(kept(posts)) if unkept else posts
        if not (decisions := read_case_decisions(self.out)[1].standing()):
            return posts
        stems = F.explode(F.split(F.lit(" ".join(map(case_stem, decisions))), " ")).alias("case_stem")
        corrector = Corrector(decisions, terminology, self.serious)
        return as_reviewed(posts, corrector, self.spark.range(1, numPartitions=1).select(stems))

    @cached_property
    def posts(self) -> DataFrame:
        return self._kept.enter_context(kept(with_reporters(self.linked, self.partitions)))

    def by_reporter(self, **wanted: Any) -> DataFrame:
        return by_reporter(self.linked, self.partitions, self.settings.strata, **wanted)

    def survey(self, posts: DataFrame | None = None) -> Survey:
        return Survey(self.by_reporter() if posts is None else posts, self.partitions)

    def release(self) -> None:
        self._kept.close()
        for name in ("linked", "posts", "concepts", "expected"):
            self.__dict__.pop(name, None)

    def hits(self, level: Level = "concept") -> DataFrame:
        """A row for each link and each `concept_id` that it counts for."""
        links = self.posts.selectExpr("*", "inline(links)").drop("links", "names")
        if level == "concept":
            return links
        schema = pa.schema(dict.fromkeys(("mentioned", "concept_id"), pa.string()))
        counted_for = self.as_frame(pd.DataFrame(self.counted_for(level), columns=schema.names), schema)
        return links.withColumnRenamed("concept_id", "mentioned").join(F.broadcast(counted_for), "mentioned")

    def counted_for(self, level: Level) -> list[tuple[str, str]]:
        """Each concept that is mentioned, with each that it counts for."""

        def ids_of(id_: str) -> Iterable[str]:
            if level == "grouped" and id_ in self.groups_of:
                return [group.group_id for group in self.groups_of[id_]]
            return sorted(rolls_up_to(self.terminology, id_)) if level == "rolled_up" else [id_]

        return [(id_, other) for id_ in sorted(self.mentioned) for other in ids_of(id_)]

    def described(self, mentioned: Set[str]) -> pd.DataFrame:
        """All that these concepts may count for, groups too."""
        nodes, groups_of = self.terminology.nodes, self._groups_of(mentioned)
        rows = dict[str, tuple[Any, ...]]()
        for group in {group for groups in groups_of.values() for group in groups}:
            rows[group.group_id] = (group.name, None, None, group.members <= self.watched)
        for id_ in {above for own in mentioned for above in rolls_up_to(self.terminology, own)}:
            groups = "; ".join(group.name for group in groups_of.get(id_, ())) or None
            rows[id_] = (nodes[id_].name, organ_class(self.terminology, id_), groups, id_ in self.watched)
        table = pd.DataFrame([(id_, *row) for id_, row in sorted(rows.items())], columns=_CONCEPTS.names)
        return table.astype({"watched": bool})

    @cached_property
    def concepts(self) -> DataFrame:
        return self._kept.enter_context(kept(self.as_frame(self.described(self.mentioned), _CONCEPTS)))

    @cached_property
    def groups_of(self) -> dict[str, list[Group]]:
        """For the concepts that are mentioned."""
        return self._groups_of(self.mentioned)

    @cached_property
    def labels(self) -> dict[str, frozenset[str]]:
        """For each drug that has a label, its expected reactions among the concepts that are mentioned."""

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
        return {drug: ids & self.mentioned for drug, ids in labels.items()}

    @cached_property
    def expected(self) -> DataFrame:
        schema = pa.schema({"drug": pa.string(), "expected_ids": pa.list_(pa.string())})
        rows = pd.DataFrame([(drug, sorted(ids)) for drug, ids in self.labels.items()], columns=schema.names)
        return self._kept.enter_context(kept(self.as_frame(rows, schema)))

    def as_frame(self, table: pd.DataFrame, schema: pa.Schema) -> DataFrame:
        """It travels as Arrow, which `createDataFrame` does only under a setting of the session."""
        if table.empty:
            return read_files(self.spark, [], schema)
        batches = pa.Table.from_pandas(table, schema, preserve_index=False).cast(schema).to_batches()
        one_task = self.spark.range(1, numPartitions=1)
        return one_task.mapInArrow(
            lambda given: (b for _ in given for b in batches), from_arrow_schema(schema)
        )

    def may_name(self, drug: str, people: int) -> bool:
        """A name that no list knows is what a patient typed, so with no text it needs as many people as a phrase."""
        return people >= self.fewest_people or self.drug_names.resolve(drug).how != "as given"

    def checked_run(self, run: int) -> int:
        if not 0 <= run <= len(self.manifest.runs):
            raise InputError(f"{self.out} has had no run {run}. Its last is {len(self.manifest.runs)}.")
        return run

    def is_shown(self) -> Column:
        return (F.col("posts") >= self.settings.min_posts) | F.col("watched")

    @cached_property
    def posts_by_drug(self) -> dict[str, int]:
        """The commonest first."""
        rows = ((name, count) for is_drug, name, count in self._census if is_drug)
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
        return {name for is_drug, name, _ in self._census if not is_drug}

    @cached_property
    def _census(self) -> list[Any]:
        uses = self.linked.selectExpr("size(drugs) as drugs", "posexplode(concat(drugs, links.concept_id))")
        return uses.groupBy(F.expr("pos < drugs"), "col").count().collect()

    def _groups_of(self, ids: Set[str]) -> dict[str, list[Group]]:
        found = defaultdict(list)
        for group in self.groups:
            for id_ in group.members & ids:
                found[id_].append(group)
        return dict(found)

    def _read(self, groups: list[Files], schema: pa.Schema) -> DataFrame:
        return read_files(self.spark, Record(self.out).paths(groups), schema)
