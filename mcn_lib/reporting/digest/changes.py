"""What has changed since a run."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, TypeVar

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.cases.listing import each_case
from mcn_lib.reporting.digest.contents import Digest, Pair, SeriousCase, Totals, counted
from mcn_lib.reporting.digest.memory import SEEN, case_mark, seen
from mcn_lib.reporting.excerpts import quotation, web_address
from mcn_lib.reporting.passages import quotable_words
from mcn_lib.reporting.runs import drift, rejections
from mcn_lib.reporting.signals import compared, signals
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key
from mcn_lib.scoring.manifest import Run
from mcn_lib.spark.frames import read_files

MOST_CASES, MOST_PAIRS = 500, 2000

_Item = TypeVar("_Item", SeriousCase, Pair)
_UNNAMED = "A drug that few people named"
_WORRYING_SHARE = 0.5


def read_changes(study: Study, since: int, recalled: DataFrame | None) -> tuple[Digest, DataFrame]:
    """The digest, and what it saw. `recalled` is what the digest of run `since` saw."""
    runs, drugs = study.manifest.runs[since:], study.drugs(study.settings.drugs, "report.drugs")
    chosen = F.col("drug").isin(drugs) if drugs else F.lit(True)
    table = study.kept(signals(study).where(chosen))
    serious = study.kept(each_case(study).where(chosen & F.col("serious")))
    before = _worked_out(study, serious, since).where(chosen) if recalled is None else recalled

    def unseen(rows: DataFrame, kind: str, mark: Column) -> DataFrame:
        return rows.withColumn("id", mark).join(
            before.where(F.col("kind") == kind), ["drug", "id"], "left_anti"
        )

    cases, case_count = _serious_cases(study, unseen(serious, "case", case_mark()), since)
    pairs, pair_count = _first_pairs(unseen(table, "pair", F.col("concept_id")))
    appeared, went = _signal_changes(table, before.where("kind = 'signal'"))
    totals = Totals(
        serious_cases=case_count,
        first_pairs=pair_count,
        signals_appeared=len(appeared),
        signals_went=len(went),
    )
    read, deleted = (sum(getattr(run.counts, name) for run in runs) for name in ("rows_read", "deleted"))
    trouble = list(_trouble(study, runs, since))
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
    return digest, seen(serious, table, table)


def _worked_out(study: Study, serious: DataFrame, since: int) -> DataFrame:
    """What a digest of that run would have seen, as far as today's posts can tell."""
    if not since:
        return read_files(study.spark, [], SEEN)
    is_as_it_was = F.col("changed_run") <= since
    pairs = study.hits().where(is_as_it_was & (F.col("role") == "reaction") & F.col("drug").isNotNull())
    earlier = compared(study, until=since).join(F.broadcast(study.concepts), "concept_id")
    return seen(serious.where(is_as_it_was), pairs, earlier)


def _serious_cases(study: Study, new: DataFrame, since: int) -> tuple[list[SeriousCase], int]:
    """Deaths first, and then those with a reaction that the label lacks."""
    order = F.expr("struct(not outcome <=> 'died', coalesce(size(unlabelled), 0) <= 0, drug, case_id)")
    first = new.withColumn("order", order).orderBy("order").limit(MOST_CASES)
    posts = study.stored.select(post_key(), "site", "post_id", "url", *quotable_words())
    rows = sorted(posts.join(F.broadcast(first), "key").collect(), key=lambda row: row.order)
    found = [_serious_case(row, since, study.settings.text) for row in rows]
    return found, new.count() if len(found) == MOST_CASES else len(found)


def _serious_case(row: Row, since: int, has_text: bool) -> SeriousCase:
    personal = {name: row[name] for name in ("case_id", "age", "sex", "carer", "dose", "site", "post_id")}
    phrase = (row.serious_words or "").partition("; ")[0]
    personal |= {"date": row.day, "url": web_address(row.url), "text": quotation(phrase, row.title, row.text)}
    old: Literal["edited", "newly flagged"] = "edited" if row.changed_run > since else "newly flagged"
    return SeriousCase(
        drug=row.drug,
        status=("follow-up" if row.follow_up else "new") if row.first_run > since else old,
        why_serious=row.why_serious,
        reactions=[reaction.name for reaction in row.reactions],
        unlabelled=row.unlabelled if row.has_label else None,
        outcome=row.outcome,
        **(personal if has_text else {}),
    )


def _first_pairs(new: DataFrame) -> tuple[list[Pair], int]:
    order = (F.desc("serious"), F.asc_nulls_last("labelled"), F.desc("cases"), "drug", "name")
    pairs = list(map(_pair, new.orderBy(*order).limit(MOST_PAIRS).collect()))
    return pairs, new.count() if len(pairs) == MOST_PAIRS else len(pairs)


def _signal_changes(table: DataFrame, before: DataFrame) -> tuple[list[Pair], list[Pair]]:
    """Those that appeared, and those that went."""
    earlier = before.selectExpr("drug", "id as concept_id", "name as earlier_name")
    changed = table.join(earlier, ["drug", "concept_id"], "full").where(
        "coalesce(signal, false) = (earlier_name is null)"
    )
    order = (F.desc("serious"), F.asc_nulls_last("labelled"), F.desc("ic_low"), "drug", "name")
    rows = changed.withColumn("name", F.coalesce("name", "earlier_name")).orderBy(*order).collect()
    return [_pair(row) for row in rows if row.signal], [_pair(row) for row in rows if not row.signal]


def _pair(row: Row) -> Pair:
    return Pair.model_validate({name: value for name, value in row.asDict().items() if value is not None})


def _trouble(study: Study, runs: Sequence[Run], since: int) -> Iterator[str]:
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
    is_grave = F.exists(
        "links",
        lambda link: (
            link["drug"].isNull()
            & (link["role"] == "reaction")
            & link["concept_id"].isin(sorted(study.serious & study.mentioned))
        ),
    )
    if orphans := study.posts.where(
        (F.col("changed_run") > since) & ~F.col("is_copy") & (F.size("drugs") == 0) & is_grave
    ).count():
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
    """A name that no list knows is what a patient typed, so with no text it needs as many people as a phrase."""
    typed = [] if study.settings.text else [d for d in drugs if study.drug_names.resolve(d).how == "as given"]
    rare = set(typed)
    if typed:
        uses = study.posts.select("key", "author", F.explode("drugs").alias("drug")).where(
            F.col("drug").isin(typed)
        )
        people = uses.groupBy("drug").agg(statistics.people()).collect()
        rare -= {drug for drug, count in people if count >= study.config.mining.min_phrase_posts}
    return lambda items: [i.model_copy(update={"drug": _UNNAMED}) if i.drug in rare else i for i in items]
