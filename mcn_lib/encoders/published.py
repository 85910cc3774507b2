"""An encoder's files, on the hub or in a folder, and what they say of how it is used."""

import json
import logging
import re
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.errors import InputError

log = logging.getLogger("mcn")

CONFIG_FILE = "config.json"

_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
# E5 gives its prefix in its model card alone.
_PREFIX_IN_CARD = re.compile(r'input text should start with "(\w+: )"')


def published_file(name: str, file: str) -> Path:
    try:
        if not Path(name).is_dir():
            return Path(hf_hub_download(name, file))
        return Path(name, file).resolve(strict=True)
    except (OSError, ValueError) as error:
        raise cannot_load(name, error) from error


def optional_file(name: str, file: str) -> Path | None:
    try:
        return published_file(name, file)
    except InputError:
        return None


def cannot_load(name: str, error: Exception) -> InputError:
    return InputError(f"encoder.name: cannot load {name}. {str(error).strip().splitlines()[0]}")


def unsupported(name: str, cause: str) -> InputError:
    return InputError(
        f"encoder.name: {name} {cause}, which mcn does not support. "
        "Choose a text encoder, such as a BERT, RoBERTa or MPNet model."
    )


def architecture(name: str) -> dict[str, Any]:
    config = _fields(name, published_file(name, CONFIG_FILE))
    if config.get("is_encoder_decoder"):
        raise unsupported(name, f"is an encoder-decoder model ({config.get('model_type')})")
    return config


def usage(settings: EncoderSettings) -> dict[str, Any]:
    """The settings but the name, with those that are unset as the model's files have them."""
    prefix = _own_prefix(settings.name) if settings.prefix is None else settings.prefix
    if prefix and settings.prefix is None:
        log.info("encoder: %s asks for `%s` before each phrase (encoder.prefix)", settings.name, prefix)
    pooling = settings.pooling or _own_pooling(settings.name)
    return {"pooling": pooling, "max_tokens": settings.max_tokens, "prefix": prefix}


def _own_pooling(name: str) -> str:
    if (path := optional_file(name, "1_Pooling/config.json")) is None:
        # SapBERT has no such file. Its model card gives the first token, except for its `mean-token` variant.
        pooling = "cls" if "sapbert" in name.lower() and "mean-token" not in name.lower() else "mean"
        log.info("encoder: %s declares no pooling, so `%s` is used (encoder.pooling)", name, pooling)
        return pooling
    modes = [
        _POOLING_FLAGS.get(flag, value)
        for flag, value in _fields(name, path).items()
        if value and "pooling_mode" in flag
    ]
    if modes not in (["mean"], ["cls"]):
        raise InputError(f"{name} pools in a way that mcn does not. Set encoder.pooling to mean or cls.")
    return modes[0]


def _own_prefix(name: str) -> str:
    """Phrases and terms are texts of one kind, so a prompt that only sets queries apart from documents is not used."""
    path = optional_file(name, "config_sentence_transformers.json")
    declared = _fields(name, path) if path else {}
    prompts = declared.get("prompts") or {}
    names = [declared.get("default_prompt_name"), "STS"]
    if prompts.get("document") or prompts.get("passage"):
        names.append("query")
    if prompt := next(filter(None, map(prompts.get, names)), None):
        return prompt
    card = optional_file(name, "README.md")
    found = card and _PREFIX_IN_CARD.search(card.read_text("utf-8", "replace"))
    return found[1] if found else ""


def _fields(name: str, path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"encoder.name: cannot load {name}. Its {path.name} is not JSON.") from error
