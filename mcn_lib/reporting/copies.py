"""What a post's place among the others says of it: whether it is a copy, and who its reporter is."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mcn_lib.reporting.cases.correcting import DECIDED

UNKNOWN = "unknown"


def with_reporters(linked: DataFrame, partitions: int) -> DataFrame:
    """Of the posts with the same words and drugs, all but one have `is_copy`. Months are UTC's.

    That one is the earliest, unless another was reviewed: an older copy that comes later must not undo a decision.
    `reporter` is the same for an author's posts and their copies. With no author, a post is its own reporter.
    """
    earliest_first = (F.asc_nulls_last("seconds"), "key")
    alike = Window.partitionBy("wording").orderBy(*earliest_first)
    is_unreviewed = F.size(F.array_intersect("cases.review", F.array(*map(F.lit, DECIDED.values())))) == 0
    copies = Window.partitionBy("wording", "drugs").orderBy(is_unreviewed, *earliest_first)
    all_copies = copies.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    day = utc_day("seconds")
    return (
        linked.repartition(partitions, "wording")
        .withColumns(
            {name: F.coalesce(name, F.lit(UNKNOWN)) for name in ("site", "forum", "condition", "age", "sex")}
            | {name: F.min(name).over(all_copies) for name in ("first_run", "changed_run")}
            | {
                "day": day,
                "year": F.coalesce(F.year(day).cast("string"), F.lit(UNKNOWN)),
                "month": F.coalesce(F.substring(day.cast("string"), 1, 7), F.lit(UNKNOWN)),
                "month_number": F.year(day) * 12 + F.month(day) - 1,
                "is_copy": F.row_number().over(copies) > 1,
                "reporter": F.first(F.coalesce("author", "key")).over(alike),
            }
        )
        .drop("wording", "seconds", "post_id", "case_stem", "case_wording")
    )


def utc_day(seconds: str) -> Column:
    """Whatever the session's zone. `seconds` is SQL."""
    return F.expr(f"date_from_unix_date(cast(floor({seconds} / 86400) as int))")
