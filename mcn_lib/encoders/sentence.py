"""A Hugging Face transformer that turns a phrase into one vector."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from mcn_lib.encoders import published
from mcn_lib.encoders.adapter import Weights, weights_digest
from mcn_lib.encoders.batches import batches_by_length
from mcn_lib.encoders.quantized import SETTINGS_FILE, check_room, saved_usage
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.files import storage

_TOKENS_PER_BATCH = {"cpu": 2048, "cuda": 16_384}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class SentenceEncoder(torch.nn.Module):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        transformers.logging.disable_progress_bar()
        published.architecture(settings.name)  # refuses what it can before the weights are fetched
        try:
            self.transformer = transformers.AutoModel.from_pretrained(settings.name, dtype=torch.float32)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(settings.name)
        except (OSError, SafetensorError, ValueError) as error:
            raise published.cannot_load(settings.name, error) from error
        if self.tokenizer.pad_token_id is None:
            raise published.unsupported(settings.name, "has no padding token")
        if getattr(self.transformer, "pooler", None) is not None:
            # Unused, and random in checkpoints that lack it, which would change the fingerprint.
            for parameter in self.transformer.pooler.parameters():
                parameter.requires_grad_(False).zero_()
        self.usage = published.usage(settings)
        self.pooling, self.max_tokens = self.usage["pooling"], self.usage["max_tokens"]
        check_room(len(self.tokenizer.tokenize(self.usage["prefix"])), self.max_tokens)
        self.eval()
        try:
            self.encode(["a"])
        except (AttributeError, TypeError, ValueError) as error:
            raise published.unsupported(settings.name, "gives no vectors for tokens alone") from error

    @property
    def dimensions(self) -> int:
        return self.transformer.config.hidden_size

    def fingerprint(self) -> str:
        vocabulary = self.tokenizer.get_vocab()
        return storage.digest(weights_digest(self.weights()), vocabulary, *filter(None, self.usage.values()))

    def weights(self) -> Weights:
        """On a CPU, a change to these changes the encoder."""
        return {name: tensor.cpu().numpy() for name, tensor in self.transformer.state_dict().items()}

    def token_ids(self, phrases: Sequence[str]) -> list[list[int]]:
        if not phrases:
            return []
        # A user's "[SEP]" is text, not a control token.
        options = {"truncation": True, "max_length": self.max_tokens, "split_special_tokens": True}
        return self.tokenizer([self.usage["prefix"] + phrase for phrase in phrases], **options)["input_ids"]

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
        (folder / SETTINGS_FILE).write_text(json.dumps(self.usage))

    @classmethod
    def load(cls, folder: Path) -> "SentenceEncoder":
        return cls(EncoderSettings(name=str(folder), **saved_usage(folder)))
