"""The tables of an output of `mcn score`. docs/report.md describes each column."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.reporting import omop, statistics
from mcn_lib.reporting.linking import Link
from mcn_lib.reporting.passages import field_texts, with_passages
from mcn_lib.reporting.settings import GROUPINGS, TREND_GROUPINGS, groupings
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key
from mcn_lib.scoring.schemas import POSTS
from mcn_lib.tagging.labels import ROLES, Role


class Tables:
    def __init__(self, study: Study) -> None:
        self._study = study

    def counts(
        self, by: Sequence[str] = (), drug: str | None = None, role: Role | None = None, roll_up: bool = False
    ) -> DataFrame:
        """Posts and authors for each concept, by any of drug, site, forum, month and role."""
        by = _checked(by, drug, GROUPINGS)
        groups, cells = [name for name in by if name != "role"], [name for name in by if name == "role"]
        population, hits = self._population(groups, drug), self._hits(by, drug, role, roll_up)
        table = statistics.counts(population, hits, groups, [*cells, "concept_id"])
        return self._named(table, by).orderBy(*by, F.desc("posts"), "concept_id")

    def trends(
        self, by: Sequence[str] = (), drug: str | None = None, role: Role | None = None, roll_up: bool = False
    ) -> DataFrame:
        """How each concept's share of the dated posts changes in a year, by any of drug, site and forum."""
        by = _checked(by, drug, TREND_GROUPINGS)
        population, hits = self._population(by, drug), self._hits(by, drug, role, roll_up)
        table = self._named(statistics.trends(population, hits, by, ["concept_id"]), by)
        return table.where(self._study.is_shown()).orderBy(*by, F.desc("posts"), "concept_id")

    def odds_ratios(
        self, drug: str | None = None, role: Role | None = "reaction", roll_up: bool = False
    ) -> DataFrame:
        """Reporting odds ratios. With no `role`, every link counts."""
        study, hits = self._study, self._hits(["drug"], None, role, roll_up)
        table = statistics.odds_ratios(study.posts, hits, ["concept_id"], study.comparator)
        table = table.withColumn("comparator", F.lit("; ".join(study.comparator) or "all other drugs"))
        shown = self._named(self._of_drug(table, drug), ["drug"]).where(study.is_shown())
        return shown.orderBy("drug", F.desc("low"), "concept_id")

    def links(self, drug: str | None = None, role: Role | None = None) -> DataFrame:
        """What the counts rest on: each mention that counts, once for each of its drugs, in its sentence."""
        stored = self._study.stored
        hits = self._hits([], drug, role, roll_up=False).select("key", "is_copy", *Link._fields)
        quoted = with_passages(
            hits, field_texts(stored), text=("start", "`end`"), sentence=("sentence_start", "sentence_end")
        )
        posts = stored.select(post_key(), "site", "post_id", "forum", "url", "date")
        joined = quoted.join(posts, "key").join(F.broadcast(self._study.concepts), "concept_id")
        return joined.selectExpr(
            *("drug", "role", "concept_id", "name", "text", "sentence"),
            *("site", "post_id", "field", "start", "`end`", "forum", "date", "url", "is_copy"),
        ).orderBy("drug", "name", "site", "post_id", F.desc("field"), "start")

    def posts(self, drug: str | None = None, role: Role | None = None) -> DataFrame:
        """The posts that hold those links, each with all its mentions in the array `mentions`."""
        keys = self._hits([], drug, role, roll_up=False).select("key")
        posts = self._study.stored.withColumn("key", post_key()).join(keys, "key", "left_semi")
        return posts.select(*POSTS.names, "mentions")

    def omop(self) -> dict[str, DataFrame]:
        """`note` and `note_nlp` of the OMOP CDM 5.4, and `note_post`, which says what post each note is."""
        return omop.tables(self._study)

    def write_report(self, out: storage.Location) -> str:
        """Write the HTML report, and return its path."""
        from mcn_lib.reporting.page import write_report

        return str(write_report(self._study, storage.locate(out)))

    def write_review(self, model: storage.Location, out: storage.Location) -> int:
        """Write the commonest uncertain phrases as a spreadsheet for `decide`, and return how many."""
        from mcn_lib.reporting.review.asking import write_review

        return write_review(self._study, model, storage.locate(out))

    def close(self) -> None:
        """Free what Spark has cached."""
        self._study.release()

    def _population(self, groups: Sequence[str], drug: str | None) -> DataFrame:
        posts = self._study.posts
        return (
            self._of_drug(posts.withColumn("drug", F.explode("drugs")), drug) if "drug" in groups else posts
        )

    def _hits(self, by: Sequence[str], drug: str | None, role: Role | None, roll_up: bool) -> DataFrame:
        if role not in (None, *ROLES):
            raise InputError(f"The role {role!r} is none of {', '.join(ROLES)}.")
        hits = self._of_drug(self._study.hits().where(F.col("rolled_up") == bool(roll_up)), drug)
        hits = hits.where("drug is not null") if "drug" in by else hits
        return hits.where(F.col("role") == role) if role else hits

    def _of_drug(self, rows: DataFrame, drug: str | None) -> DataFrame:
        return rows if drug is None else rows.where(F.col("drug").isin(self._study.drugs([drug], "The drug")))

    def _named(self, table: DataFrame, by: Sequence[str]) -> DataFrame:
        figures = [name for name in table.columns if name not in (*by, "concept_id")]
        about = ["name", "organ_class"] if self._study.has_organ_classes else ["name"]
        named = table.join(F.broadcast(self._study.concepts), "concept_id")
        return named.select(*by, "concept_id", *about, *figures, "watched")


def _checked(by: Sequence[str], drug: str | None, allowed: Sequence[str]) -> list[str]:
    names = groupings(by, allowed)
    return ["drug", *names] if drug is not None and "drug" not in names else names
