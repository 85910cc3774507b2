"""The report's serious cases, and why people stop, with some of those who say so."""

from typing import Any, NamedTuple

from pyspark.sql import DataFrame, Row, Window
from pyspark.sql import functions as F

from mcn_lib.reporting.cases.listing import NOT_STATED, each_case, stops
from mcn_lib.reporting.excerpts import quotation, web_address
from mcn_lib.reporting.page.budget import clipped
from mcn_lib.reporting.page.examples import source
from mcn_lib.reporting.page.scopes import Scopes
from mcn_lib.reporting.passages import quotable_words
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key

_MOST_SERIOUS, _MOST_STOPPED, _MOST_OF_A_REASON, _MOST_REASONS, _MOST_REACTIONS = 2000, 1000, 5, 25, 30
_UNNAMED = "A drug that this copy does not name"


class Cases(NamedTuple):
    """Each list has the most wanted first."""

    serious: list[dict[str, Any]]
    stopped: list[dict[str, Any]]
    reasons: list[list[Any]]
    """The scope, the reason and how many gave it."""
    totals: dict[int, list[int]]
    """For each scope, its serious cases, the new ones among those, and the people who stopped."""


def read_cases(study: Study, scopes: Scopes) -> Cases:
    last_run = len(study.manifest.runs)
    cases = each_case(study).where("serious or stopped").withColumn("scope", scopes.of_drug(F.col("drug")))
    cases = cases.where("scope is not null") if study.settings.drugs else cases
    is_new = (F.col("changed_run") == last_run) & F.lit(last_run > 1)
    cases = study.kept(cases.withColumn("is_new", is_new))
    in_scopes = cases.withColumn("scope", F.explode(F.array(F.lit(0), "scope"))).where("scope is not null")

    counts = (
        "count_if(serious)",
        "count_if(serious and is_new)",
        "count(distinct if(stopped, reporter, null))",
    )
    totals = {scope: rest for scope, *rest in in_scopes.groupBy("scope").agg(*map(F.expr, counts)).collect()}
    order = F.expr("""struct(not is_new, not outcome <=> 'died', coalesce(size(unlabelled), 0) <= 0,
        -coalesce(unix_date(day), 0), case_id)""")
    listed = cases.where("serious").withColumn("order", order).orderBy("order").limit(_MOST_SERIOUS)
    if study.settings.text:
        listed = listed.unionByName(cases.join(_telling_why(study, in_scopes), "case_id"), True)
        posts = study.stored.select(
            post_key(), "site", "forum", "post_id", "url", "condition", *quotable_words()
        )
        listed = posts.join(F.broadcast(listed), "key")
    rows = listed.collect()
    serious = sorted((row for row in rows if row.order), key=lambda row: row.order)
    stopped = sorted((row for row in rows if not row.order), key=lambda row: (row.wait, row.case_id))
    return Cases(
        [_case(row, study) for row in serious],
        [_case(row, study) for row in stopped],
        _reasons(study, in_scopes),
        totals,
    )


def _reasons(study: Study, in_scopes: DataFrame) -> list[list[Any]]:
    rank = F.row_number().over(Window.partitionBy("drug").orderBy(F.desc("cases"), "reason"))
    rows = (
        stops(in_scopes.withColumn("drug", F.col("scope")))
        .where(F.col("cases") >= study.settings.min_posts)
        .withColumn("rank", rank)
        .where(F.col("rank") <= _MOST_REASONS)
        .collect()
    )
    rows.sort(key=lambda row: (row.rank, row.drug))
    return [[row.drug, clipped(row.reason), row.cases] for row in rows]


def _telling_why(study: Study, in_scopes: DataFrame) -> DataFrame:
    """The `case_id` and `wait` of a few cases for each scope and reason, drawn by that id, which is a hash."""
    reason = Window.partitionBy("scope", "reason")
    return (
        in_scopes.where("stopped")
        .select("scope", "reporter", "case_id", F.explode_outer("stop_reason").alias("reason"))
        .groupBy("scope", "reason", "reporter")
        .agg(F.min("case_id").alias("case_id"))
        .withColumn("people", F.count("*").over(reason))
        .withColumn("turn", F.row_number().over(reason.orderBy("case_id")))
        .where((F.col("people") >= study.settings.min_posts) & (F.col("turn") <= _MOST_OF_A_REASON))
        .groupBy("case_id")
        .agg(F.expr("min(turn - 1 + turn / people)").alias("wait"))
        .orderBy("wait", "case_id")
        .limit(_MOST_STOPPED)
    )


def _case(row: Row, study: Study) -> dict[str, Any]:
    """What is empty is left out. With no text, it holds only the terminology's words and mcn's."""
    has_text, unlabelled = study.settings.text, row.unlabelled or []
    is_edited = row.first_run < row.changed_run
    case = {
        "scope": row.scope,
        "drug": None if row.scope else clipped(row.drug) if has_text else _UNNAMED,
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
        case |= {"source": source(row), "url": web_address(row.url), "carer": row.carer}
        for name in ("age", "sex", "dose", "onset", "condition"):
            case[name] = row[name] and quotation(None, None, clipped(row[name]))
    return {name: value for name, value in case.items() if value}
