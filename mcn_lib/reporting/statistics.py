"""Counts, odds ratios and trends.

Each takes a `population`, with one row for each post in each group, and `hits`, whose rows say that a post of a
group mentions a concept. `groups` names the columns that both have, and `cells` the others that a hit has.
"""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

_Z = 1.959963984540054
# A report holds thousands of trends, so one in twenty would be called by chance at the usual 1.96.
_Z_OF_A_TREND = 3.0
_FEWEST_POSTS_OF_A_TREND = 10


def totals(population: DataFrame, groups: Sequence[str]) -> DataFrame:
    return population.groupBy(*groups).agg(
        F.count("*").alias("total_posts"), _authors().alias("total_authors")
    )


def counts(population: DataFrame, hits: DataFrame, groups: Sequence[str], cells: Sequence[str]) -> DataFrame:
    """`low` and `high` are Wilson's 95% interval of `share`."""
    once = hits.select(*groups, *cells, "key", "author").distinct()
    counted = once.groupBy(*groups, *cells).agg(
        F.count("*").alias("posts"),
        _authors().alias("authors"),
        (F.count("*") - F.count("author")).alias("unknown_author_posts"),
    )
    posts, total = F.col("posts"), F.col("total_posts")
    center = (posts + _Z**2 / 2) / (total + _Z**2)
    reach = _Z / (total + _Z**2) * F.sqrt(posts * (1 - posts / total) + _Z**2 / 4)
    return _with_group(counted, totals(population, groups), groups).withColumns(
        {"share": posts / total, "low": center - reach, "high": F.least(center + reach, F.lit(1.0))}
    )


def trends(population: DataFrame, hits: DataFrame, groups: Sequence[str], cells: Sequence[str]) -> DataFrame:
    """The least-squares slope of the share over months, with the error of the Cochran-Armitage test."""
    dated, years = F.col("month_number").isNotNull() & ~F.col("is_copy"), F.col("month_number") / 12
    spread = (
        population.where(dated)
        .groupBy(*groups)
        .agg(
            F.count("*").alias("total_posts"),
            F.min("month").alias("first_month"),
            F.max("month").alias("last_month"),
            F.avg(years).alias("mean"),
            (F.var_pop(years) * F.count("*")).alias("squares"),
        )
    )
    once = hits.where(dated).select(*groups, *cells, "key", "month_number").distinct()
    counted = once.groupBy(*groups, *cells).agg(F.count("*").alias("posts"), F.avg(years).alias("own_mean"))
    share = F.col("posts") / F.col("total_posts")
    squares = F.when(F.col("first_month") != F.col("last_month"), F.col("squares"))
    slope = F.col("posts") * (F.col("own_mean") - F.col("mean")) / squares
    error = F.sqrt(share * (1 - share) / squares)
    is_clear = (
        (F.col("posts") >= _FEWEST_POSTS_OF_A_TREND) & (error > 0) & (F.abs(slope) > _Z_OF_A_TREND * error)
    )
    found = {
        "change_per_year": slope,
        "low": slope - _Z * error,
        "high": slope + _Z * error,
        "direction": F.when(is_clear, F.when(slope > 0, "rising").otherwise("falling")),
    }
    return _with_group(counted, spread, groups).withColumns(found).drop("mean", "own_mean", "squares")


def odds_ratios(
    posts: DataFrame, hits: DataFrame, cells: Sequence[str], comparator: Sequence[str]
) -> DataFrame:
    """`posts` have `drugs`, and `hits` also the `drug` that they are linked to.

    A post about both the drug and a comparator is on the drug's side alone.
    """

    def compares(drug: Column) -> Column:
        return drug.isin(list(comparator)) if comparator else drug.isNotNull()

    def count_if(condition: Column | str) -> Column:
        return F.count(F.when(F.col(condition) if isinstance(condition, str) else condition, 1))

    compared = posts.where("not is_copy").select("drugs", F.exists("drugs", compares).alias("compared"))
    sizes = (
        compared.select(F.explode("drugs").alias("drug"), "compared")
        .groupBy("drug")
        .agg(F.count("*").alias("total_posts"), count_if("compared").alias("own_compared"))
        .crossJoin(compared.agg(count_if("compared").alias("all_compared")))
    )
    in_post = (
        hits.where("not is_copy and drug is not null")
        .groupBy("key", "drugs", *cells)
        .agg(F.collect_set("drug").alias("linked"))
        .withColumn("compared", F.exists("linked", compares))
    )
    own = (
        in_post.select(*cells, "linked", "compared", F.explode("drugs").alias("drug"))
        .groupBy("drug", *cells)
        .agg(
            count_if(F.expr("array_contains(linked, drug)")).alias("posts"),
            count_if("compared").alias("own_hits"),
        )
        .where("posts > 0")
    )
    table = (
        own.join(in_post.groupBy(*cells).agg(count_if("compared").alias("all_hits")), list(cells))
        .join(sizes, "drug")
        .select(
            "drug",
            *cells,
            "posts",
            "total_posts",
            F.expr("all_hits - own_hits as comparator_posts"),
            F.expr("all_compared - own_compared as comparator_total_posts"),
        )
    )
    return table.withColumns(_odds_ratio(*map(F.col, table.columns[-4:])))


def _odds_ratio(posts: Column, total: Column, others: Column, other_total: Column) -> dict[str, Column]:
    """With Woolf's 95% interval. Where one of the four counts is zero, each gains a half."""
    four = (posts, total - posts, others, other_total - others)
    padding = F.when(other_total > 0, F.when(F.least(*four) == 0, 0.5).otherwise(0.0))
    a, b, c, d = (count + padding for count in four)
    ratio, reach = a * d / (b * c), F.exp(_Z * F.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    return {"odds_ratio": ratio, "low": ratio / reach, "high": ratio * reach}


def people() -> Column:
    """How many people wrote a group's posts. A post with no author counts as one."""
    return F.countDistinct(F.struct("author", F.when(F.isnull("author"), F.col("key"))))


def _authors() -> Column:
    """Null, and not zero, where none is known."""
    known = F.countDistinct("author")
    return F.when(known > 0, known)


def _with_group(counted: DataFrame, of_group: DataFrame, groups: Sequence[str]) -> DataFrame:
    return counted.join(of_group, list(groups)) if groups else counted.crossJoin(of_group)
