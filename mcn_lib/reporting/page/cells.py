"""The report's rows. A view is a scope, a role and a level, and a cell is a concept in a view."""

from collections import Counter
from functools import cache, reduce
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, Row, Window
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.disproportion import MEASURES, SIZES
from mcn_lib.reporting.hierarchy import organ_class, rolls_up_to
from mcn_lib.reporting.page.budget import Cell, Concept, clipped
from mcn_lib.reporting.page.examples import read_examples
from mcn_lib.reporting.page.scopes import Scopes
from mcn_lib.reporting.signals import signals
from mcn_lib.reporting.study import Level, Study
from mcn_lib.terminology import Terminology

MOST_CELLS = 30_000

_LEVELS: tuple[Level, ...] = ("concept", "grouped", "rolled_up")
_MOST_URGENT, _MOST_SYNONYMS, _MOST_GROUPS = 4000, 6, 10
_SHARE_OF_AN_ECHO = 0.9
_OF_A_PAIR = (
    *("urgency", "signal", "serious", "labelled", "indication", "is_new", "first_seen", "serious_cases"),
    *(*SIZES, "expected", *MEASURES),
)


class _Place(NamedTuple):
    scope: int
    view_role: str
    level: int
    concept_id: str


def read_cells(study: Study, scopes: Scopes) -> tuple[list[Cell], dict[str, Any]]:
    """The cells, most wanted first, and how many there would be in a file of any size."""
    hits, population = _hits(study, scopes), scopes.population(study.posts)
    counts = _most_wanted(study, scopes, population, hits)

    columns = "cell int, scope int, view_role string, level int, concept_id string"
    numbered = [(number, *_place(row)) for number, row in enumerate(counts)]
    chosen = F.broadcast(study.spark.createDataFrame(numbered, columns).coalesce(1))
    link = F.struct("day", "key", "field", "start", "end", "drug", "role")
    by_month = study.kept(
        hits.join(chosen, list(_Place._fields))
        .repartition(study.partitions, "cell")
        .groupBy("cell", "scope", "reporter", "is_copy", "month_number", scopes.periods.of_post())
        .agg(F.min(link).alias("link"), F.max("author").alias("author"))
    )
    by_period = by_month.groupBy("cell", "period", "reporter").agg(F.min("link").alias("link"))
    courses = _courses(by_period, statistics.trends(population, by_month, ["scope"], ["cell"]))
    examples = read_examples(study, by_period) if study.settings.text else {}
    echoes, concept = (
        _echoes(study, counts),
        cache(lambda id_, name, watched: _concept(study, id_, name, watched)),
    )
    cells = [
        Cell(
            concept(row.concept_id, row.name, row.watched),
            [
                _view(row),
                row.posts,
                scopes.periods.series(dict(courses[number].series)),
                _rounded(courses[number], "change_per_year", "low", "high", "direction"),
                _rounded(row, *_OF_A_PAIR),
                int(_place(row) in echoes),
            ],
            examples.get(number, []),
        )
        for number, row in enumerate(counts)
    ]
    return cells, {
        "eligible": {_view(row): row.eligible for row in counts},
        "allViews": len(counts) < MOST_CELLS,
        "urgent": next((row.urgent for row in counts if row.urgency), 0),
    }


def _hits(study: Study, scopes: Scopes) -> DataFrame:
    levels = [study.hits(level).withColumn("level", F.lit(n)) for n, level in enumerate(_LEVELS)]
    if study.has_organ_classes:
        levels[-1] = levels[-1].where("concept_id != mentioned")
    else:
        general = too_general(study.terminology, study.mentioned) - set(study.watch_list)
        levels[-1] = levels[-1].where(~F.col("concept_id").isin(sorted(general)))
    in_forum = F.when(F.col("view_role") == "any", scopes.of_forum())
    return (
        reduce(DataFrame.unionByName, levels)
        .where("not is_copy")
        .withColumn("view_role", F.explode(F.array(F.lit("any"), "role")))
        .withColumn("scope", F.explode(F.array(F.lit(0), scopes.of_drug(F.col("drug")), in_forum)))
        .dropna(subset=["view_role", "scope"])
    )


def too_general(terminology: Terminology, mentioned: set[str]) -> set[str]:
    """Those above half of what is mentioned and a tenth of the terminology, such as its root."""
    below = Counter(top for id_ in mentioned for top in rolls_up_to(terminology, id_) - {id_})
    return {
        id_
        for id_, count in below.items()
        if 2 * count > len(mentioned) and 10 * len(terminology.descendants([id_])) > len(terminology.concepts)
    }


def _pairs(study: Study, scopes: Scopes) -> DataFrame:
    """The signals of concepts and of groups. What needs attention has an `urgency` above 0."""
    concepts = signals(study).withColumn("level", F.lit(0))
    groups = [signals(study, "grouped").withColumn("level", F.lit(1))] if study.groups_of else []
    last_run = len(study.manifest.runs)
    # Where a group is no signal, its concepts say all. One case that is merely off the label is noise.
    is_urgent = f"""if(level = 0,
        signal or serious or is_new or watched or (labelled <=> false and cases >= {study.settings.min_posts}),
        signal and is_group)"""
    urgency = """4 + 6 * int(serious) + 4 * int(signal) + 3 * int(labelled <=> false) + 3 * int(is_new)
        + 3 * int(watched) - 3 * int(indication)"""
    return (
        reduce(DataFrame.unionByName, [concepts, *groups])
        .withColumns(
            {
                "scope": scopes.of_drug(F.col("drug")),
                "view_role": F.lit("reaction"),
                "is_new": (F.col("first_run") == last_run) & F.lit(last_run > 1),
                "is_group": F.col("concept_id").isin(sorted(_groups(study))),
                "first_seen": F.col("first_seen").cast("string"),
            }
        )
        .withColumn("urgency", F.expr(f"if({is_urgent}, {urgency}, 0)"))
        .select(*_Place._fields, *_OF_A_PAIR)
    )


def _most_wanted(study: Study, scopes: Scopes, population: DataFrame, hits: DataFrame) -> list[Row]:
    """What is watched or needs attention, and then the top of every view, deeper into larger and more useful ones."""
    counted = statistics.counts(population, hits, ["scope"], _Place._fields[1:])
    is_serious = F.col("concept_id").isin(sorted(study.serious & study.mentioned | _serious_groups(study)))
    shown = (
        counted.join(F.broadcast(study.concepts), "concept_id")
        .join(_pairs(study, scopes), list(_Place._fields), "left")
        .where(study.is_shown() | is_serious | F.expr("serious or is_new"))
    )
    view = Window.partitionBy("scope", "view_role", "level")
    urgent = Window.partitionBy(F.expr("if(urgency > 0, -1, scope)"))
    rank = F.row_number().over(view.orderBy(F.desc("posts"), "concept_id"))
    lesser = "if(view_role in ('any', 'reaction'), 1, 3) * if(level = 2, 3, 1) / pow(total_posts, 0.25)"
    ranked = shown.withColumns(
        {
            "wait": rank * F.expr(lesser),
            "eligible": F.count("*").over(view),
            "turn": F.row_number().over(urgent.orderBy(F.desc("urgency"), F.desc("posts"), *_Place._fields)),
            "urgent": F.count("*").over(urgent),
        }
    )
    is_first = F.expr(f"coalesce(urgency, 0) > 0 and turn <= {_MOST_URGENT}")
    return (
        ranked.orderBy(
            F.desc("watched"), F.when(is_first, F.col("turn")).asc_nulls_last(), "wait", *_Place._fields
        )
        .limit(MOST_CELLS)
        .select(*_Place._fields, "name", "watched", "posts", "eligible", "urgent", *_OF_A_PAIR)
        .collect()
    )


def _groups(study: Study) -> dict[str, frozenset[str]]:
    return {group.group_id: group.members for groups in study.groups_of.values() for group in groups}


def _serious_groups(study: Study) -> set[str]:
    return {id_ for id_, members in _groups(study).items() if members & study.mentioned <= study.serious}


def _courses(by_period: DataFrame, trends: DataFrame) -> dict[int, Row]:
    """Each cell's `series`, with its trend."""
    series = by_period.groupBy("cell", "period").count().groupBy("cell")
    rows = series.agg(F.collect_list(F.struct("period", "count")).alias("series")).join(
        trends, "cell", "left"
    )
    wanted = rows.select("cell", "series", "change_per_year", "low", "high", "direction")
    return {row.cell: row for row in wanted.collect()}


def _echoes(study: Study, counts: list[Row]) -> set[_Place]:
    """A broader concept with hardly more people than one of its children says nothing new."""
    terminology = study.terminology
    posts = {_place(row): row.posts for row in counts if _LEVELS[row.level] == "rolled_up"}
    return {
        above
        for place, count in posts.items()
        for parent in terminology.nodes[place.concept_id].parents
        if (above := place._replace(concept_id=parent)) in posts
        and count >= _SHARE_OF_AN_ECHO * posts[above]
        and parent not in study.watch_list
        and place.concept_id not in terminology.ancestors(parent)
    }


def _concept(study: Study, id_: str, name: str, watched: bool) -> Concept:
    if (concept := study.terminology.by_id.get(id_)) is None:
        return Concept(clipped(id_), clipped(name), watched=watched, is_group=True)
    soc = organ_class(study.terminology, id_)
    return Concept(
        *(clipped(id_), clipped(name), soc and clipped(soc), watched, id_ in study.serious),
        groups=tuple(clipped(group.group_id) for group in study.groups_of.get(id_, [])[:_MOST_GROUPS]),
        synonyms=tuple(clipped(synonym, 60) for synonym in concept.synonyms[:_MOST_SYNONYMS]),
    )


def _rounded(row: Row, *names: str) -> list[Any] | None:
    def short(value: Any) -> Any:
        if isinstance(value, float):
            return float(f"{value:.4g}")
        return int(value) if isinstance(value, bool) else value

    return None if row[names[0]] is None else [short(row[name]) for name in names]


def _place(row: Row) -> _Place:
    return _Place(*(row[name] for name in _Place._fields))


def _view(row: Row) -> str:
    return f"{row.scope} {row.view_role} {row.level}"
