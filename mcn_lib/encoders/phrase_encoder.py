"""A model's network, as files and as whichever runtime suits the hardware."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from mcn_lib.encoders.grid import snapped
from mcn_lib.encoders.quantized import ENCODER_FOLDER, GRAPH_FILE, HEAD_FILE, QuantizedNetwork
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.errors import has_training, require_training

if TYPE_CHECKING:
    from mcn_lib.encoders.network import Network

log = logging.getLogger("mcn")


class Encodes(Protocol):
    def encode(self, phrases: Sequence[str]) -> np.ndarray: ...


class Hardware(NamedTuple):
    threads: int | None = None
    """None takes every core."""
    gpu: int | None = None


class PhraseEncoder:
    """In 8 bits if the model has that graph, on a CPU or a GPU. Otherwise torch runs the network as it was trained."""

    _scratch: tempfile.TemporaryDirectory

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._folder = folder
        self._network: Encodes
        gpu = hardware.gpu if _has_gpu(hardware) else None
        if gpu is None and (folder / GRAPH_FILE).exists():
            self._network = QuantizedNetwork(folder, hardware.threads)
        else:
            self._network = _in_torch(folder, hardware.threads, gpu)

    @classmethod
    def of(cls, network: "Network", *, quantize: bool) -> "PhraseEncoder":
        return cls._written_by(network.save, quantize)

    @classmethod
    def starting(cls, settings: EncoderSettings, *, lay_vocabulary: bool, quantize: bool) -> "PhraseEncoder":
        from mcn_lib.encoders.starting import save_starting_encoder

        def save(folder: Path) -> None:
            save_starting_encoder(settings, folder / ENCODER_FOLDER, lay_vocabulary=lay_vocabulary)

        return cls._written_by(save, quantize)

    @classmethod
    def _written_by(cls, save: Callable[[Path], None], quantize: bool) -> "PhraseEncoder":
        from mcn_lib.encoders.export import quantized_graph

        scratch = tempfile.TemporaryDirectory()
        save(folder := Path(scratch.name))
        if quantize:
            (folder / GRAPH_FILE).write_bytes(quantized_graph(folder / ENCODER_FOLDER))
        encoder = cls(folder, building_hardware())
        encoder._scratch = scratch
        return encoder

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        # The tokenizer refuses half of a surrogate pair, which a cut emoji leaves.
        return snapped(self._network.encode([phrase.encode(errors="ignore").decode() for phrase in phrases]))

    def save(self, folder: Path) -> None:
        shutil.copytree(self._folder / ENCODER_FOLDER, folder / ENCODER_FOLDER)
        for name in (HEAD_FILE, GRAPH_FILE):
            if (self._folder / name).exists():
                shutil.copy(self._folder / name, folder)


@dataclass(frozen=True)
class Recalling:
    """An encoder, and vectors that it has already given."""

    encoder: Encodes
    known: Mapping[str, np.ndarray]

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        new = sorted({phrase for phrase in phrases if phrase not in self.known})
        encoded = self.encoder.encode(new)
        fresh, vectors = (
            dict(zip(new, encoded, strict=True)),
            np.empty((len(phrases), encoded.shape[1]), np.float32),
        )
        for row, phrase in enumerate(phrases):
            vectors[row] = fresh[phrase] if phrase in fresh else self.known[phrase]
        return vectors


def building_hardware() -> Hardware:
    """Building a model encodes every term, which is worth a GPU."""
    return Hardware(gpu=0 if _torch_finds_gpu() else None)


def _has_gpu(hardware: Hardware) -> bool:
    if hardware.gpu is None:
        return False
    if not (found := _torch_finds_gpu()):
        cause = "torch finds none" if has_training() else "mcn's `train` extra is not installed"
        log.warning("A GPU was asked for, but %s, so the CPU encodes.", cause)
    return found


def _torch_finds_gpu() -> bool:
    if not has_training():
        return False
    import torch

    return torch.cuda.is_available()


def _in_torch(folder: Path, threads: int | None, gpu: int | None) -> "Network":
    require_training("A model with normalizer.quantize=false")
    import torch

    from mcn_lib.encoders.emulated import emulate
    from mcn_lib.encoders.network import Network

    if threads:
        torch.set_num_threads(threads)
    network = Network.load(folder)
    if (folder / GRAPH_FILE).exists():
        emulate(network.encoder, folder / GRAPH_FILE)
    # Where the cluster manager hides the other GPUs, the task's own is the only one.
    return network if gpu is None else network.to(torch.device("cuda", gpu % torch.cuda.device_count()))
