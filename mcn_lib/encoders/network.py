"""A transformer, a tanh layer and a linear layer, which map a phrase into the space of targets."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from mcn_lib.encoders.adapter import weights_digest
from mcn_lib.encoders.quantized import ENCODER_FOLDER, HEAD_FILE
from mcn_lib.encoders.sentence import SentenceEncoder


class Network(torch.nn.Module):
    """With no `target_size` there is no head, and it is the bare encoder."""

    def __init__(self, encoder: SentenceEncoder, target_size: int | None = None) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = torch.nn.Sequential()
        if target_size:
            width = encoder.dimensions
            self.head.extend(
                [torch.nn.Linear(width, width), torch.nn.Tanh(), torch.nn.Linear(width, target_size)]
            )
        self.to(encoder.transformer.device).eval()

    @classmethod
    def starting_at(cls, encoder: SentenceEncoder, projection: np.ndarray, origin: np.ndarray) -> "Network":
        """A network that computes about `projection @ encoder(phrase) - origin`.

        A random head would throw away what the encoder knows, and a few synonyms cannot teach it back.
        The entries of a unit vector are small enough for tanh to pass them almost unchanged.
        """
        network = cls(encoder, len(projection))
        hidden, _, output = network.head
        hidden.load_state_dict(
            {"weight": torch.eye(encoder.dimensions), "bias": torch.zeros(encoder.dimensions)}
        )
        output.load_state_dict({"weight": torch.tensor(projection), "bias": torch.tensor(-origin)})
        return network

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        return self.head(self.encoder(token_ids))

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        return self.encoder.encode(phrases, self.head)

    def digest(self) -> str:
        return weights_digest({name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()})

    def save(self, folder: Path) -> None:
        self.encoder.save(folder / ENCODER_FOLDER)
        if len(self.head):
            save_file(self.head.state_dict(), folder / HEAD_FILE)

    @classmethod
    def load(cls, folder: Path) -> "Network":
        encoder = SentenceEncoder.load(folder / ENCODER_FOLDER)
        if not (folder / HEAD_FILE).exists():
            return cls(encoder)
        weights = load_file(folder / HEAD_FILE)
        network = cls(encoder, len(weights["2.bias"]))
        network.head.load_state_dict(weights)
        return network
