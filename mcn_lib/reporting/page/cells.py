"""The report's rows. A cell is a concept in a view, which is a scope, a role and a level."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from mcn_lib.reporting import statistics
from mcn_lib.reporting.disproportion import MEASURES, SIZES
from mcn_lib.reporting.hierarchy import organ_class, rolls_up_to
from mcn_lib.reporting.page.budget import Cell, Concept, clipped
from mcn_lib.reporting.page.examples import read_examples
from mcn_lib.reporting.page.scopes import ANY_TIME, Scopes
from mcn_lib.reporting.page.views import LEVELS, Views, drawn
from mcn_lib.reporting.shards import UNDATED, summed
from mcn_lib.reporting.signals import signals
from mcn_lib.reporting.study import Study
from mcn_lib.reporting.survey import Survey
from mcn_lib.terminology import Terminology

MOST_CELLS = 30_000

_MOST_URGENT, _MOST_SYNONYMS, _MOST_GROUPS = 4000, 6, 10
_SHARE_OF_AN_ECHO = 0.9
_VIEW = ["scope", "view_role", "level"]
_PLACE = [*_VIEW, "concept_id"]
_FLAGS = ("signal", "serious", "labelled", "indication", "is_new")
_OF_A_PAIR = ["urgency", *_FLAGS, "first_seen", "serious_cases", *SIZES, "expected", *MEASURES]
_WHOLE = ("urgency", *_FLAGS, "serious_cases", *SIZES)


def read_cells(study: Study, scopes: Scopes, survey: Survey) -> tuple[list[Cell], dict[str, Any]]:
    """The cells, most wanted first, and facts: the scopes, and how many cells a file of any size would hold."""
    views, pairs = _views(study, scopes), _pairs(study, scopes, survey)
    sums = (partial(summed, by=by) for by in (["place"], ["scope", "period"], ["scope", "month"]))
    counts, by_period, by_month = survey.ask(views.counts, *sums)()
    chosen = _most_wanted(study, counts.assign(**views.parts(counts.place.to_numpy())), pairs(), by_period)

    question = partial(views.courses, chosen.place.to_numpy(), study.settings.text)
    courses, offered = survey.ask(question, partial(summed, by=["cell", "period"]), drawn)()
    series, trends = _by_period(courses, "cell"), _trends(chosen, courses, by_month)
    examples, echoes = read_examples(study, offered), _echoes(study, chosen)
    figures = _rounded(chosen.loc[chosen.urgency.notna(), _OF_A_PAIR])
    concept = cache(partial(_concept, study))
    names = [f"{scope} {role} {level}" for scope, role, level in chosen[_VIEW].itertuples(index=False)]
    cells = [
        Cell(
            concept(id_, name, watched),
            [view, posts, scopes.periods.series(series[n]), trends.get(n), figures.get(n), int(n in echoes)],
            examples.get(n, []),
        )
        for n, id_, name, watched, posts, view in chosen[["concept_id", "name", "watched", "posts"]]
        .assign(view=names)
        .itertuples()
    ]
    return cells, {
        **scopes.as_shown(_by_period(by_period, "scope")),
        "eligible": dict(zip(names, chosen.eligible, strict=True)),
        "allViews": len(chosen) < MOST_CELLS,
        "urgent": next(iter(chosen.urgent[chosen.urgency.fillna(0) > 0]), 0),
    }


def _views(study: Study, scopes: Scopes) -> Views:
    general = set() if study.has_organ_classes else too_general(study.terminology, study.mentioned)
    general -= set(study.watch_list)
    rows = [
        (mentioned, number, id_)
        for number, level in enumerate(LEVELS)
        for mentioned, id_ in study.counted_for(level)
        if level != "rolled_up" or not (id_ == mentioned if study.has_organ_classes else id_ in general)
    ]
    counted_for = pd.DataFrame(rows, columns=["mentioned", "level", "concept"])
    numbers, concepts = pd.factorize(counted_for.concept, sort=True)
    return Views(list(concepts), counted_for.assign(concept=numbers), scopes.of_drugs, scopes.periods)


def too_general(terminology: Terminology, mentioned: set[str]) -> set[str]:
    """Those above half of what is mentioned and a tenth of the terminology, such as its root."""
    below = Counter(top for id_ in mentioned for top in rolls_up_to(terminology, id_) - {id_})
    return {
        id_
        for id_, count in below.items()
        if 2 * count > len(mentioned) and 10 * len(terminology.descendants([id_])) > len(terminology.concepts)
    }


def _pairs(study: Study, scopes: Scopes, survey: Survey) -> Callable[[], pd.DataFrame]:
    """The signals of concepts and of groups. What needs attention has an `urgency` above 0."""
    tables = [signals(study, survey, level) for level in LEVELS[: 2 if study.groups_of else 1]]

    def table() -> pd.DataFrame:
        pairs = pd.concat([own().assign(level=level) for level, own in enumerate(tables)], ignore_index=True)
        pairs = pairs[pairs.drug.isin(scopes.drugs)]
        last_run, is_concept = len(study.manifest.runs), pairs.level == 0
        is_new = (pairs.first_run == last_run) & (last_run > 1)
        is_off_label = is_concept & ~pairs.labelled.fillna(True).astype(bool)
        # Where a group is no signal, its concepts say all. One case that is merely off the label is noise.
        is_urgent = np.where(
            is_concept,
            pairs.signal
            | pairs.serious
            | is_new
            | pairs.watched
            | (is_off_label & (pairs.cases >= study.settings.min_posts)),
            pairs.signal & pairs.concept_id.isin(list(_groups(study))),
        )
        urgency = 4 + 6 * pairs.serious + 4 * pairs.signal + 3 * is_new + 3 * pairs.watched
        urgency += 3 * is_off_label - 3 * pairs.indication
        return pairs.assign(
            scope=pairs.drug.map(scopes.of_drugs).astype("int64"),
            view_role="reaction",
            is_new=is_new,
            first_seen=pairs.first_seen.astype(str),
            urgency=urgency * is_urgent,
        )[[*_PLACE, *_OF_A_PAIR]].astype(dict.fromkeys(_WHOLE, "Int64"))

    return table


def _most_wanted(
    study: Study, counts: pd.DataFrame, pairs: pd.DataFrame, people: pd.DataFrame
) -> pd.DataFrame:
    """What is watched or needs attention, and then the top of every view, deeper into larger and more useful ones."""
    about = study.described(study.mentioned)[["concept_id", "name", "watched"]]
    counts = counts.merge(about, on="concept_id")
    is_serious = counts.concept_id.isin(study.serious & study.mentioned | _serious_groups(study))
    is_shown = (counts.posts >= study.settings.min_posts) | counts.watched | is_serious
    marked = counts[_PLACE].merge(
        pairs.loc[pairs.serious + pairs.is_new > 0, _PLACE], how="left", indicator=True
    )
    shown = counts[is_shown | (marked["_merge"] == "both")].merge(pairs, how="left", on=_PLACE)
    shown = shown.sort_values(["posts", "place"], ascending=[False, True])

    views, totals = shown.groupby(_VIEW), people[people.period == ANY_TIME]
    roots = {scope: total**0.25 for scope, total in zip(totals.scope, totals.people, strict=True)}
    lesser = np.where(shown.view_role.isin(["any", "reaction"]), 1, 3) * np.where(shown.level == 2, 3, 1)
    urgency = shown.urgency.fillna(0).astype("int64")
    turn = urgency[urgency > 0].rank(method="first", ascending=False)
    ranked = shown.assign(
        wait=(views.cumcount() + 1) * (lesser / shown.scope.map(roots)),
        eligible=views.place.transform("size"),
        turn=turn[turn <= _MOST_URGENT],
        urgent=len(turn),
    )
    order = {"watched": False, "turn": True, "wait": True, "place": True}
    return ranked.sort_values(list(order), ascending=list(order.values()), ignore_index=True).head(MOST_CELLS)


def _groups(study: Study) -> dict[str, frozenset[str]]:
    return {group.group_id: group.members for groups in study.groups_of.values() for group in groups}


def _serious_groups(study: Study) -> set[str]:
    return {id_ for id_, members in _groups(study).items() if members & study.mentioned <= study.serious}


def _by_period(counts: pd.DataFrame, owner: str) -> dict[int, dict[int, int]]:
    found = defaultdict[int, dict[int, int]](dict)
    for number, period, people in zip(counts[owner], counts.period, counts.people, strict=True):
        found[number][period] = people
    return found


def _trends(cells: pd.DataFrame, courses: pd.DataFrame, by_month: pd.DataFrame) -> dict[int, list[Any]]:
    """For the cells that have one: the change in a year, its bounds and its direction."""
    dated = by_month[by_month.month != UNDATED]
    dated = dated[dated.duplicated("scope", keep=False)]

    def total(values: pd.Series) -> pd.Series:
        return (values * dated.people).groupby(dated.scope).sum()

    people = dated.groupby("scope").people.sum()
    mean = total(dated.month) / people / 12
    squares = total((dated.month / 12 - dated.scope.map(mean)) ** 2)
    own = courses.groupby("cell")[["months", "sum_of_months"]].sum().join(cells.scope)
    own = own[(own.months > 0) & own.scope.isin(people.index)]
    of_scope = (own.scope.map(figure) for figure in (people, mean, squares))
    slope, low, high, is_clear = statistics.trend(own.months, own.sum_of_months / own.months / 12, *of_scope)
    direction = (slope > 0).map({True: "rising", False: "falling"}).where(is_clear)
    return _rounded(pd.DataFrame({"slope": slope, "low": low, "high": high, "direction": direction}))


def _echoes(study: Study, cells: pd.DataFrame) -> set[int]:
    """A broader concept with hardly more people than one of its children says nothing new."""
    terminology, rolled_up = study.terminology, cells[cells.level == LEVELS.index("rolled_up")]
    found = {(c.scope, c.view_role, c.concept_id): c for c in rolled_up[[*_PLACE, "posts"]].itertuples()}
    ancestors = cache(terminology.ancestors)
    return {
        above.Index
        for (scope, role, id_), cell in found.items()
        for parent in terminology.nodes[id_].parents
        if (above := found.get((scope, role, parent)))
        and cell.posts >= _SHARE_OF_AN_ECHO * above.posts
        and parent not in study.watch_list
        and id_ not in ancestors(parent)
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


def _rounded(table: pd.DataFrame) -> dict[int, list[Any]]:
    """Each row as JSON, by its index."""
    rows = table.astype(object).where(table.notna(), None).itertuples()
    return {n: [float(f"{v:.4g}") if isinstance(v, float) else v for v in values] for n, *values in rows}
