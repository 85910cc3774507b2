"""The sets of posts that the report offers: all of them, each drug's and each forum's. And its periods."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.linked import UNKNOWN
from mcn_lib.reporting.page.budget import clipped
from mcn_lib.reporting.study import Study

MOST_DRUGS, MOST_FORUMS, MOST_PERIODS, MOST_NAMES = 100, 20, 30, 4

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Periods(NamedTuple):
    """The shortest unit of which few enough cover the dates. Any years before those join the first."""

    unit: str
    first: int
    length: int
    has_earlier: bool

    @classmethod
    def covering(cls, first_month: int | None, last_month: int | None) -> "Periods":
        if first_month is None or last_month is None:
            return cls("month", 0, 0, False)
        spans = {unit: (first_month // months, last_month // months) for unit, months in _MONTHS_IN.items()}
        unit = next((unit for unit, (first, last) in spans.items() if last - first < MOST_PERIODS), "year")
        first, last = spans[unit]
        length = min(last - first + 1, MOST_PERIODS)
        return cls(unit, last + 1 - length, length, last - first >= length)

    def of_post(self) -> Column:
        period = F.greatest(F.floor(F.col("month_number") / _MONTHS_IN[self.unit]) - self.first, F.lit(0))
        return F.when(F.col("month_number").isNotNull(), period).alias("period")

    def labels(self) -> list[str]:
        labels = []
        for number in range(self.first, self.first + self.length):
            year, part = divmod(number, 12 // _MONTHS_IN[self.unit])
            labels.append(
                {"month": f"{year}-{part + 1:02}", "quarter": f"{year} Q{part + 1}"}.get(self.unit, str(year))
            )
        return [f"to {labels[0]}", *labels[1:]] if self.has_earlier else labels

    def series(self, posts_by_period: dict[int | None, int]) -> list[int]:
        return [posts_by_period.get(period, 0) for period in range(self.length)]


@dataclass
class Scopes:
    """Scope 0 is all posts, and then come the drugs and the forums."""

    drugs: list[str]
    forums: list[str]
    periods: Periods
    shown: list[dict[str, Any]]

    def of_drug(self, drug: Column) -> Column:
        return _number(drug, self.drugs, 1)

    def of_forum(self) -> Column:
        return _number(_forum(), self.forums, 1 + len(self.drugs))

    def population(self, posts: DataFrame) -> DataFrame:
        every = F.concat(F.array(F.lit(0), self.of_forum()), F.transform("drugs", lambda d: self.of_drug(d)))
        return posts.withColumn("scope", F.explode(every)).where("scope is not null")

    def as_shown(self) -> dict[str, Any]:
        return {"scopes": self.shown, "periods": self.periods.labels(), "unit": self.periods.unit}


def read_scopes(study: Study) -> Scopes:
    posts, settings = study.posts, study.settings
    # Where a patient typed the drug's name, it is their text.
    fewest = 1 if settings.text else study.config.mining.min_phrase_posts
    drugs = study.drugs(settings.drugs, "report.drugs")[:MOST_DRUGS]
    drugs = drugs or _commonest(posts, F.explode("drugs"), MOST_DRUGS, fewest)
    forums = _commonest(posts, _forum(), MOST_FORUMS, 1)
    [dates] = posts.agg(F.min("month_number"), F.max("month_number")).collect()
    scopes = Scopes(drugs, forums if len(forums) > 1 else [], Periods.covering(*dates), [])

    population = scopes.population(posts)
    totals = {row.scope: row for row in statistics.totals(population, ["scope"]).collect()}
    by_period: dict[int, dict[int | None, int]] = defaultdict(dict)
    for scope, period, count in population.groupBy("scope", scopes.periods.of_post()).count().collect():
        by_period[scope][period] = count
    names = _names(posts, drugs, fewest)
    # A profile, a blog or a chat is named after a person, and nothing tells those from other forums and sites.
    titles = [forum if settings.text else f"Forum {n}" for n, forum in enumerate(scopes.forums, 1)]
    labels = [("all", "All posts"), *(("drug", d) for d in drugs), *(("forum", f) for f in titles)]
    for scope, (kind, label) in enumerate(labels):
        total = totals.get(scope) or Row(total_posts=0, total_authors=None)
        scopes.shown.append(
            {
                "kind": kind,
                "label": clipped(label),
                "names": names[label] if kind == "drug" else [],
                "posts": total.total_posts,
                "authors": total.total_authors,
                "undated": by_period[scope].get(None, 0),
                "series": scopes.periods.series(by_period[scope]),
            }
        )
    return scopes


def _forum() -> Column:
    known = (F.when(F.col(name) != UNKNOWN, F.col(name)) for name in ("site", "forum"))
    label = F.concat_ws(" / ", *known)
    return F.when(label == "", UNKNOWN).otherwise(label)


def _commonest(posts: DataFrame, value: Column, most: int, fewest_people: int) -> list[str]:
    counted = _counted(posts.select("key", "author", value.alias("value")), ["value"], fewest_people)
    return [row.value for row in counted.orderBy(F.desc("count"), "value").limit(most).collect()]


def _names(posts: DataFrame, drugs: list[str], fewest_people: int) -> dict[str, list[str]]:
    """What else the posts call each drug, so that a search for a brand finds it."""
    used = posts.selectExpr("key", "author", "inline(names)").where(
        F.col("drug").isin(drugs) & F.expr("lower(name) != lower(drug)")
    )
    counted = _counted(used.withColumn("name", F.initcap("name")), ["drug", "name"], fewest_people)
    rank = F.row_number().over(Window.partitionBy("drug").orderBy(F.desc("count"), "name"))
    names = defaultdict(list)
    for row in counted.withColumn("rank", rank).where(F.col("rank") <= MOST_NAMES).orderBy("rank").collect():
        names[row.drug].append(clipped(row.name, 60))
    return names


def _counted(uses: DataFrame, columns: list[str], fewest_people: int) -> DataFrame:
    counted = uses.groupBy(*columns).agg(F.count("*").alias("count"), statistics.people().alias("people"))
    return counted.where(F.col("people") >= fewest_people)


def _number(value: Column, values: list[str], first: int) -> Column:
    if not values:
        return F.lit(None).cast("int")
    pairs = chain.from_iterable((known, number) for number, known in enumerate(values, first))
    return F.create_map(*map(F.lit, pairs))[value]
