"""A Hugging Face transformer that turns a phrase into one vector."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers.utils import cached_file

from mcn_lib.encoders.batches import batches_by_length
from mcn_lib.encoders.quantized import SETTINGS_FILE
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.errors import InputError
from mcn_lib.files import storage

log = logging.getLogger("mcn")

_TOKENS_PER_BATCH = {"cpu": 2048, "cuda": 16_384}
_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class SentenceEncoder(torch.nn.Module):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        transformers.logging.disable_progress_bar()
        try:
            self.transformer = transformers.AutoModel.from_pretrained(settings.name, dtype=torch.float32)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(settings.name)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"encoder.name: cannot load {settings.name}. {cause}") from error
        if self.tokenizer.pad_token_id is None:
            raise InputError(f"encoder.name: {settings.name} has no padding token, so it is no text encoder.")
        if getattr(self.transformer, "pooler", None) is not None:
            # Unused, and random in checkpoints that lack it, which would change the fingerprint.
            for parameter in self.transformer.pooler.parameters():
                parameter.requires_grad_(False).zero_()
        self.pooling = settings.pooling or _own_pooling(settings.name)
        self.max_tokens = settings.max_tokens
        self.eval()

    @property
    def dimensions(self) -> int:
        return self.transformer.config.hidden_size

    def fingerprint(self) -> str:
        vocabulary = self.tokenizer.get_vocab()
        return storage.digest(weights_digest(self), vocabulary, self.pooling, self.max_tokens)

    def token_ids(self, phrases: Sequence[str]) -> list[list[int]]:
        if not phrases:
            return []
        # A user's "[SEP]" is text, not a control token.
        options = {"truncation": True, "max_length": self.max_tokens, "split_special_tokens": True}
        return self.tokenizer(list(phrases), **options)["input_ids"]

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        """Unit vectors for a batch that is padded on the right."""
        mask = token_ids != self.tokenizer.pad_token_id
        states = self.transformer(input_ids=token_ids, attention_mask=mask).last_hidden_state
        pooled = states[:, 0] if self.pooling == "cls" else (states * mask[..., None]).sum(dim=1)
        return torch.nn.functional.normalize(pooled, dim=-1)

    @torch.inference_mode()
    def encode(
        self, phrases: Sequence[str], head: Callable[[torch.Tensor], torch.Tensor] | None = None
    ) -> np.ndarray:
        """A unit vector for each phrase."""
        head = head or torch.nn.Identity()
        device = self.transformer.device
        width = head(torch.zeros(1, self.dimensions, device=device)).shape[1]
        vectors = np.empty((len(phrases), width), dtype=np.float32)
        token_ids = self.token_ids(phrases)
        for batch in batches_by_length(token_ids, _TOKENS_PER_BATCH[device.type]):
            output = head(self(torch.tensor([token_ids[row] for row in batch], device=device)))
            vectors[batch] = torch.nn.functional.normalize(output, dim=-1).cpu().numpy()
        return vectors

    def save(self, folder: Path) -> None:
        self.transformer.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        (folder / SETTINGS_FILE).write_text(
            json.dumps({"pooling": self.pooling, "max_tokens": self.max_tokens})
        )

    @classmethod
    def load(cls, folder: Path) -> "SentenceEncoder":
        return cls(EncoderSettings(name=str(folder), **json.loads((folder / SETTINGS_FILE).read_text())))


def weights_digest(module: torch.nn.Module) -> str:
    hasher = hashlib.sha256()
    for tensor in module.state_dict().values():
        hasher.update(tensor.cpu().numpy().tobytes())
    return hasher.hexdigest()[:16]


def _own_pooling(name: str) -> str:
    try:
        path = cached_file(name, "1_Pooling/config.json")
    except OSError:
        path = None
    if path is None:
        # SapBERT has no such file. Its model card gives the first token, except for its `mean-token` variant.
        pooling = "cls" if "sapbert" in name.lower() and "mean-token" not in name.lower() else "mean"
        log.info("encoder: %s declares no pooling, so `%s` is used (encoder.pooling)", name, pooling)
        return pooling
    declared = json.loads(Path(path).read_text())
    modes = [
        _POOLING_FLAGS.get(flag, value)
        for flag, value in declared.items()
        if value and "pooling_mode" in flag
    ]
    if modes not in (["mean"], ["cls"]):
        raise InputError(f"{name} pools in a way that mcn does not. Set encoder.pooling to mean or cls.")
    return modes[0]
