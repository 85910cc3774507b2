"""What has changed since a run."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from mcn_lib.reporting import statistics
from mcn_lib.reporting.cases.listing import each_case
from mcn_lib.reporting.digest.contents import Digest, Pair, SeriousCase, Totals, counted
from mcn_lib.reporting.digest.memory import Signals, remember, remembered
from mcn_lib.reporting.excerpts import quotation, web_address
from mcn_lib.reporting.runs import drift, rejections
from mcn_lib.reporting.signals import compared, signals
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key
from mcn_lib.scoring.manifest import Run

MOST_CASES, MOST_PAIRS = 500, 2000

_Item = TypeVar("_Item", SeriousCase, Pair)
_UNNAMED = "A drug that few people named"
_LONGEST_TEXT = 200_000
_WORRYING_SHARE = 0.5


def read_changes(study: Study, since: int) -> Digest:
    runs, drugs = study.manifest.runs[since:], study.drugs(study.settings.drugs, "report.drugs")
    chosen = F.col("drug").isin(drugs) if drugs else F.lit(True)
    table = study.kept(signals(study).coalesce(study.partitions))
    cases, case_count = _serious_cases(study, each_case(study).where(chosen), since)
    pairs, pair_count = _first_pairs(study, table.where(chosen), since)
    appeared, went, is_exact = _signal_changes(study, table, since, drugs)
    totals = Totals(
        serious_cases=case_count,
        first_pairs=pair_count,
        signals_appeared=len(appeared),
        signals_went=len(went),
    )
    read, deleted = (sum(getattr(run.counts, name) for run in runs) for name in ("rows_read", "deleted"))
    trouble = list(_trouble(study, runs, since))
    shown = _concealer(study, {item.drug for items in (cases, pairs, appeared, went) for item in items})
    return Digest(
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
        notes=list(_notes(runs, since, deleted, is_exact)),
    )


def _serious_cases(study: Study, cases: DataFrame, since: int) -> tuple[list[SeriousCase], int]:
    """Deaths first, and then those with a reaction that the label lacks."""
    new = cases.where(F.col("serious") & (F.col("changed_run") > since))
    order = F.expr("struct(not outcome <=> 'died', coalesce(size(unlabelled), 0) <= 0, drug, case_id)")
    first = new.withColumn("order", order).orderBy("order").limit(MOST_CASES)
    words = (F.substring(name, 1, _LONGEST_TEXT).alias(name) for name in ("title", "text"))
    posts = study.stored.select(post_key(), "site", "post_id", "url", *words)
    rows = sorted(posts.join(F.broadcast(first), "key").collect(), key=lambda row: row.order)
    found = [_serious_case(row, since, study.settings.text) for row in rows]
    return found, new.count() if len(found) == MOST_CASES else len(found)


def _serious_case(row: Row, since: int, has_text: bool) -> SeriousCase:
    personal = {name: row[name] for name in ("case_id", "age", "sex", "carer", "dose", "site", "post_id")}
    phrase = (row.serious_words or "").partition("; ")[0]
    personal |= {"date": row.day, "url": web_address(row.url), "text": quotation(phrase, row.title, row.text)}
    return SeriousCase(
        drug=row.drug,
        status="edited" if row.first_run <= since else "follow-up" if row.follow_up else "new",
        why_serious=row.why_serious,
        reactions=[reaction.name for reaction in row.reactions],
        unlabelled=row.unlabelled if row.has_label else None,
        outcome=row.outcome,
        **(personal if has_text else {}),
    )


def _first_pairs(study: Study, table: DataFrame, since: int) -> tuple[list[Pair], int]:
    """Those that no post has which is as it was."""
    known = study.hits().where((F.col("role") == "reaction") & (F.col("changed_run") <= since))
    new = table.join(known, ["drug", "concept_id"], "left_anti")
    order = (F.desc("serious"), F.asc_nulls_last("labelled"), F.desc("cases"), "drug", "name")
    pairs = list(map(_pair, new.orderBy(*order).limit(MOST_PAIRS).collect()))
    return pairs, new.count() if len(pairs) == MOST_PAIRS else len(pairs)


def _signal_changes(
    study: Study, table: DataFrame, since: int, drugs: list[str]
) -> tuple[list[Pair], list[Pair], bool]:
    """Those that appeared, those that went, and whether the earlier ones are known rather than worked out."""
    before = remembered(study, since) if since else {}
    is_exact = before is not None
    if before is None:
        before = _named(
            compared(study, until=since).where("signal").join(study.concepts, "concept_id").collect()
        )
    earlier = study.spark.createDataFrame(
        [(*pair, True) for pair in before], "drug string, concept_id string, was boolean"
    )
    rows = table.join(F.broadcast(earlier), ["drug", "concept_id"], "left").where("signal or was").collect()
    today, now = (
        {(row.drug, row.concept_id): _pair(row) for row in rows},
        _named([r for r in rows if r.signal]),
    )
    remember(study, now)
    appeared = [today[pair] for pair in now if pair not in before]
    went = [
        today.get(pair) or Pair(drug=pair[0], concept_id=pair[1], name=name)
        for pair, name in before.items()
        if pair not in now
    ]

    def in_order(pairs: list[Pair]) -> list[Pair]:
        own = (pair for pair in pairs if not drugs or pair.drug in drugs)
        return sorted(own, key=lambda p: (not p.serious, bool(p.labelled), -(p.ic_low or 0), p.drug, p.name))

    return in_order(appeared), in_order(went), is_exact


def _named(rows: Sequence[Row]) -> Signals:
    return {(row.drug, row.concept_id): row.name for row in rows}


def _pair(row: Row) -> Pair:
    return Pair.model_validate(row.asDict())


def _trouble(study: Study, runs: Sequence[Run], since: int) -> Iterator[str]:
    if rejected := sum(run.counts.rejected for run in runs):
        yield f"{counted(rejected, 'row')} could not be read, and may hold cases. See the table `rejected`."
        yield from (f"{counted(row.rows, 'row')}: {row.reason}" for row in rejections(study, since))
    for run in runs:
        counts = run.counts
        if run.source is not None and not counts.rows_read:
            yield f"Run {run.run} was given an empty dump."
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


def _notes(runs: Sequence[Run], since: int, deleted: int, is_exact: bool) -> Iterator[str]:
    if not since:
        yield "This covers every run from the first, so everything counts as new."
    elif any(run.counts.rescored for run in runs):
        yield "The stored posts were read again, which can change signals. Their cases are not listed as new."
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
