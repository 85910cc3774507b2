"""The sets of posts that the report offers: all of them, each drug's and each forum's. And its periods."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.linked import UNKNOWN
from mcn_lib.reporting.page.budget import clipped
from mcn_lib.reporting.study import Study

MOST_DRUGS, MOST_FORUMS, MOST_PERIODS, MOST_NAMES = 1000, 20, 30, 4

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_ANY_TIME = -1
_SURE_OF_A_PLACE = 100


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
        """Those with no date come last."""
        return [posts_by_period.get(period, 0) for period in (*range(self.length), None)]


@dataclass
class Scopes:
    """Scope 0 is all posts, and then come the drugs and the forums."""

    drugs: list[str]
    forums: list[str]
    periods: Periods
    drugs_left_out: int
    shown: list[dict[str, Any]]

    def of_drug(self, drug: Column) -> Column:
        return _number(drug, self.drugs, 1)

    def of_forum(self) -> Column:
        return _number(_forum(), self.forums, 1 + len(self.drugs))

    def population(self, posts: DataFrame) -> DataFrame:
        every = F.concat(F.array(F.lit(0), self.of_forum()), F.transform("drugs", lambda d: self.of_drug(d)))
        return posts.withColumn("scope", F.explode(every)).where("scope is not null")

    def as_shown(self) -> dict[str, Any]:
        periods = {"periods": self.periods.labels(), "unit": self.periods.unit}
        return {"scopes": self.shown, "drugsLeftOut": self.drugs_left_out, **periods}


def read_scopes(study: Study) -> Scopes:
    posts, settings = study.posts.where("not is_copy"), study.settings
    # Where a patient typed the drug's name, it is their text.
    fewest = 1 if settings.text else study.config.mining.min_phrase_posts
    found = _largest(posts)
    if settings.drugs:
        drugs = study.drugs(settings.drugs, "report.drugs")
        drugs, drug_count = drugs[:MOST_DRUGS], len(drugs)
    else:
        drug_count = found["drug"][0].of_its_kind if found["drug"] else 0
        drugs = [
            row.label
            for row in found["drug"]
            if row.people >= fewest or study.drug_names.resolve(row.label).how != "as given"
        ]
    forums = [row.label for row in found["forum"][:MOST_FORUMS]] if len(found["forum"]) > 1 else []
    periods = Periods.covering(*next(((row.first, row.last) for row in found["all"]), (None, None)))
    scopes = Scopes(drugs, forums, periods, drug_count - len(drugs), [])

    times = F.explode(F.array(F.lit(_ANY_TIME), periods.of_post()))
    by_period: dict[int, dict[int | None, int]] = defaultdict(dict)
    for row in statistics.totals(
        scopes.population(posts).withColumn("period", times), ["scope", "period"]
    ).collect():
        by_period[row.scope][row.period] = row.total_posts
    names = _names(posts, scopes, fewest)
    labelled = {row.drug for row in study.expected.select("drug").collect()} if settings.expected else set()
    # A profile, a blog or a chat is named after a person, and nothing tells those from other forums and sites.
    titles = [forum if settings.text else f"Forum {n}" for n, forum in enumerate(forums, 1)]
    labels = [("all", "All drugs"), *(("drug", d) for d in drugs), *(("forum", f) for f in titles)]
    for scope, (kind, label) in enumerate(labels):
        scopes.shown.append(
            {
                "kind": kind,
                "label": clipped(label),
                "names": names[scope],
                "people": by_period[scope].get(_ANY_TIME, 0),
                "series": periods.series(by_period[scope]),
                "hasLabel": kind == "drug" and label in labelled,
            }
        )
    return scopes


def _forum() -> Column:
    known = (F.when(F.col(name) != UNKNOWN, F.col(name)) for name in ("site", "forum"))
    label = F.concat_ws(" / ", *known)
    return F.when(label == "", UNKNOWN).otherwise(label)


def _largest(posts: DataFrame) -> dict[str, list[Row]]:
    """Of each kind, the largest first. Past the commonest drugs, one with a serious case has the better claim."""
    scopes = """inline(concat(
        array(('all' as kind, '' as label, false as serious), ('forum' as kind, forum as label, false as serious)),
        transform(drugs, d -> (
            'drug' as kind, d as label, exists(cases, c -> c.serious and c.drug = d) as serious))))"""
    counted = (
        posts.withColumn("forum", _forum())
        .selectExpr("key", "author", "month_number", scopes)
        .groupBy("kind", "label")
        .agg(
            statistics.people().alias("people"),
            F.max("serious").alias("serious"),
            F.min("month_number").alias("first"),
            F.max("month_number").alias("last"),
        )
    )
    kind = Window.partitionBy("kind")
    claim = (F.col("rank") > _SURE_OF_A_PLACE) & ~F.col("serious")
    rows = (
        counted.withColumn("rank", F.row_number().over(kind.orderBy(F.desc("people"), "label")))
        .withColumn("of_its_kind", F.count("*").over(kind))
        .withColumn("place", F.row_number().over(kind.orderBy(claim, "rank")))
        .where(F.col("place") <= MOST_DRUGS)
        .collect()
    )
    found = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.rank):
        found[row.kind].append(row)
    return found


def _names(posts: DataFrame, scopes: Scopes, fewest_people: int) -> dict[int, list[str]]:
    """What else the posts call each drug, so that a search for a brand finds it."""
    rank = F.row_number().over(Window.partitionBy("scope").orderBy(F.desc("people"), "name"))
    rows = (
        posts.selectExpr("key", "author", "inline(names)")
        .where("lower(name) != lower(drug)")
        .groupBy(scopes.of_drug(F.col("drug")).alias("scope"), F.initcap("name").alias("name"))
        .agg(statistics.people().alias("people"))
        .where(F.col("scope").isNotNull() & (F.col("people") >= fewest_people))
        .withColumn("rank", rank)
        .where(F.col("rank") <= MOST_NAMES)
        .collect()
    )
    names = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.rank):
        names[row.scope].append(clipped(row.name, 60))
    return names


def _number(value: Column, values: list[str], first: int) -> Column:
    """One literal, since a thousand would each take a call to Spark."""
    numbers = json.dumps({known: number for number, known in enumerate(values, first)})
    return F.from_json(F.lit(numbers), "map<string, int>")[value]
