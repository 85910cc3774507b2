"""The commands that use a model with no Spark."""

import atexit
import dataclasses
import gc
import json
import sys
from itertools import islice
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
from mcn_lib.files import read_phrases, storage
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.translation.manifest import is_translator
from mcn_lib.translation.settings import TranslatorConfig

if TYPE_CHECKING:
    from mcn_lib import Normalizer
    from mcn_lib.translation.translator import Translator

_PHRASES_PER_BATCH = 4096

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON rather than text.")


@click.command()
@model_option
@click.argument("file", default="-")
@encoding_option
@config_options
def normalize(
    model: str, file: str, encoding: str | None, config_file: str | None, overrides: Overrides
) -> None:
    """Read a phrase a line, from FILE or standard input, and write JSON Lines."""
    config = load_config(config_file, overrides)
    _check_either_kind(model)
    phrases = iter(read_phrases(file, encoding))
    normalizer = _load_either_kind(model, config)
    # Python's last collection would take a tenth of one phrase's time, and has nothing to close.
    atexit.register(gc.freeze)
    size = 1 if file == "-" and sys.stdin.isatty() else _PHRASES_PER_BATCH
    while batch := list(islice(phrases, size)):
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


@collector_paused()
def _load_either_kind(model: str, config: Config) -> "Normalizer | Translator":
    if is_translator(model):
        from mcn_lib.translation.folder import load_translator

        return load_translator(model, config.part(TranslatorConfig))
    from mcn_lib import Normalizer

    return Normalizer.load(model, config)


COMMANDS = (normalize, evaluate, update)
