"""`mcn compact`: at once and in full, what runs do by degrees."""

import logging

from pyspark.sql import SparkSession
from upath import UPath

from mcn_lib.scoring import ledger
from mcn_lib.scoring.checks import check_compactable
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.manifest import FORMAT_VERSION, Manifest
from mcn_lib.scoring.migration import current_ledger
from mcn_lib.scoring.output import open_output
from mcn_lib.scoring.settings import ScoringSettings
from mcn_lib.spark.progress import watch

log = logging.getLogger("mcn")


def compact_output(spark: SparkSession, out: UPath, settings: ScoringSettings) -> None:
    check_compactable(out, settings)
    with watch(spark, "compacting"), open_output(spark, out, settings) as output:
        # Committed even where nothing is merged, since only a commit lets a dead run's files be swept.
        output.advance(_with_one_segment)
        output.vacuum()
    log.info("%s: compacted, with %s files in its record", out, f"{len(output.manifest.files()):,}")


def _with_one_segment(draft: Draft) -> Manifest:
    segments = ledger.shortened(draft, current_ledger(draft), 1)
    return draft.before.model_copy(update={"ledger": segments, "format_version": FORMAT_VERSION})
