"""How the recent runs went."""

from collections.abc import Sequence
from typing import Any

from mcn_lib.reporting import phrases
from mcn_lib.reporting.page.budget import clipped
from mcn_lib.reporting.runs import drift, rejections
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.manifest import Run

MOST_RUNS, MOST_PHRASES = 30, 100


def read_health(study: Study) -> dict[str, Any]:
    runs, settings = study.manifest.runs, study.settings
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
        "runs": [_run(run, runs) for run in runs[-MOST_RUNS:]],
        "reasons": [[clipped(row.reason, 300), row.rows, row.run] for row in rejections(study)],
        "phrases": [[clipped(entry.phrase), entry.posts, entry.example] for entry in unplaced],
    }


def _run(run: Run, runs: Sequence[Run]) -> dict[str, Any]:
    counts, (rate, usual, drifted) = run.counts, drift(run, runs)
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
