"""What the lay vocabulary has taught the default encoder, shipped as low-rank changes to its weights.

scripts/fit_adapter.py makes the file, from the vocabulary and HPO's terms alone.
"""

import hashlib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save_file

ADAPTER_FILE = "adapter.safetensors"

Weights = Mapping[str, np.ndarray]

_RANK = 64
_BASE = "base"


def shipped_adapter() -> bytes:
    return resources.files(__package__).joinpath(ADAPTER_FILE).read_bytes()


def weights_digest(weights: Weights) -> str:
    hasher = hashlib.sha256()
    for values in weights.values():
        hasher.update(values.tobytes())
    return hasher.hexdigest()[:16]


def apply_adapter(weights: Weights, content: bytes) -> None:
    """In place. The changes fit only the very weights that they were learned on, whatever those are called."""
    changes = {name.removeprefix("transformer."): change for name, change in load(content).items()}
    if changes[_BASE].tobytes().decode() != weights_digest(weights):
        return
    for name, values in weights.items():
        if name in changes:
            values += changes[name]
        elif f"{name}.left" in changes:
            # In double precision, the order of a sum leaves no trace in the weights.
            left, right = (changes[f"{name}.{side}"].astype(np.float64) for side in ("left", "right"))
            values += (left @ right).astype(np.float32)


def save_adapter(base: Weights, trained: Weights, path: Path) -> None:
    changes = {}
    for name, values in trained.items():
        if not (change := values - base[name]).any():
            continue
        if change.ndim == 1 or min(change.shape) <= _RANK:
            changes[name] = change
        else:
            left, sizes, right = np.linalg.svd(change, full_matrices=False)
            changes |= {f"{name}.left": left[:, :_RANK] * sizes[:_RANK], f"{name}.right": right[:_RANK]}
    halves = {f"transformer.{name}": np.ascontiguousarray(c, np.float16) for name, c in changes.items()}
    save_file(halves | {_BASE: np.frombuffer(weights_digest(base).encode(), np.uint8)}, path)
