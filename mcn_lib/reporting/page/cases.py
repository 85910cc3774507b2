"""The report's serious cases, and why people stop, with some of those who say so."""

from collections.abc import Callable, Mapping, Set
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from pyspark.sql import Row

from mcn_lib.reporting.cases.choosing import FOR_SHOWING, in_full, standing_cases
from mcn_lib.reporting.cases.listing import NOT_STATED
from mcn_lib.reporting.excerpts import quotation, web_address
from mcn_lib.reporting.page.budget import clipped
from mcn_lib.reporting.page.examples import source
from mcn_lib.reporting.page.scopes import Scopes
from mcn_lib.reporting.shards import UNDATED, Shard, first_rows, summed
from mcn_lib.reporting.study import Study
from mcn_lib.reporting.survey import Survey

_MOST_SERIOUS, _MOST_STOPPED, _MOST_OF_A_REASON, _MOST_REASONS, _MOST_REACTIONS = 2000, 1000, 5, 25, 30
_UNNAMED = "A drug that this copy does not name"
_SHOWN, _REASON = [*FOR_SHOWING, "own_scope", "is_new"], ["scope", "reason"]

_most_serious = partial(first_rows, by=["is_old", "gravity", "days_before", "case_id"], most=_MOST_SERIOUS)


class Cases(NamedTuple):
    """Each list has the most wanted first."""

    serious: list[dict[str, Any]]
    stopped: list[dict[str, Any]]
    reasons: list[list[Any]]
    """The scope, the reason and how many gave it."""
    totals: dict[int, list[int]]
    """For each scope, its serious cases, the new ones among those, and the people who stopped."""


def ask_for_cases(study: Study, scopes: Scopes, survey: Survey) -> Callable[[], Cases]:
    settings = study.settings
    question = partial(
        _of_shard, study.labels, scopes.of_drugs, bool(settings.drugs), len(study.manifest.runs)
    )
    sums = (partial(summed, by=by) for by in (["scope"], _REASON, _REASON))
    answer = survey.ask(question, *sums, _most_serious, _first_of_a_reason)

    def cases() -> Cases:
        totals, reasons, people, serious, telling = answer()
        stopped = _telling_why(telling, people[people.people >= settings.min_posts])
        stopped = stopped if settings.text else stopped[:0]
        shown = [_case(row, study) for row in in_full(study, pd.concat([serious[_SHOWN], stopped[_SHOWN]]))]
        reasons = reasons[reasons.people >= settings.min_posts].sort_values(
            ["people", "reason"], ascending=[False, True]
        )
        reasons = reasons.assign(turn=reasons.groupby("scope").cumcount()).sort_values(["turn", "scope"])
        return Cases(
            shown[: len(serious)],
            shown[len(serious) :],
            [
                [r.scope, clipped(r.reason), r.people]
                for r in reasons[reasons.turn < _MOST_REASONS].itertuples()
            ],
            {scope: counts for scope, *counts in totals.itertuples(index=False)},
        )

    return cases


def _of_shard(
    labels: Mapping[str, Set[str]], scopes: Mapping[str, int], only_those: bool, last_run: int, shard: Shard
) -> list[pd.DataFrame]:
    cases = standing_cases(shard, labels)
    cases = cases.assign(
        own_scope=pd.Series([scopes.get(drug, 0) for drug in cases.drug], cases.index, "int64"),
        is_new=(cases.changed_run == last_run) & (last_run > 1),
    )
    cases = cases[(cases.serious | cases.stopped) & ((cases.own_scope > 0) | (not only_those))]
    of_drugs = cases[cases.own_scope > 0]
    in_scopes = pd.concat(
        [cases.assign(scope=0), of_drugs.assign(scope=of_drugs.own_scope)], ignore_index=True
    )
    counts = {"serious": in_scopes.serious, "new": in_scopes.serious & in_scopes.is_new}
    counts["stopped"] = in_scopes.stopped & ~in_scopes.duplicated(["scope", "reporter", "stopped"])

    # A case that gives no reason is an example of that, though its reporter counts for it only if none of theirs does.
    given = in_scopes[in_scopes.stopped].explode("stop_reason").rename(columns={"stop_reason": "reason"})
    given = given.assign(reason=given.reason.where(given.reason.notna(), ""), people=1).sort_values("case_id")
    given = given.drop_duplicates([*_REASON, "reporter"])
    counted = given[(given.reason != "") | ~given.duplicated(["scope", "reporter"], keep=False)]
    counted = counted.assign(reason=counted.reason.where(counted.reason != "", NOT_STATED))
    serious = cases[cases.serious]
    serious = serious[[*_SHOWN, "gravity"]].assign(
        is_old=~serious.is_new, days_before=-serious.day.where(serious.day != UNDATED, 0)
    )
    return [
        summed(in_scopes[["scope"]].assign(**counts), ["scope"]),
        *(summed(rows[[*_REASON, "people"]], _REASON) for rows in (counted, given)),
        _most_serious(serious),
        _first_of_a_reason(given[[*_REASON, *_SHOWN]]),
    ]


def _first_of_a_reason(cases: pd.DataFrame) -> pd.DataFrame:
    """Drawn by their ids, which are hashes."""
    return cases.sort_values("case_id").groupby(_REASON).head(_MOST_OF_A_REASON)


def _telling_why(cases: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """One for each scope and reason, the commonest first, and then a second."""
    cases = cases.assign(turn=cases.groupby(_REASON).cumcount() + 1).merge(people, on=_REASON)
    waiting = cases.assign(wait=cases.turn - 1 + cases.turn / cases.people).sort_values(["wait", "case_id"])
    return waiting.drop_duplicates("case_id").head(_MOST_STOPPED)


def _case(row: Row, study: Study) -> dict[str, Any]:
    """What is empty is left out. With no text, it holds only the terminology's words and mcn's."""
    has_text, unlabelled = study.settings.text, row.unlabelled or []
    is_edited = row.first_run < row.changed_run
    case = {
        "scope": row.own_scope,
        "drug": None if row.own_scope else clipped(row.drug) if has_text else _UNNAMED,
        "status": row.is_new and ("edited" if is_edited else "new"),
        "followUp": row.follow_up,
        "review": row.review,
        "why": list(map(clipped, row.why_serious[:_MOST_REACTIONS])),
        "reactions": [[clipped(r.name), int(r.name in unlabelled)] for r in row.reactions[:_MOST_REACTIONS]],
        "outcome": row.outcome and clipped(row.outcome),
        "reasons": row.stopped and list(map(clipped, row.stop_reason[:_MOST_REACTIONS] or [NOT_STATED])),
        "also": [name for name in ("pregnancy", "overdose", "misuse") if row[name]],
    }
    if has_text:
        grave = row.serious_words.split("; ") if row.serious_words else []
        said = [reaction.words for reaction in row.reactions if reaction.words][:_MOST_REACTIONS]
        text = quotation(next(iter(grave + said), None), row.title, row.text)
        # Words that the quotation hides, such as an address, must not come back as marks.
        marks = [words for words in dict.fromkeys(grave + said) if words in text]
        case |= {"id": row.case_id, "day": row.day and str(row.day), "text": text, "marks": marks}
        case |= {"source": source(row.asDict()), "url": web_address(row.url), "carer": row.carer}
        for name in ("age", "sex", "dose", "onset", "condition"):
            case[name] = row[name] and quotation(None, None, clipped(row[name]))
    return {name: value for name, value in case.items() if value}
