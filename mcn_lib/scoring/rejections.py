"""The record's rejected rows. They hold text that no deletion can reach, so only recent runs' are kept."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.manifest import Files
from mcn_lib.scoring.schemas import REJECTED


def updated(draft: Draft, rows: DataFrame, rejected: int, runs_kept: int) -> dict[int, Files]:
    """A row that is there already is not added again, so that a rerun doubles nothing."""
    kept = {run: files for run, files in draft.before.rejected.items() if run > draft.run - runs_kept}
    if not rejected:
        return kept
    new = rows.where("rejected is not null").selectExpr(
        "file", "position", "rejected as reason", "raw as row"
    )
    if draft.before.erased_authors is not None:
        new = _without_content(new)
    if kept:
        new = new.exceptAll(draft.read(list(kept.values()), REJECTED).drop("run"))
    files = draft.write("rejected", new.select(F.lit(draft.run).alias("run"), "*"), rejected)
    return kept if kept and draft.read([files], REJECTED).isEmpty() else kept | {draft.run: files}


def emptied(draft: Draft) -> dict[int, Files]:
    """Nothing says whose a rejected row is, so an erasure takes the content of all."""
    return {
        run: draft.write(f"rejected-{run}", _without_content(draft.read([files], REJECTED)), 0)
        for run, files in draft.before.rejected.items()
    }


def _without_content(rows: DataFrame) -> DataFrame:
    return rows.withColumn("row", F.lit(None).cast("string"))
