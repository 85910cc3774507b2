"""How the recent runs went."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from pyspark.sql import functions as F

from mcn_lib.reporting import phrases
from mcn_lib.reporting.page.budget import clipped
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.manifest import Run

MOST_RUNS, MOST_REASONS, MOST_PHRASES = 30, 20, 100

# Phrases cluster in posts, and large runs make any difference significant. So it must also be large.
_Z_OF_DRIFT, _LEAST_DRIFT = 3.0, 0.03
_REASONS_LEFT_OUT = "The reasons are left out of this copy, since they can name a file or a column."


def read_health(study: Study) -> dict[str, Any]:
    runs, settings = study.manifest.runs, study.settings
    reason = F.col("reason") if settings.text else F.lit(_REASONS_LEFT_OUT)
    reasons = study.rejected.groupBy(reason.alias("reason")).agg(
        F.count("*").alias("rows"), F.max("run").alias("run")
    )
    commonest = reasons.orderBy(F.desc("rows"), "reason").limit(MOST_REASONS)
    unplaced = (
        phrases.commonest(
            study.stored,
            phrases.abstentions(study.stored),
            MOST_PHRASES,
            settings.min_posts,
            study.config.mining.min_phrase_posts,
        )
        if settings.text
        else []
    )
    return {
        "runs": [_run(run, runs[: run.run - 1][-MOST_RUNS:]) for run in runs[-MOST_RUNS:]],
        "reasons": [[clipped(row.reason, 300), row.rows, row.run] for row in commonest.collect()],
        "phrases": [[clipped(entry.phrase), entry.posts, entry.example] for entry in unplaced],
    }


def _run(run: Run, earlier: Sequence[Run]) -> dict[str, Any]:
    counts = run.counts
    reader = attrgetter("model_id", "tagger_id", "decisions_id")
    alike = [other for other in earlier if reader(other) == reader(run)]
    (rate, findings), (usual, earlier_findings) = _abstention_rate([run]), _abstention_rate(alike)
    drifted = False
    if rate is not None and usual is not None:
        pooled = (rate * findings + usual * earlier_findings) / (findings + earlier_findings)
        error = math.sqrt(pooled * (1 - pooled) * (1 / findings + 1 / earlier_findings))
        drifted = abs(rate - usual) > max(_Z_OF_DRIFT * error, _LEAST_DRIFT)
    return {
        "run": run.run,
        "finished": run.finished.strftime("%Y-%m-%d %H:%M"),
        "model": run.model_id,
        "read": counts.rows_read,
        "scored": counts.scored + counts.rescored,
        "rejected": counts.rejected,
        "notEnglish": counts.not_english,
        "abstention": rate,
        "usual": usual,
        "drifted": drifted,
    }


def _abstention_rate(runs: Sequence[Run]) -> tuple[float | None, int]:
    abstentions = sum(run.counts.abstentions for run in runs)
    findings = abstentions + sum(run.counts.mentions for run in runs)
    return abstentions / findings if findings else None, findings
