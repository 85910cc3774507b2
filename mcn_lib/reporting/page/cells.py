"""The report's rows. A view is a scope, a role and whether counts roll up, and a cell is a concept in a view."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, Row, Window
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.excerpts import READ, excerpt
from mcn_lib.reporting.linked import utc_day
from mcn_lib.reporting.page.budget import Cell, Concept, Example, clipped
from mcn_lib.reporting.page.scopes import Scopes
from mcn_lib.reporting.passages import field_texts, with_passages
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key

MOST_CELLS, MOST_EXAMPLES = 30_000, 80_000

_MOST_EXAMPLES_OF_A_CELL = 30
_LONGEST_URL = 300
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


class _Place(NamedTuple):
    scope: int
    view_role: str
    rolled_up: bool
    concept_id: str


_VIEW = _Place._fields[:3]


def read_cells(study: Study, scopes: Scopes) -> tuple[list[Cell], dict[str, int]]:
    """The cells, most wanted first, and how many each view would have in a file of any size."""
    hits = (
        study.hits()
        .withColumn("view_role", F.explode(F.array(F.lit("any"), "role")))
        .dropna(subset="view_role")
    )
    if study.has_organ_classes:
        hits = hits.where("not rolled_up or concept_id != mentioned")
    in_forum = F.when(F.col("view_role") == "any", scopes.of_forum())
    in_scopes = hits.withColumn(
        "scope", F.explode(F.array(F.lit(0), scopes.of_drug(F.col("drug")), in_forum))
    )
    in_scopes, population = in_scopes.where("scope is not null"), scopes.population(study.posts)
    counts, eligible = _without_echoes(study, _most_wanted(study, population, in_scopes))

    columns = "cell int, scope int, view_role string, rolled_up boolean, concept_id string"
    numbered = [(number, *_place(row)) for number, row in enumerate(counts)]
    chosen = F.broadcast(study.spark.createDataFrame(numbered, columns).coalesce(1))
    of_posts = (
        in_scopes.join(chosen, list(_Place._fields))
        .groupBy("cell", "scope", "key", "month_number", "is_copy", scopes.periods.of_post())
        .agg(F.min(F.struct("field", "start", "end", "drug", "role")).alias("link"))
        .coalesce(study.partitions)
        .persist()
    )
    try:
        series = {cell: dict(by_period) for cell, by_period in _series(of_posts)}
        trends = {
            row.cell: row for row in statistics.trends(population, of_posts, ["scope"], ["cell"]).collect()
        }
        examples = _examples(study, of_posts) if study.settings.text else {}
    finally:
        of_posts.unpersist()
    ratios = statistics.odds_ratios(study.posts, hits, _Place._fields[1:], study.comparator)
    ratios = ratios.withColumn("scope", scopes.of_drug(F.col("drug"))).join(chosen, list(_Place._fields))
    odds = {
        row.cell: row for row in ratios.join(study.concepts, "concept_id").where(study.is_shown()).collect()
    }
    cells = [
        Cell(
            Concept(
                clipped(row.concept_id),
                clipped(row.name),
                row.organ_class and clipped(row.organ_class),
                row.watched,
            ),
            _figures(row, scopes.periods.series(series[number]), trends.get(number), odds.get(number)),
            examples.get(number, []),
        )
        for number, row in enumerate(counts)
    ]
    return cells, eligible


def _most_wanted(study: Study, population: DataFrame, hits: DataFrame) -> list[Row]:
    """Watched concepts, and then the top of every view, reaching deeper into larger and more useful views."""
    counted = statistics.counts(population, hits, ["scope"], _Place._fields[1:])
    shown = counted.join(F.broadcast(study.concepts), "concept_id").where(study.is_shown())
    view = Window.partitionBy(*_VIEW)
    rank = F.row_number().over(view.orderBy(F.desc("posts"), "concept_id"))
    lesser = F.expr(
        "if(view_role in ('any', 'reaction'), 1, 3) * if(rolled_up, 2, 1) / pow(total_posts, 0.25)"
    )
    ranked = shown.withColumns({"wait": rank * lesser, "eligible": F.count("*").over(view)})
    return ranked.orderBy(F.desc("watched"), "wait", *_Place._fields).limit(MOST_CELLS).collect()


def _without_echoes(study: Study, counts: list[Row]) -> tuple[list[Row], dict[str, int]]:
    """A broader concept with the very posts of one of its children says nothing new."""
    nodes, posts = study.terminology.nodes, {_place(row): row.posts for row in counts if row.rolled_up}
    echoes = {
        above
        for place, count in posts.items()
        for parent in nodes[place.concept_id].parents
        if posts.get(above := place._replace(concept_id=parent)) == count
        and parent not in study.watch_list
        and place.concept_id not in study.terminology.ancestors(parent)
    }
    eligible = {_view(row): row.eligible for row in counts}
    for echo in echoes:
        eligible[_view(echo)] -= 1
    return [row for row in counts if _place(row) not in echoes], eligible


def _series(of_posts: DataFrame) -> list[Row]:
    by_period = of_posts.groupBy("cell", "period").count()
    return by_period.groupBy("cell").agg(F.collect_list(F.struct("period", "count"))).collect()


def _examples(study: Study, of_posts: DataFrame) -> dict[int, list[Example]]:
    """Drawn by a hash, so that none is picked for what it says: one from each period, and then a second."""
    draw = ("is_copy", F.xxhash64("key"))
    in_period = F.row_number().over(Window.partitionBy("cell", "period").orderBy(*draw))
    in_cell = F.row_number().over(Window.partitionBy("cell").orderBy("turn", *draw))
    drawn = (
        of_posts.withColumn("turn", in_period)
        .where(F.col("turn") <= _MOST_EXAMPLES_OF_A_CELL)
        .withColumn("number", in_cell)
        .where(F.col("number") <= _MOST_EXAMPLES_OF_A_CELL)
        .orderBy(F.expr("cast(number - 1 as long) * (cell + 1)"), "cell")
        .limit(MOST_EXAMPLES)
        .select("cell", "number", "key", "period", "link.*")
    )
    day = utc_day("unix_seconds(date)").cast("string").alias("day")
    short_url = F.when(F.length("url") <= _LONGEST_URL, F.col("url")).alias("url")
    posts = study.stored.select(post_key(), "site", "forum", "post_id", short_url, day)
    rows = with_passages(
        posts.join(F.broadcast(drawn), "key"),
        field_texts(study.stored),
        before=(f"start - {READ}", "start"),
        span=("start", f"least(`end`, start + {READ})"),
        after=("`end`", f"`end` + {READ}"),
    )
    examples = defaultdict(list)
    for row in sorted(rows.collect(), key=lambda row: row.number):
        source = " · ".join(clipped(part, 60) for part in (row.site, row.forum, row.post_id) if part)
        url = row.url if _WEB_ADDRESS.match(row.url or "") else None
        about = (row.period, row.day, row.drug and clipped(row.drug), row.role, source, url)
        examples[row.cell].append(Example(*excerpt(row.before, row.span, row.after), *about))
    return examples


def _figures(count: Row, series: list[int], trend: Row | None, odds: Row | None) -> list[Any]:
    def rounded(row: Row | None, *names: str) -> list[Any] | None:
        if row is None or row[names[0]] is None:
            return None
        return [float(f"{row[name]:.4g}") if isinstance(row[name], float) else row[name] for name in names]

    sizes = ("posts", "total_posts", "comparator_posts", "comparator_total_posts")
    return [
        _view(count),
        rounded(count, "posts", "authors", "unknown_author_posts", "low", "high"),
        series,
        rounded(trend, "change_per_year", "low", "high", "direction"),
        rounded(odds, "odds_ratio", "low", "high", *sizes),
    ]


def _place(row: Row) -> _Place:
    return _Place(*(row[name] for name in _Place._fields))


def _view(cell: Row | _Place) -> str:
    return f"{cell.scope} {cell.view_role} {int(cell.rolled_up)}"
