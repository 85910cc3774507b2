"""The sets of posts that the report offers: all of them, each drug's and each forum's. And its periods."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.copies import UNKNOWN
from mcn_lib.reporting.page.budget import clipped
from mcn_lib.reporting.shards import UNDATED
from mcn_lib.reporting.study import Study

MOST_DRUGS, MOST_FORUMS, MOST_PERIODS, MOST_NAMES = 1000, 20, 30, 4
ANY_TIME, NO_PERIOD = -1, MOST_PERIODS

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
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

    def of_months(self, months: np.ndarray) -> np.ndarray:
        return np.where(
            months == UNDATED, NO_PERIOD, np.maximum(months // _MONTHS_IN[self.unit] - self.first, 0)
        )

    def labels(self) -> list[str]:
        labels = []
        for number in range(self.first, self.first + self.length):
            year, part = divmod(number, 12 // _MONTHS_IN[self.unit])
            labels.append(
                {"month": f"{year}-{part + 1:02}", "quarter": f"{year} Q{part + 1}"}.get(self.unit, str(year))
            )
        return [f"to {labels[0]}", *labels[1:]] if self.has_earlier else labels

    def series(self, posts_by_period: Mapping[int, int]) -> list[int]:
        """Those with no date come last."""
        return [posts_by_period.get(period, 0) for period in (*range(self.length), NO_PERIOD)]


@dataclass
class Scopes:
    """Scope 0 is all posts, and then come the drugs and the forums."""

    drugs: list[str]
    forums: list[str]
    periods: Periods
    drugs_left_out: int
    shown: list[dict[str, Any]]

    @property
    def of_drugs(self) -> dict[str, int]:
        return {drug: scope for scope, drug in enumerate(self.drugs, 1)}

    def surveyed(self, posts: DataFrame) -> DataFrame:
        """With the columns that `views` needs. A post that is in no forum's scope has -1."""
        forum = _number(_forum(), self.forums, 1 + len(self.drugs))
        return posts.withColumns(
            {
                "forum_scope": F.coalesce(forum, F.lit(-1)),
                "month": F.coalesce("month_number", F.lit(UNDATED)),
                "draw": F.xxhash64("key"),
                "drugs": F.arrays_zip(F.col("drugs").alias("drug")),
            }
        ).drop("site", "forum", "author", "names", "month_number")

    def as_shown(self, people: Mapping[int, Mapping[int, int]]) -> dict[str, Any]:
        """`people` is by scope and period."""
        scopes = [
            shown | {"people": people[scope].get(ANY_TIME, 0), "series": self.periods.series(people[scope])}
            for scope, shown in enumerate(self.shown)
        ]
        periods = {"periods": self.periods.labels(), "unit": self.periods.unit}
        return {"scopes": scopes, "drugsLeftOut": self.drugs_left_out, **periods}


def read_posts(study: Study) -> DataFrame:
    """All that the report needs of the posts, by reporter and with no copies."""
    columns = ("site", "forum", "author", "drugs", "names", "month_number")
    return study.by_reporter(
        columns=columns, of_link=("field", "start", "end"), of_case=("stopped", "stop_reason")
    )


def read_scopes(study: Study, posts: DataFrame) -> Scopes:
    settings, found = study.settings, _largest(posts)
    if settings.drugs:
        drugs = study.drugs(settings.drugs, "report.drugs")
        drugs, drug_count = drugs[:MOST_DRUGS], len(drugs)
    else:
        drug_count = found["drug"][0].of_its_kind if found["drug"] else 0
        drugs = [row.label for row in found["drug"] if study.may_name(row.label, row.people)]
    forums = [row.label for row in found["forum"][:MOST_FORUMS]] if len(found["forum"]) > 1 else []
    periods = Periods.covering(*next(((row.first, row.last) for row in found["all"]), (None, None)))
    names = _names(posts, drugs, study.fewest_people)
    # A profile, a blog or a chat is named after a person, and nothing tells those from other forums and sites.
    titles = [forum if settings.text else f"Forum {n}" for n, forum in enumerate(forums, 1)]
    labels = [("all", "All drugs"), *(("drug", d) for d in drugs), *(("forum", f) for f in titles)]
    shown = [
        {
            "kind": kind,
            "label": clipped(label),
            "names": names[scope],
            "hasLabel": kind == "drug" and label in study.labels,
        }
        for scope, (kind, label) in enumerate(labels)
    ]
    return Scopes(drugs, forums, periods, drug_count - len(drugs), shown)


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


def _names(posts: DataFrame, drugs: list[str], fewest_people: int) -> dict[int, list[str]]:
    """What else the posts call each drug, so that a search for a brand finds it."""
    rank = F.row_number().over(Window.partitionBy("scope").orderBy(F.desc("people"), "name"))
    rows = (
        posts.selectExpr("key", "author", "inline(names)")
        .where("lower(name) != lower(drug)")
        .groupBy(_number(F.col("drug"), drugs, 1).alias("scope"), F.initcap("name").alias("name"))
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
    return F.try_element_at(F.from_json(F.lit(numbers), "map<string, int>"), value)
