"""What the lay vocabulary has taught the default encoder, shipped as low-rank changes to its weights.

scripts/fit_adapter.py makes the file, from the vocabulary and HPO's terms alone.
"""

from importlib import resources
from pathlib import Path

import torch
from safetensors.torch import load, save_file

from mcn_lib.encoders.sentence import SentenceEncoder, weights_digest
from mcn_lib.encoders.settings import EncoderSettings

ADAPTER_FILE = "adapter.safetensors"

_RANK = 64
_BASE = "base"


def starting_encoder(settings: EncoderSettings, *, lay_vocabulary: bool) -> SentenceEncoder:
    """The changes fit only the very weights that they were learned on, whatever those are called."""
    encoder = SentenceEncoder(settings)
    if lay_vocabulary and encoder.pooling == "mean":
        apply_adapter(encoder, resources.files(__package__).joinpath(ADAPTER_FILE).read_bytes())
    return encoder


def apply_adapter(encoder: SentenceEncoder, content: bytes) -> None:
    changes = load(content)
    if bytes(changes[_BASE].tolist()).decode() != weights_digest(encoder):
        return
    for name, weights in encoder.state_dict().items():
        if name in changes:
            weights += changes[name].float()
        elif f"{name}.left" in changes:
            # In double precision, the order of a sum leaves no trace in the weights.
            weights += (changes[f"{name}.left"].double() @ changes[f"{name}.right"].double()).float()


def save_adapter(base: SentenceEncoder, trained: SentenceEncoder, path: Path) -> None:
    changes, before = {}, base.state_dict()
    for name, weights in trained.state_dict().items():
        if not (change := weights - before[name]).any():
            continue
        if change.ndim == 1 or min(change.shape) <= _RANK:
            changes[name] = change
        else:
            left, sizes, right = torch.linalg.svd(change, full_matrices=False)
            changes |= {f"{name}.left": left[:, :_RANK] * sizes[:_RANK], f"{name}.right": right[:_RANK]}
    halves = {name: change.half().contiguous() for name, change in changes.items()}
    save_file(halves | {_BASE: torch.tensor(list(weights_digest(base).encode()), dtype=torch.uint8)}, path)
