"""`mcn score`: bring an output up to date with a dump."""

import logging

from pyspark.sql import SparkSession
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.normalizer.frames import ModelAddress
from mcn_lib.normalizer.loaded import LoadedModel
from mcn_lib.scoring.checks import check_scorable
from mcn_lib.scoring.night import Source, next_version
from mcn_lib.scoring.output import open_output
from mcn_lib.scoring.settings import ScoringConfig
from mcn_lib.spark.progress import watch

log = logging.getLogger("mcn")

_ROW_COUNTS = ("rows_read", "scored", "unchanged", "duplicate", "rejected")


def score_posts(
    spark: SparkSession, model: storage.Location, posts: Source, out: UPath, config: ScoringConfig
) -> dict[str, int]:
    check_scorable(posts, out, config.scoring)
    address = ModelAddress.of(LoadedModel(storage.locate(model), config.normalizer))
    with watch(spark, "scoring"), open_output(spark, out, config.scoring) as output:
        output.advance(lambda draft: next_version(draft, posts, address, config))
        run = output.manifest.runs[-1]
        if run.run % config.scoring.compact_every == 0:
            output.vacuum()
    counts = run.counts.model_dump()
    shown = [f"{n:,} {what.replace('_', ' ')}" for what, n in counts.items() if n or what in _ROW_COUNTS]
    log.info("%s, run %d: %s", out, run.run, ", ".join(shown))
    return counts
