"""The commands that use a model with no Spark."""

import atexit
import dataclasses
import gc
import json
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import click

from mcn_lib.cli.options import (
    Overrides,
    config_options,
    encoding_option,
    labels_option,
    model_option,
)
from mcn_lib.collector import collector_paused
from mcn_lib.config import Config, load_config
from mcn_lib.errors import require_training
from mcn_lib.files import read_phrases, storage
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.reporting.highlighting import highlight_for_terminal
from mcn_lib.translation.manifest import is_translator
from mcn_lib.translation.settings import TranslatorConfig

if TYPE_CHECKING:
    from mcn_lib import Normalizer
    from mcn_lib.translation.translator import Translator

_PHRASES_PER_BATCH = 4096
_POSTS_PER_BATCH = 500

default_model_option = click.option(
    "--model", metavar="MODEL", help="A model folder. Unset: the default model, which is built on first use."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON rather than text.")


@click.command()
@default_model_option
@click.argument("file", default="-")
@encoding_option
@config_options
def normalize(
    model: str | None, file: str, encoding: str | None, config_file: str | None, overrides: Overrides
) -> None:
    """Read a phrase a line, from FILE or standard input, and write JSON Lines."""
    config = load_config(config_file, overrides)
    if model is not None:
        _check_either_kind(model)
    batches = _batches(file, read_phrases(file, encoding), _PHRASES_PER_BATCH)
    normalizer = _load_either_kind(model, config)
    for batch in batches:
        for phrase, candidates in zip(batch, normalizer.normalize(batch), strict=True):
            best = normalizer.accepted(candidates)
            result = {
                "phrase": phrase,
                "concept_id": best and best.concept_id,
                "name": best and best.name,
                "score": candidates[0].score if candidates else None,
                "candidates": list(map(dataclasses.asdict, candidates)),
            }
            click.echo(json.dumps(result))


@click.command()
@default_model_option
@click.argument("file", default="-")
@encoding_option
@config_options
def annotate(
    model: str | None, file: str, encoding: str | None, config_file: str | None, overrides: Overrides
) -> None:
    """Read a post a line, from FILE or standard input, and write its mentions.

    They are JSON Lines, or on a terminal, highlighted text.
    """
    config = load_config(config_file, overrides)
    if model is not None:
        read_manifest(storage.locate(model))
    posts = read_phrases(file, encoding, "The posts", config.posts.max_post_characters)
    batches, normalizer = _batches(file, posts, _POSTS_PER_BATCH), _load(model, config)
    for batch in batches:
        for text, mentions in zip(batch, normalizer.annotate(batch), strict=True):
            if sys.stdout.isatty():
                click.echo(highlight_for_terminal(text, mentions))
            else:
                click.echo(json.dumps({"text": text, "mentions": list(map(dataclasses.asdict, mentions))}))


@click.command()
@model_option
@click.option("--benchmark", required=True, metavar="FOLDER", help="A folder of labelled test folds.")
@click.option(
    "--cross-validate", is_flag=True, help="Also measure the model with each fold's training labels."
)
@json_option
@encoding_option
@config_options
def evaluate(
    model: str,
    benchmark: str,
    cross_validate: bool,
    as_json: bool,
    encoding: str | None,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    """Measure a model's accuracy, beside the untrained encoder's."""
    config = load_config(config_file, overrides)
    _check_either_kind(model)
    require_training("mcn evaluate")
    from mcn_lib.evaluation import evaluate as evaluation

    result = evaluation.evaluate(
        model, benchmark, config.part(evaluation.EvaluationConfig), encoding, cross_validate=cross_validate
    )
    click.echo(json.dumps(result.as_json(), indent=2) if as_json else result)


@click.command()
@model_option
@click.option("--out", required=True, metavar="MODEL", help="The model folder to write. It may be --model.")
@click.option("--terminology", metavar="T", help="A release to move to.")
@click.option("--add", metavar="T", help="Concepts or synonyms to add, such as a table.")
@json_option
@labels_option
@config_options
def update(
    model: str,
    out: str,
    terminology: str | None,
    add: str | None,
    as_json: bool,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    """Give a model other concepts or labels, with no training."""
    config = load_config(config_file, overrides)
    read_manifest(storage.locate(model))
    from mcn_lib import models

    result = models.update(storage.locate(model), storage.locate(out), terminology, add, config)
    click.echo(json.dumps(result.as_json(), indent=2) if as_json else result)


def _check_either_kind(model: str) -> None:
    if not is_translator(model):
        read_manifest(storage.locate(model))


def _batches(file: str, lines: Iterator[str], size: int) -> Iterator[list[str]]:
    """A person who types is answered at each line. Any other input is opened at once, so that a fault shows early."""
    if file == "-" and sys.stdin.isatty():
        return ([line] for line in lines)
    lines = chain(list(islice(lines, 1)), lines)
    return iter(lambda: list(islice(lines, size)), [])


def _load_either_kind(model: str | None, config: Config) -> "Normalizer | Translator":
    if model is None or not is_translator(model):
        return _load(model, config)
    require_training("A translator")
    from mcn_lib.translation.folder import load_translator

    return load_translator(model, config.part(TranslatorConfig))


@collector_paused()
def _load(model: str | None, config: Config) -> "Normalizer":
    from mcn_lib import Normalizer

    # Python's last collection would take a tenth of one phrase's time, and has nothing to close.
    atexit.register(gc.freeze)
    return Normalizer.load(model, config)


COMMANDS = (normalize, annotate, evaluate, update)
