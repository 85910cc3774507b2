"""What went wrong in the scoring runs."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from pyspark.sql import Row
from pyspark.sql import functions as F

from mcn_lib.posts.rejected import HARMLESS
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.manifest import Run

_MOST_REASONS, _RUNS_COMPARED = 20, 30
# Phrases cluster in posts, and large runs make any difference significant. So it must also be large.
_Z_OF_DRIFT, _LEAST_DRIFT = 3.0, 0.03
_REASONS_LEFT_OUT = "The reasons are left out of this copy, since they can name a file or a column."


class Drift(NamedTuple):
    """Of the abstention rate."""

    rate: float | None
    usual: float | None
    drifted: bool


def rejections(study: Study, since: int = 0, harmless: bool = True) -> list[Row]:
    """The commonest: each `reason`, its `rows`, and its last `run`. A harmless row, as an empty one, is no post."""
    reason = F.col("reason") if study.settings.text else F.lit(_REASONS_LEFT_OUT)
    reasons = (
        study.rejected.where(F.col("run") > since)
        .where(F.lit(harmless) | ~F.col("reason").isin(*HARMLESS))
        .groupBy(reason.alias("reason"))
        .agg(F.count("*").alias("rows"), F.max("run").alias("run"))
    )
    return reasons.orderBy(F.desc("rows"), "reason").limit(_MOST_REASONS).collect()


def drift(run: Run, runs: Sequence[Run]) -> Drift:
    reader = attrgetter("model_id", "tagger_id", "decisions_id")
    alike = [other for other in runs[: run.run - 1][-_RUNS_COMPARED:] if reader(other) == reader(run)]
    (rate, findings), (usual, earlier_findings) = _abstention_rate([run]), _abstention_rate(alike)
    if rate is None or usual is None:
        return Drift(rate, usual, False)
    pooled = (rate * findings + usual * earlier_findings) / (findings + earlier_findings)
    error = math.sqrt(pooled * (1 - pooled) * (1 / findings + 1 / earlier_findings))
    return Drift(rate, usual, abs(rate - usual) > max(_Z_OF_DRIFT * error, _LEAST_DRIFT))


def _abstention_rate(runs: Sequence[Run]) -> tuple[float | None, int]:
    abstentions = sum(run.counts.abstentions for run in runs)
    findings = abstentions + sum(run.counts.mentions for run in runs)
    return abstentions / findings if findings else None, findings
