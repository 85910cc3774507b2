"""From a night's rows to the record's next version."""

import logging
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from mcn_lib.files import storage
from mcn_lib.files.lines import SURROGATE
from mcn_lib.normalizer.frames import ModelAddress
from mcn_lib.posts.reading import read_posts
from mcn_lib.posts.schema import SCHEMA as INPUT
from mcn_lib.posts.snapshot import checked_counts
from mcn_lib.scoring import ledger, parts, rejections
from mcn_lib.scoring.authors import AuthorKey
from mcn_lib.scoring.checks import has_another_tagger, must_forget_authors, must_rescore
from mcn_lib.scoring.comparing import compare
from mcn_lib.scoring.concepts import copy_terminology, searched_types, stored_terminology
from mcn_lib.scoring.decisions import read_decisions
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.entries import Entry, entry_of
from mcn_lib.scoring.manifest import Counts, Manifest, Part, Run
from mcn_lib.scoring.migration import current_ledger
from mcn_lib.scoring.overruling import Overruler
from mcn_lib.scoring.revising import Action
from mcn_lib.scoring.settings import ScoringConfig
from mcn_lib.scoring.sources import summarize, survey
from mcn_lib.tagging.tagger import tagger_id
from mcn_lib.version import __version__

log = logging.getLogger("mcn")

Source = storage.Location | DataFrame | None


class _Input(NamedTuple):
    rows: DataFrame
    summary: list[Row]
    usable: int
    rejected: int


def next_version(draft: Draft, source: Source, model: ModelAddress, config: ScoringConfig) -> Manifest:
    started, before, settings = datetime.now(UTC), draft.before, config.scoring
    key, out = AuthorKey.from_environment(), draft.record.folder.parent
    rescore = must_rescore(before, model.model_id, out, settings)
    forget = must_forget_authors(before, key, out, settings)
    if has_another_tagger(before):
        rescore = True
        log.info(
            "%s: this mcn has a new tagger, so the %s stored posts are read again, once.",
            out,
            f"{before.posts:,}",
        )
    _, decisions = read_decisions(out)
    new_decisions = decisions.decisions_id != before.decisions_id
    read = _read_input(draft, source, key, settings.as_of or started, config)

    terminology, overruler = before.terminology, None
    if rescore or not terminology:
        terminology = copy_terminology(model.folder, draft.record, draft.folder / "terminology")
    if decisions.phrases or new_decisions:
        overruler = Overruler(
            decisions.verdicts(stored_terminology(draft.record, terminology)), model.model_id
        )

    segments = current_ledger(draft)
    if forget:
        segments = [ledger.merged(draft, segments, "ledger-without-authors", without_authors=True)]
    usable = read.rows.where("rejected is null")
    dumps = survey(read.summary, before, config.posts)
    changes = compare(draft, segments, usable, read.usable, dumps, settings)
    if unmatched := changes.actions[Action.UNMATCHED]:
        log.warning(
            "%s deletions match no stored post. They are kept, in case their posts come later.",
            f"{unmatched:,}",
        )

    plan = parts.Rewrite(
        parts=changes.parts | (before.parts.keys() if rescore or forget or new_decisions else set()),
        model=model,
        posts_to_read=changes.actions[Action.SCORE] + rescore * before.posts,
        rescore=rescore,
        forget_authors=forget,
        overruler=overruler,
        new_decisions=new_decisions,
    )
    written = parts.rewrite(draft, changes, usable, plan)
    stored = {
        number: part for number, part in before.parts.items() if number not in plan.parts
    } | written.parts
    return Manifest(
        author_key_id=key.key_id,
        parts=dict(sorted(stored.items())),
        ledger=ledger.shortened(draft, changes.ledger, settings.compact_every),
        rejected=rejections.updated(draft, read.rows, read.rejected, settings.rejected_runs),
        layouts=list(dumps.layouts),
        files_given=dict(dumps.files_given),
        furthest=dict(dumps.furthest),
        erased_authors=before.erased_authors,
        terminology=terminology,
        searched_types=searched_types(model.folder, stored_terminology(draft.record, terminology))
        if rescore or before.searched_types is None
        else before.searched_types,
        runs=[
            *before.runs,
            Run(
                run=draft.run,
                started=started,
                finished=datetime.now(UTC),
                source=_name_of(source),
                model=_name_of(model.folder),
                model_id=model.model_id,
                tagger_id=tagger_id(),
                decisions_id=decisions.decisions_id,
                mcn_version=__version__,
                counts=_counts(read, changes.actions, written, stored),
            ),
        ],
    )


def _read_input(
    draft: Draft, source: Source, key: AuthorKey, as_of: datetime, config: ScoringConfig
) -> _Input:
    if source is None:
        columns = pa.schema([*INPUT, *ledger.ENTRY_COLUMNS, ("row", pa.int64())])
        return _Input(draft.read([], columns), [], 0, 0)
    erased = frozenset(draft.before.erased_authors or ())
    run_time = (as_of - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)

    def entry(post: Mapping[str, Any]) -> Entry | None:
        if post["rejected"]:
            return None
        if post["file_modified"] is None:
            post = {**post, "file_modified": run_time}
        return entry_of({**post, "standing": "erased"} if post["author"] in erased else post)

    rows = read_posts(draft.spark, source, config.posts, key.conceal, ledger.entry_columns(entry))
    rows = draft.pinned("input", rows.withColumn("row", F.monotonically_increasing_id()))
    by_reason = checked_counts(summary := summarize(rows), source, config.posts)
    return _Input(rows, summary, by_reason.pop(None), by_reason.total())


def _name_of(source: Source) -> str | None:
    if source is None or hasattr(source, "sparkSession"):
        return None
    return SURROGATE.sub("\ufffd", str(source))  # a file's name need not be UTF-8


def _counts(read: _Input, actions: Counter[str], written: parts.Rewritten, stored: dict[int, Part]) -> Counts:
    return Counts(
        rows_read=read.usable + read.rejected,
        scored=actions[Action.SCORE] + actions[Action.DELETE],
        unchanged=actions[Action.SAME] + actions[Action.UNMATCHED] + actions[Action.RELABEL],
        duplicate=read.usable - actions.total() + actions[Action.OUTDATED],
        rejected=read.rejected,
        deleted=actions[Action.DELETE],
        unmatched_deletions=actions[Action.UNMATCHED],
        relabelled=actions[Action.RELABEL],
        outdated=actions[Action.OUTDATED],
        rescored=written.read - actions[Action.SCORE],
        not_english=written.not_english,
        mentions=written.mentions,
        abstentions=written.abstentions,
        parts_written=len(written.parts),
        posts_in_table=sum(part.posts for part in stored.values()),
        mentions_in_table=sum(part.mentions for part in stored.values()),
    )
