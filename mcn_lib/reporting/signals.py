"""The table of signals. docs/outputs.md describes each column."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mcn_lib.reporting.disproportion import MEASURES, SIZES, disproportion
from mcn_lib.reporting.study import Level, Study


def is_signal(min_cases: int) -> Column:
    return (F.col("cases") >= min_cases) & (F.col("ic_low") > 0)


def compared(
    study: Study, level: Level = "concept", role: str | None = "reaction", until: int | None = None
) -> DataFrame:
    """Every drug and concept that has a case, with `signal`. With `until`, only the posts that had come by that run."""
    hits = _of_drugs(study, level)
    hits = hits.where(F.col("role") == role) if role else hits
    hits = hits if until is None else hits.where(F.col("first_run") <= until)
    table = disproportion(hits, study.settings.strata, study.comparator)
    return table.withColumn("signal", is_signal(study.settings.min_posts))


def signals(study: Study, level: Level = "concept") -> DataFrame:
    """Every pair, however rare. A group is serious, or labelled, if all that was reported of it is."""
    serious_drugs = F.expr("transform(filter(cases, c -> c.serious), c -> c.drug)")
    hits = (
        _of_drugs(study, level)
        .join(F.broadcast(study.expected), "drug", "left")
        .join(F.broadcast(study.run_days), "first_run")
        .withColumn("serious_drugs", serious_drugs)
    )

    def of_reactions(sql: str) -> str:
        return f"if(role = 'reaction', {sql}, null)"

    taken_for = "if(role in ('indication', 'benefit') or is_treated, reporter, null)"
    in_a_serious_case = "if(array_contains(serious_drugs, drug), reporter, null)"
    about = hits.groupBy("drug", "concept_id").agg(
        *(
            F.expr(sql).alias(name)
            for name, sql in {
                "serious": f"every({of_reactions('is_serious')})",
                "labelled": f"every({of_reactions('array_contains(expected_ids, mentioned)')})",
                "taken_for": f"count(distinct {taken_for})",
                "serious_cases": f"count(distinct {of_reactions(in_a_serious_case)})",
                "first_seen": f"min({of_reactions('coalesce(day, run_day)')})",
                "first_run": f"min({of_reactions('first_run')})",
            }.items()
        )
    )
    is_indication = F.col("taken_for") >= F.greatest("cases", F.lit(study.settings.min_posts))
    table = compared(study, level).join(about, ["drug", "concept_id"]).withColumn("indication", is_indication)
    names = ["name", *["organ_class"] * study.has_organ_classes, "groups"]
    return table.join(F.broadcast(study.concepts), "concept_id").select(
        *("drug", "concept_id", *names, "signal", "serious", "labelled", "indication", "watched"),
        *(*SIZES, "expected", *MEASURES, "serious_cases", "taken_for", "first_seen", "first_run"),
    )


def _of_drugs(study: Study, level: Level) -> DataFrame:
    return study.hits(level).where("drug is not null and not is_copy")
