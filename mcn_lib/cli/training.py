"""The commands that make a model."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import click

from mcn_lib import demo as sample
from mcn_lib.cli.options import (
    Overrides,
    config_options,
    labels_option,
    out_option,
    posts_option,
    terminology_option,
)
from mcn_lib.cli.session import command_session
from mcn_lib.config import Config, load_config
from mcn_lib.errors import InputError, require_training
from mcn_lib.files import storage
from mcn_lib.posts.placing import check_apart
from mcn_lib.preflight import check_config, check_posts
from mcn_lib.terminology import load_terminology
from mcn_lib.translation.settings import TranslationTrainingConfig

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from mcn_lib.pipeline import Pipeline


@click.command()
@out_option
@config_options
def demo(out: str, config_file: str | None, overrides: Overrides) -> None:
    """Run the whole pipeline on bundled, invented posts."""
    config = load_config(config_file, overrides, defaults=sample.settings())
    sample.check_out(storage.locate(out))
    with _pipeline("demo", "hpo", out, config) as (spark, pipeline):
        from mcn_lib import Normalizer, Results, score

        assert spark is not None
        folder = storage.locate(out)
        posts, next_night, labels = sample.copy_inputs(folder)
        pipeline.run(posts)
        score(spark, pipeline.model, posts, out, load_config(config, ["scoring.rescore=true"]))
        counts = score(spark, pipeline.model, next_night, out, config)
        results = Results.load(spark, out, load_config(config, [f"report.expected={labels}"]))
        summary = results.write_digest(folder / "digest.html", since=1)
        report = results.write_report(folder / "report.html")
    click.echo()
    for phrase, (best, *_) in zip(
        sample.PHRASES, Normalizer.load(pipeline.model).normalize(sample.PHRASES), strict=True
    ):
        click.echo(f"{phrase:<26} {best.concept_id}  {best.name} ({best.score:.2f})")
    click.echo(f"\n{counts['mentions_in_table']:,} mentions: {folder / 'mentions'}")
    click.echo(f"{summary}\nDigest: {folder / 'digest.html'}")
    click.echo(f"Report: {report}")


@click.command()
@posts_option
@terminology_option
@out_option
@labels_option
@config_options
def run(posts: str, terminology: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """Mine pairs, embed targets and train. Writes DIR/model."""
    with _pipeline("run", terminology, out, load_config(config_file, overrides), posts) as (_, pipeline):
        pipeline.run(posts)


@click.command()
@posts_option
@terminology_option
@out_option
@config_options
def mine(posts: str, terminology: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """Mine pairs from posts. Writes DIR/mining."""
    with _pipeline("mine", terminology, out, load_config(config_file, overrides), posts) as (_, pipeline):
        pipeline.mine(posts)


@click.command()
@terminology_option
@out_option
@config_options
def targets(terminology: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """Embed the concepts. Writes DIR/targets."""
    with _pipeline("targets", terminology, out, load_config(config_file, overrides)) as (_, pipeline):
        pipeline.embed_targets()


@click.command()
@terminology_option
@out_option
@labels_option
@config_options
def train(terminology: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """Train on the pairs and targets in DIR. Writes DIR/model."""
    with _pipeline("train", terminology, out, load_config(config_file, overrides)) as (_, pipeline):
        pipeline.train()


@click.command()
@terminology_option
@click.option("--out", required=True, metavar="MODEL", help="The model folder to write.")
@labels_option
@config_options
def index(terminology: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """Make a model with no training and no Spark."""
    config = load_config(config_file, overrides)
    concepts = load_terminology(terminology, config.terminology)
    from mcn_lib import models

    models.index(concepts, storage.locate(out), config)
    click.echo(f"Model of {len(concepts.concepts):,} concepts: {storage.locate(out)}")


@click.command()
@terminology_option
@click.option("--out", required=True, metavar="MODEL", help="The model folder to write.")
@click.option("--mined", metavar="DIR", help="Learn from the pairs that `mcn mine` wrote there.")
@click.option("--posts", metavar="PATH", help="Posts to train word vectors on.")
@labels_option
@config_options
def translator(
    terminology: str,
    out: str,
    mined: str | None,
    posts: str | None,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    """Train a phrase-based translator, with no Spark."""
    config = load_config(config_file, overrides)
    if mined is None and config.labels.file is None:
        raise InputError("A translator learns from pairs. Give --labels, --mined or both.")
    require_training("mcn translator")
    concepts = load_terminology(terminology, config.terminology)
    from mcn_lib.translation.training import make_translator

    made = make_translator(
        concepts, storage.locate(out), mined, posts, config.part(TranslationTrainingConfig)
    )
    click.echo(f"Translator of {len(made.table):,} phrase pairs: {storage.locate(out)}")


@click.command("terminology")
@terminology_option
@config_options
def describe_terminology(terminology: str, config_file: str | None, overrides: Overrides) -> None:
    """Print what is read from a terminology, and what is left out."""
    from mcn_lib.terminology.summary import describe

    config = load_config(config_file, overrides)
    click.echo(
        describe(load_terminology(terminology, config.terminology), lay_vocabulary=config.lay_vocabulary)
    )


@contextmanager
def _pipeline(
    command: str, terminology: str, out: str, config: Config, posts: str | None = None
) -> Iterator[tuple["SparkSession | None", "Pipeline"]]:
    """Starts Spark only if the command needs it, and ends with the funnel."""
    check_config(config, command)
    if posts is not None:
        check_apart(posts, storage.locate(out))
        check_posts(posts, config)
    concepts = load_terminology(terminology, config.terminology)
    require_training(f"mcn {command}")
    without_spark = {
        "targets": not config.targets.needs_graph,
        "train": config.training.launcher == "local",
    }
    with nullcontext() if without_spark.get(command) else command_session(config, command) as spark:
        from mcn_lib.pipeline import Pipeline

        pipeline = Pipeline(spark, concepts, storage.locate(out), config)
        yield spark, pipeline
    click.echo(pipeline.funnel())
    if command in ("demo", "run", "train"):
        click.echo(f"\nModel: {pipeline.model}")


COMMANDS = (demo, run, mine, targets, train, index, translator, describe_terminology)
