"""`mcn review`: the phrases that are most worth a person's time, as a spreadsheet."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.reporting import phrases
from mcn_lib.reporting.review.sheet import ANSWERS, check_new_sheet
from mcn_lib.reporting.spreadsheets import write_rows
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.decisions import read_decisions
from mcn_lib.spark.frames import kept_on_disk
from mcn_lib.terminology.choosing import labelled
from mcn_lib.text.tokens import phrase_key

log = logging.getLogger("mcn")

_OTHERS = [f"candidate_{number}" for number in range(2, 6)]
_COLUMNS = ("phrase", "posts", "suggestion", "decision", "correction", "example", "status", "score", *_OTHERS)


def write_review(study: Study, stored: DataFrame, model: storage.Location, path: UPath) -> int:
    from mcn_lib.normalizer.loaded import LoadedModel

    check_new_sheet(path)
    settings, normalizer = study.config.review, LoadedModel(storage.locate(model), study.config.normalizer)
    _, decisions = read_decisions(study.out)
    verdicts = decisions.verdicts(study.terminology)
    idle = {
        phrase: "decided, for a retired concept" for phrase in decisions.phrases if phrase not in verdicts
    }
    with kept_on_disk(_uncertain(stored, settings.sure_score, set(decisions.phrases))) as uses:
        commonest = phrases.commonest(stored, uses, settings.phrases, settings.min_posts)
    listed = [
        *(phrases.Phrase(phrase, 0, phrases.Excerpt("", "", ""), None) for phrase in idle),
        *commonest,
    ]
    rows = []
    for phrase, ranked in zip(listed, normalizer.normalize(entry.phrase for entry in listed), strict=True):
        candidates = [c for c in phrase.candidates or ranked if c.concept_id in study.terminology.by_id]
        status = idle.get(phrase.phrase) or ("counted" if phrase.candidates else "not counted")
        rows.append(_row(phrase, candidates, status))
    check_new_sheet(path)  # again, since finding the phrases takes a while
    write_rows(path, _COLUMNS, rows, choices={"decision": ANSWERS})
    log.info("%s: %s phrases to review", path, f"{len(rows):,}")
    return len(rows)


def _uncertain(stored: DataFrame, sure_score: float, decided: set[str]) -> DataFrame:
    def by_phrase_key(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            keys = list(map(phrase_key, batch["phrase"].to_pylist()))
            columns = [pa.array(keys, pa.string()) if n == "phrase" else batch[n] for n in batch.schema.names]
            is_open = pa.array([key not in decided for key in keys], pa.bool_())
            yield pa.RecordBatch.from_arrays(columns, batch.schema.names).filter(is_open)

    mentions = phrases.each(stored, "mentions")
    unsure = mentions.where(F.col("item.score") < sure_score).selectExpr(
        "key", "author", "length", "item.text as phrase", "item.candidates"
    )
    uses = unsure.unionByName(phrases.abstentions(stored))
    return uses.mapInArrow(by_phrase_key, uses.schema)


def _row(phrase: phrases.Phrase, candidates: list[Any], status: str) -> list[Any]:
    """An empty string, unlike None, makes a cell in text format, where a typed id keeps its digits."""
    best, *others = [labelled(c.concept_id, c.name) for c in candidates] + [""] * 5
    before, span, after = phrase.example
    example = " ".join(f"{before}[{span}]{after}".split()) if span else ""
    score = round(candidates[0].score, 3) if candidates else None
    return [
        phrase.phrase,
        phrase.posts or None,
        best,
        "",
        "",
        example,
        status,
        score,
        *others[: len(_OTHERS)],
    ]
