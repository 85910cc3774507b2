"""The jobs as functions. They use the caller's Spark session, and never stop it."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mcn_lib import logs
from mcn_lib.config import ConfigSource, load_config
from mcn_lib.errors import require_training
from mcn_lib.files import storage
from mcn_lib.preflight import check_config
from mcn_lib.scoring.settings import ScoringConfig
from mcn_lib.terminology import load_terminology

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

log = logging.getLogger("mcn")


def run(
    spark: "SparkSession",
    posts: "storage.Location | DataFrame",
    terminology: storage.Location,
    out: storage.Location,
    config: ConfigSource = None,
) -> str:
    """Mine, embed targets and train. Returns the model folder, `out/model`.

    `posts` is a path, a DataFrame or a catalog table. `config` is a dict or the path of a YAML file.
    """
    require_training("mcn_lib.run")
    from mcn_lib.pipeline import Pipeline

    logs.show_progress()
    settings = load_config(config)
    check_config(settings, "run")
    pipeline = Pipeline(
        spark, load_terminology(terminology, settings.terminology), storage.locate(out), settings
    )
    pipeline.run(posts)
    log.info("\n%s", pipeline.funnel())
    return storage.uri(pipeline.model)


def score(
    spark: "SparkSession",
    model: storage.Location,
    posts: "storage.Location | DataFrame | None",
    out: storage.Location,
    config: ConfigSource = None,
) -> dict[str, int]:
    """Bring `out/mentions` and `out/posts` up to date with the posts. Returns the run's counts.

    `posts` may be None where `scoring.rescore` or `scoring.forget_authors` is set.
    """
    from mcn_lib.scoring.job import score_posts

    logs.show_progress()
    return score_posts(spark, model, posts, storage.locate(out), load_config(config).part(ScoringConfig))


def compact(spark: "SparkSession", out: storage.Location, config: ConfigSource = None) -> None:
    """Drop all that is superseded from the output of `score`, and repair its tables."""
    from mcn_lib.scoring.compaction import compact_output

    logs.show_progress()
    compact_output(spark, storage.locate(out), load_config(config).scoring)


def erase(
    spark: "SparkSession",
    out: storage.Location,
    post_ids: Sequence[str] | str = (),
    authors: Sequence[str] | str = (),
    site: str | None = None,
    config: ConfigSource = None,
) -> int:
    """Remove these posts, and all by these authors, from the output of `score` for good. Returns how many went."""
    from mcn_lib.scoring.checks import Erasure
    from mcn_lib.scoring.erasing import erase_posts

    logs.show_progress()
    ids, names = (
        [given] if isinstance(given, str) else list(map(str, given)) for given in (post_ids, authors)
    )
    return erase_posts(spark, storage.locate(out), Erasure(ids, names, site), load_config(config).scoring)


def decide(
    scores: storage.Location,
    sheet: storage.Location,
    encoding: str | None = None,
    reviewer: str | None = None,
) -> dict[str, int]:
    """Store the decisions of a sheet of phrases or cases. Returns how many there were of each kind."""
    from mcn_lib.reporting.review.sheet import decide

    return decide(storage.locate(scores), sheet, encoding, reviewer)


def export(table: "DataFrame", out: storage.Location, config: ConfigSource = None) -> str:
    """Write any DataFrame as .csv, .xlsx or .parquet, with ids and text kept as text. Returns the path."""
    from mcn_lib.reporting.exports import write_table

    write_table(table, storage.locate(out), load_config(config).report.guard_formulas)
    return storage.uri(storage.locate(out))
