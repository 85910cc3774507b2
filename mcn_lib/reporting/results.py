"""The tables of an output of `mcn score`. docs/outputs.md describes each column."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.reporting import omop, statistics
from mcn_lib.reporting.cases.listing import each_case, line_listing, stops
from mcn_lib.reporting.disproportion import SIZES
from mcn_lib.reporting.linking import Link
from mcn_lib.reporting.passages import field_texts, with_passages
from mcn_lib.reporting.resolutions import resolutions
from mcn_lib.reporting.settings import GROUPINGS, TREND_GROUPINGS, groupings
from mcn_lib.reporting.signals import SIGNALS, compared, signals
from mcn_lib.reporting.study import Level, Study
from mcn_lib.scoring.ledger import post_key
from mcn_lib.scoring.schemas import POSTS
from mcn_lib.tagging.labels import ROLES, Role

Drugs = str | Sequence[str] | None
"""One name or several, by brand or ingredient. None, or no name, is all drugs."""


class Tables:
    def __init__(self, study: Study) -> None:
        self._study = study

    def signals(self, drug: Drugs = None, roll_up: bool = False, grouped: bool = False) -> DataFrame:
        """For each drug and reaction, whether it is reported out of proportion, serious, and on the label."""
        study = self._study
        table = signals(study, study.survey(), _level(roll_up, grouped))()
        shown = table[(table.cases >= study.settings.min_posts) | table.watched | table.serious]
        frame = self._of_drug(study.as_frame(shown, SIGNALS), drug)
        frame = frame if study.has_organ_classes else frame.drop("organ_class")
        return frame.orderBy("drug", F.desc("signal"), F.desc("serious"), F.desc("ic_low"), "concept_id")

    def cases(self, drug: Drugs = None, serious: bool = False, since: int | None = None) -> DataFrame:
        """A row for each post and drug. `since` keeps those that came or changed after that run."""
        return line_listing(self._study, self._chosen(each_case(self._study), drug, serious, since))

    def stops(self, drug: Drugs = None) -> DataFrame:
        """Why people stopped each drug."""
        return stops(self._of_drug(each_case(self._study), drug))

    def counts(
        self,
        by: Sequence[str] = (),
        drug: Drugs = None,
        role: Role | None = None,
        roll_up: bool = False,
        grouped: bool = False,
    ) -> DataFrame:
        """Posts and authors for each concept, by any of drug, site, forum, condition, age, sex, month and role."""
        by = _checked(by, drug, GROUPINGS)
        groups, cells = [name for name in by if name != "role"], [name for name in by if name == "role"]
        hits = self._hits(by, drug, role, _level(roll_up, grouped))
        table = statistics.counts(self._population(groups, drug), hits, groups, [*cells, "concept_id"])
        return self._named(table, by).orderBy(*by, F.desc("posts"), "concept_id")

    def trends(
        self,
        by: Sequence[str] = (),
        drug: Drugs = None,
        role: Role | None = None,
        roll_up: bool = False,
        grouped: bool = False,
    ) -> DataFrame:
        """How each concept's share of the dated posts changes in a year, by what `counts` takes but month and role."""
        by = _checked(by, drug, TREND_GROUPINGS)
        population, hits = self._population(by, drug), self._hits(by, drug, role, _level(roll_up, grouped))
        table = self._named(statistics.trends(population, hits, by, ["concept_id"]), by)
        return table.where(self._study.is_shown()).orderBy(*by, F.desc("posts"), "concept_id")

    def odds_ratios(
        self, drug: Drugs = None, role: Role | None = "reaction", roll_up: bool = False
    ) -> DataFrame:
        """Reporting odds ratios, among the posts that have a link of that role. With no `role`, every link counts."""
        study = self._study
        table = compared(study, study.survey(), _level(roll_up, False), _checked_role(role))()
        columns = pa.schema(field for field in SIGNALS if field.name in table)
        shown = study.as_frame(table[(table.cases >= study.settings.min_posts) | table.watched], columns)
        return (
            self._of_drug(shown, drug)
            .select(
                *("drug", "concept_id", "name", *["organ_class"] * study.has_organ_classes),
                *(F.col(size).alias(size.replace("cases", "posts")) for size in SIZES),
                *map(F.expr, ("ror as odds_ratio", "ror_low as low", "ror_high as high")),
                F.lit("; ".join(study.comparator) or "all other drugs").alias("comparator"),
                "watched",
            )
            .orderBy("drug", F.desc("low"), "concept_id")
        )

    def links(self, drug: Drugs = None, role: Role | None = None) -> DataFrame:
        """What the counts rest on: each mention that counts, once for each of its drugs, in its sentence."""
        stored = self._study.stored
        hits = self._hits([], drug, role).select("key", "is_copy", *Link._fields)
        quoted = with_passages(
            hits, field_texts(stored), text=("start", "`end`"), sentence=("sentence_start", "sentence_end")
        )
        posts = stored.select(post_key(), "site", "post_id", "forum", "url", "date")
        joined = quoted.join(posts, "key").join(F.broadcast(self._study.concepts), "concept_id")
        return joined.selectExpr(
            *("drug", "role", "concept_id", "name", "text", "sentence"),
            *("site", "post_id", "field", "start", "`end`", "forum", "date", "url", "is_copy"),
        ).orderBy("drug", "name", "site", "post_id", F.desc("field"), "start")

    def posts(self, drug: Drugs = None, role: Role | None = None) -> DataFrame:
        """The posts that hold those links, each with all its mentions in the array `mentions`."""
        keys = self._hits([], drug, role).select("key")
        posts = self._study.stored.withColumn("key", post_key()).join(keys, "key", "left_semi")
        return posts.select(*POSTS.names, "mentions")

    def drugs(self) -> DataFrame:
        """Each name that posts give a drug, with what it was taken for and how."""
        return resolutions(self._study.stored, self._study.drug_names)

    def omop(self) -> dict[str, DataFrame]:
        """`person`, `note` and `note_nlp` of the OMOP CDM 5.4, and `note_post`, which says what post each note is."""
        return omop.tables(self._study)

    def write_report(self, out: storage.Location) -> str:
        """Write the HTML report, and return its path."""
        from mcn_lib.reporting.page import write_report

        return str(write_report(self._study, storage.locate(out)))

    def write_digest(self, *outs: storage.Location, since: int | None = None) -> str:
        """Write what changed after run `since`, by default that of the last digest, and return that in a line.

        Each file is HTML, Markdown or JSON, by its name.
        """
        from mcn_lib.reporting.digest import write_digest

        return write_digest(self._study, list(map(storage.locate, outs)), since)

    def write_review(self, model: storage.Location, out: storage.Location, drug: Drugs = None) -> int:
        """Write the commonest uncertain phrases as a spreadsheet for `decide`, and return how many."""
        from mcn_lib.reporting.review.asking import write_review

        stored = self._study.stored
        if drug:
            keys = self._population(["drug"], drug).select("key")
            stored = stored.withColumn("key", post_key()).join(keys, "key", "left_semi").drop("key")
        return write_review(self._study, stored, model, storage.locate(out))

    def write_case_review(
        self, out: storage.Location, drug: Drugs = None, serious: bool = False, since: int | None = None
    ) -> int:
        """Write those of `cases`, and the dismissed ones, as a spreadsheet for `decide`, and return how many."""
        from mcn_lib.reporting.review.case_asking import write_case_review

        cases = self._chosen(each_case(self._study, dismissed=True), drug, serious, since)
        return write_case_review(self._study, cases, storage.locate(out))

    def close(self) -> None:
        """Free what Spark has cached."""
        self._study.release()

    def _population(self, groups: Sequence[str], drug: Drugs) -> DataFrame:
        posts = self._study.posts
        return (
            self._of_drug(posts.withColumn("drug", F.explode("drugs")), drug) if "drug" in groups else posts
        )

    def _hits(self, by: Sequence[str], drug: Drugs, role: Role | None, level: Level = "concept") -> DataFrame:
        role, hits = _checked_role(role), self._of_drug(self._study.hits(level), drug)
        hits = hits.where("drug is not null") if "drug" in by else hits
        return hits.where(F.col("role") == role) if role else hits

    def _chosen(self, cases: DataFrame, drug: Drugs, serious: bool, since: int | None) -> DataFrame:
        cases = self._of_drug(cases, drug).where(F.col("changed_run") > self._study.checked_run(since or 0))
        return cases.where("serious") if serious else cases

    def _of_drug(self, rows: DataFrame, drug: Drugs) -> DataFrame:
        names = [drug] if isinstance(drug, str) else list(drug or ())
        return rows.where(F.col("drug").isin(self._study.drugs(names, "The drug"))) if names else rows

    def _named(self, table: DataFrame, by: Sequence[str]) -> DataFrame:
        figures = [name for name in table.columns if name not in (*by, "concept_id")]
        about = ["name", "organ_class"] if self._study.has_organ_classes else ["name"]
        named = table.join(F.broadcast(self._study.concepts), "concept_id")
        return named.select(*by, "concept_id", *about, *figures, "watched")


def _level(roll_up: bool, grouped: bool) -> Level:
    if roll_up and grouped:
        raise InputError("A table is rolled up or grouped, not both.")
    return "rolled_up" if roll_up else "grouped" if grouped else "concept"


def _checked_role(role: Role | None) -> Role | None:
    if role not in (None, *ROLES):
        raise InputError(f"The role {role!r} is none of {', '.join(ROLES)}.")
    return role


def _checked(by: Sequence[str], drug: Drugs, allowed: Sequence[str]) -> list[str]:
    names = groupings(by, allowed)
    return ["drug", *names] if drug and "drug" not in names else names
