"""The encoder that a model starts from: a published one, with what the lay vocabulary has taught it."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError
from safetensors.numpy import save_file

from mcn_lib.encoders import bert, published
from mcn_lib.encoders.adapter import Weights, apply_adapter, shipped_adapter
from mcn_lib.encoders.quantized import SETTINGS_FILE, TOKENIZER_FILE
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.errors import require_training

if TYPE_CHECKING:
    from mcn_lib.encoders.sentence import SentenceEncoder

_FILES = (published.CONFIG_FILE, TOKENIZER_FILE, "tokenizer_config.json", bert.WEIGHTS_FILE)


def starting_encoder(settings: EncoderSettings, *, lay_vocabulary: bool) -> "SentenceEncoder":
    require_training(f"The encoder {settings.name}")
    from mcn_lib.encoders.sentence import SentenceEncoder

    encoder = SentenceEncoder(settings)
    if lay_vocabulary:
        _adapt(encoder.weights(), encoder.usage)
    return encoder


def save_starting_encoder(settings: EncoderSettings, folder: Path, *, lay_vocabulary: bool) -> None:
    """A plain BERT is copied with no torch, whether or not that is installed."""
    if (found := _plain_bert(settings.name)) is None:
        starting_encoder(settings, lay_vocabulary=lay_vocabulary).save(folder)
        return
    (files, weights), usage = found, published.usage(settings)
    if lay_vocabulary:
        _adapt(weights, usage)
    folder.mkdir()
    for name, path in files.items():
        if name == bert.WEIGHTS_FILE:
            save_file(dict(weights), folder / name, {"format": "pt"})
        else:
            shutil.copyfile(path, folder / name)
    (folder / SETTINGS_FILE).write_text(json.dumps(usage))


def _plain_bert(name: str) -> tuple[dict[str, Path], Weights] | None:
    if not bert.is_plain_bert(config := published.architecture(name)):
        return None
    files = {file: path for file in _FILES if (path := published.optional_file(name, file))}
    try:
        weights = len(files) == len(_FILES) and bert.read_weights(files[bert.WEIGHTS_FILE], config)
    except SafetensorError as error:
        raise published.cannot_load(name, error) from error
    return (files, weights) if weights else None


def _adapt(weights: Weights, usage: dict[str, Any]) -> None:
    if usage["pooling"] == "mean" and not usage["prefix"]:
        apply_adapter(weights, shipped_adapter())
