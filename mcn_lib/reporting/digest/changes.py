"""What has changed since a run."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, TypeVar

import pandas as pd
from pyspark.sql import Row
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.cases.choosing import FOR_SHOWING, in_full, standing_cases
from mcn_lib.reporting.digest.contents import Digest, Pair, SeriousCase, Totals, counted
from mcn_lib.reporting.digest.memory import seen
from mcn_lib.reporting.disproportion import PAIR
from mcn_lib.reporting.excerpts import quotation, web_address
from mcn_lib.reporting.runs import drift, rejections
from mcn_lib.reporting.shards import Shard, first_rows
from mcn_lib.reporting.signals import compared, signals
from mcn_lib.reporting.study import Study
from mcn_lib.reporting.survey import Survey
from mcn_lib.scoring.manifest import Run

MOST_CASES, MOST_PAIRS = 500, 2000

_Item = TypeVar("_Item", SeriousCase, Pair)
_UNNAMED = "A drug that few people named"
_WORRYING_SHARE = 0.5


def read_changes(study: Study, since: int, recalled: pd.DataFrame | None) -> tuple[Digest, pd.DataFrame]:
    """The digest, and what it saw. `recalled` is what the digest of run `since` saw."""
    runs, drugs = study.manifest.runs[since:], study.drugs(study.settings.drugs, "report.drugs")

    def chosen(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows.drug.isin(drugs)] if drugs else rows

    survey = study.survey(study.by_reporter(copies=recalled is None, columns=["size(drugs) as drug_count"]))
    today, serious = signals(study, survey), _serious(study, survey, drugs, since, recalled)
    orphans = _orphans(study, survey, since)
    before = chosen(_worked_out(study, survey, since)) if recalled is None else recalled
    table, (marks, first) = chosen(today()), serious()

    cases = [_serious_case(row, since, study.settings.text) for row in in_full(study, first)]
    case_count = int(marks.is_unseen.sum())
    pairs, pair_count = _first_pairs(table, before[before.kind == "pair"])
    appeared, went = _signal_changes(table, before[before.kind == "signal"])
    totals = Totals(
        serious_cases=case_count,
        first_pairs=pair_count,
        signals_appeared=len(appeared),
        signals_went=len(went),
    )
    read, deleted = (sum(getattr(run.counts, name) for run in runs) for name in ("rows_read", "deleted"))
    trouble = list(_trouble(study, runs, since, orphans()))
    shown = _concealer(study, {item.drug for items in (cases, pairs, appeared, went) for item in items})
    digest = Digest(
        summary=_summary(since, len(study.manifest.runs), totals, trouble, read),
        since_run=since,
        last_run=len(study.manifest.runs),
        finished=study.manifest.runs[-1].finished,
        drugs=drugs,
        posts_read=read,
        posts_deleted=deleted,
        totals=totals,
        serious_cases=shown(cases),
        first_pairs=shown(pairs),
        signals_appeared=shown(appeared[:MOST_PAIRS]),
        signals_went=shown(went[:MOST_PAIRS]),
        trouble=trouble,
        notes=list(_notes(study, since, deleted, is_exact=recalled is not None)),
    )
    return digest, seen(marks, table, table)


def _worked_out(study: Study, survey: Survey, since: int) -> pd.DataFrame:
    """The pairs and signals that a digest of that run would have seen, as far as today's posts can tell."""

    def pairs_of(shard: Shard) -> list[pd.DataFrame]:
        links = shard.inline("links")
        is_a_pair = (links.changed_run <= since) & (links.role == "reaction") & (links.drug != "")
        return [links.loc[is_a_pair, PAIR].drop_duplicates()]

    pairs, earlier = survey.ask(pairs_of, pd.DataFrame.drop_duplicates), compared(study, survey, until=since)
    return seen(pd.DataFrame(columns=["drug", "mark"]), pairs()[0], earlier())


def _serious(
    study: Study, survey: Survey, drugs: list[str], since: int, recalled: pd.DataFrame | None
) -> Callable[[], list[pd.DataFrame]]:
    """The mark of every serious case, and the gravest of those that no digest has told of."""
    labels, told = study.labels, None if recalled is None else set(recalled.id[recalled.kind == "case"])
    gravest = partial(first_rows, by=["gravity", "drug", "case_id"], most=MOST_CASES)

    def of_shard(shard: Shard) -> list[pd.DataFrame]:
        cases = standing_cases(shard, labels)
        cases = cases[cases.serious & (cases.drug.isin(drugs) | (not drugs))]
        mark = cases.case_id + "-" + cases.wording  # a case whose words were edited is another
        is_unseen = cases.changed_run > since if told is None else ~mark.isin(told)
        marks = cases[["drug"]].assign(mark=mark, is_unseen=is_unseen)
        return [marks, gravest(cases.loc[is_unseen, [*FOR_SHOWING, "gravity", "drug"]])]

    return survey.ask(of_shard, lambda marks: marks, gravest)


def _orphans(study: Study, survey: Survey, since: int) -> Callable[[], int]:
    """How many new posts have a serious reaction and no drug."""
    serious = study.serious

    def of_shard(shard: Shard) -> list[pd.DataFrame]:
        links = shard.links
        is_grave = (links.changed_run > since) & (links.role == "reaction") & links.concept_id.isin(serious)
        drug_counts = shard.posts.drug_count.iloc[links.post[is_grave].unique()]
        return [pd.DataFrame({"posts": [(drug_counts == 0).sum()]})]

    answer = survey.ask(of_shard, lambda counts: counts)
    return lambda: int(answer()[0].posts.sum())


def _serious_case(row: Row, since: int, has_text: bool) -> SeriousCase:
    personal = {}
    if has_text:
        personal = {name: row[name] for name in ("case_id", "age", "sex", "carer", "dose", "site", "post_id")}
        text = quotation((row.serious_words or "").partition("; ")[0], row.title, row.text)
        personal |= {"date": row.day, "url": web_address(row.url), "text": text}
    old: Literal["edited", "newly flagged"] = "edited" if row.changed_run > since else "newly flagged"
    return SeriousCase(
        drug=row.drug,
        status=("follow-up" if row.follow_up else "new") if row.first_run > since else old,
        why_serious=row.why_serious,
        reactions=[reaction.name for reaction in row.reactions],
        unlabelled=row.unlabelled,
        outcome=row.outcome,
        **personal,
    )


def _first_pairs(table: pd.DataFrame, before: pd.DataFrame) -> tuple[list[Pair], int]:
    known = set(zip(before.drug, before.id, strict=True))
    new = table.loc[[pair not in known for pair in zip(table.drug, table.concept_id, strict=True)]]
    return _pairs(_in_order(new, "cases").head(MOST_PAIRS)), len(new)


def _signal_changes(table: pd.DataFrame, before: pd.DataFrame) -> tuple[list[Pair], list[Pair]]:
    """Those that appeared, and those that went."""
    earlier = before.rename(columns={"id": "concept_id", "name": "earlier_name"})
    both = table.astype({"signal": "boolean", "serious": "boolean"}).merge(earlier, how="outer", on=PAIR)
    is_signal, was_one = both.signal.fillna(False), both.earlier_name.notna()
    both["name"] = both.name.where(both.name.notna(), both.earlier_name)
    appeared, went = (
        _in_order(both[rows], "ic_low") for rows in (is_signal & ~was_one, was_one & ~is_signal)
    )
    return _pairs(appeared), _pairs(went)


def _in_order(pairs: pd.DataFrame, size: str) -> pd.DataFrame:
    order = {"serious": False, "labelled": True, size: False, "drug": True, "name": True}
    return pairs.sort_values(list(order), ascending=list(order.values()))


def _pairs(table: pd.DataFrame) -> list[Pair]:
    rows: list[dict[str, Any]] = table[list(Pair.model_fields)].astype(object).to_dict("records")
    return [
        Pair.model_validate({name: value for name, value in row.items() if pd.notna(value)}) for row in rows
    ]


def _trouble(study: Study, runs: Sequence[Run], since: int, orphans: int) -> Iterator[str]:
    # From the table, which holds a row once, though a folder of dumps may give it every night.
    if any(run.counts.rejected for run in runs):
        for row in rejections(study, since, harmless=False):
            yield f"{counted(row.rows, 'row')} could not be read, and may hold cases: {row.reason}"
    for run in runs:
        counts = run.counts
        if counts.unmatched_deletions:
            yield f"In run {run.run}, {counted(counts.unmatched_deletions, 'deletion')} matched no stored post."
        if counts.not_english > _WORRYING_SHARE * (counts.scored + counts.rescored):
            yield f"In run {run.run}, most posts ({counts.not_english:,}) were not in English, and were not read."
        if (found := drift(run, study.manifest.runs)).drifted:
            yield f"In run {run.run}, {found.rate:.0%} of problems had no concept, where {found.usual:.0%} is usual."
    if orphans:
        yield (
            f"{counted(orphans, 'post')} with a serious reaction named no drug that mcn knows. "
            "`mcn export links --role reaction` lists such reactions with no drug."
        )


def _notes(study: Study, since: int, deleted: int, is_exact: bool) -> Iterator[str]:
    if not since:
        yield "This covers every run from the first, so everything counts as new."
        return
    if len({(run.model_id, run.tagger_id, run.decisions_id) for run in study.manifest.runs[since - 1 :]}) > 1:
        yield "A new model or review changed how the stored posts are read." + (
            "" if is_exact else f" Run {since} had no digest, so what that changed is not listed."
        )
    if deleted and not is_exact:
        yield (
            f"Run {since} had no digest with these settings, so its signals were worked out from the posts that "
            f"remain. One that rested on the {counted(deleted, 'deleted post')} is not listed as gone."
        )


def _summary(since: int, last: int, totals: Totals, trouble: list[str], read: int) -> str:
    if since == last:
        return f"Nothing new: there has been no run since run {last}."
    runs = f"Run {last}" if since + 1 == last else f"Runs {since + 1} to {last}"
    parts = [
        counted(number, noun) + verb
        for number, noun, verb in (
            (totals.serious_cases, "new serious case", ""),
            (totals.first_pairs, "first-ever pair", ""),
            (totals.signals_appeared, "signal", " appeared"),
            (totals.signals_went, "signal", " went"),
        )
        if number
    ] + ["trouble with the input"] * bool(trouble)
    quiet = (
        f"nothing new in {counted(read, 'row')}: no serious case, no first-ever pair and no change in signals"
    )
    return f"{runs}: {', '.join(parts) or quiet}."


def _concealer(study: Study, drugs: set[str]) -> Callable[[list[_Item]], list[_Item]]:
    rare = {drug for drug in drugs if not study.may_name(drug, people=1)}
    if rare:
        uses = study.linked.select("key", "author", F.explode("drugs").alias("drug"))
        people = uses.where(F.col("drug").isin(sorted(rare))).groupBy("drug").agg(statistics.people())
        rare -= {drug for drug, count in people.collect() if study.may_name(drug, count)}
    return lambda items: [i.model_copy(update={"drug": _UNNAMED}) if i.drug in rare else i for i in items]
