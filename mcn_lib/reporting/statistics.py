"""Counts and trends.

Each takes a `population`, with one row for each post in each group, and `hits`, whose rows say that a post of a
group mentions a concept. `groups` names the columns that both have, and `cells` the others that a hit has.
Copies are left out, and a reporter counts once in a row of counts, and once a month in a trend.
"""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mcn_lib.reporting.measures import Z

# A report holds thousands of trends, so one in twenty would be called by chance at the usual 1.96.
_Z_OF_A_TREND = 3.0
_FEWEST_POSTS_OF_A_TREND = 10


def totals(population: DataFrame, groups: Sequence[str]) -> DataFrame:
    once = _once(population, groups)
    return once.groupBy(*groups).agg(F.count("*").alias("total_posts"), _authors().alias("total_authors"))


def counts(population: DataFrame, hits: DataFrame, groups: Sequence[str], cells: Sequence[str]) -> DataFrame:
    """`low` and `high` are Wilson's 95% interval of `share`."""
    counted = (
        _once(hits, [*groups, *cells])
        .groupBy(*groups, *cells)
        .agg(
            F.count("*").alias("posts"),
            _authors().alias("authors"),
            (F.count("*") - F.count("author")).alias("unknown_author_posts"),
        )
    )
    posts, total = F.col("posts"), F.col("total_posts")
    center = (posts + Z**2 / 2) / (total + Z**2)
    reach = Z / (total + Z**2) * F.sqrt(posts * (1 - posts / total) + Z**2 / 4)
    return _with_group(counted, totals(population, groups), groups).withColumns(
        {"share": posts / total, "low": center - reach, "high": F.least(center + reach, F.lit(1.0))}
    )


def trends(population: DataFrame, hits: DataFrame, groups: Sequence[str], cells: Sequence[str]) -> DataFrame:
    """The least-squares slope of the share over months, with the error of the Cochran-Armitage test."""
    dated, years = F.col("month_number").isNotNull(), F.col("month_number") / 12
    spread = (
        _once(population.where(dated), [*groups, "month", "month_number"])
        .groupBy(*groups)
        .agg(
            F.count("*").alias("total_posts"),
            F.min("month").alias("first_month"),
            F.max("month").alias("last_month"),
            F.avg(years).alias("mean"),
            (F.var_pop(years) * F.count("*")).alias("squares"),
        )
    )
    once = _once(hits.where(dated), [*groups, *cells, "month_number"])
    counted = once.groupBy(*groups, *cells).agg(F.count("*").alias("posts"), F.avg(years).alias("own_mean"))
    squares = F.when(F.col("first_month") != F.col("last_month"), F.col("squares"))
    posts, own_mean, total, mean = map(F.col, ("posts", "own_mean", "total_posts", "mean"))
    slope, low, high, is_clear = trend(posts, own_mean, total, mean, squares)
    direction = F.when(is_clear, F.when(slope > 0, "rising").otherwise("falling"))
    found = {"change_per_year": slope, "low": low, "high": high, "direction": direction}
    return _with_group(counted, spread, groups).withColumns(found).drop("mean", "own_mean", "squares")


def trend(posts: Any, own_mean: Any, total: Any, mean: Any, squares: Any) -> tuple[Any, Any, Any, Any]:
    """The slope, its bounds, and whether it is clear, from columns of Spark or of pandas. Times are in years."""
    share, slope = posts / total, posts * (own_mean - mean) / squares
    error = (share * (1 - share) / squares) ** 0.5
    is_steep = (slope > _Z_OF_A_TREND * error) | (-slope > _Z_OF_A_TREND * error)
    return (
        slope,
        slope - Z * error,
        slope + Z * error,
        (posts >= _FEWEST_POSTS_OF_A_TREND) & (error > 0) & is_steep,
    )


def people() -> Column:
    """How many people wrote a group's posts. A post with no author counts as one."""
    return F.countDistinct(F.struct("author", F.when(F.isnull("author"), F.col("key"))))


def _once(posts: DataFrame, columns: Sequence[str]) -> DataFrame:
    return posts.where("not is_copy").groupBy(*columns, "reporter").agg(F.max("author").alias("author"))


def _authors() -> Column:
    """Null, and not zero, where none is known."""
    known = F.count("author")
    return F.when(known > 0, known)


def _with_group(counted: DataFrame, of_group: DataFrame, groups: Sequence[str]) -> DataFrame:
    return counted.join(of_group, list(groups)) if groups else counted.crossJoin(of_group)
