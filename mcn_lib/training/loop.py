"""The one training loop, which every launcher runs."""

import logging
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from upath import UPath

from mcn_lib.encoders.network import Network
from mcn_lib.files import storage
from mcn_lib.training.groups import Group
from mcn_lib.training.readers import read_shard
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.training.shards import Batch, read_opposites, shard_path
from mcn_lib.training.space import TargetSpace

log = logging.getLogger("mcn")

NETWORK_FOLDER = "network"
CHECKPOINT_FILE = "checkpoint.pt"

_WARMUP_SHARE = 0.1
_MAX_GRADIENT_NORM = 1.0
_LEAD_OVER_AN_OPPOSITE = 0.15
_SECONDS_BETWEEN_LINES = 30


@dataclass(frozen=True)
class Job:
    """All that a rank needs. Its folders are on storage that every rank can reach."""

    shards: UPath
    """The shards, and the network that training starts from."""
    targets: UPath
    output: UPath
    stage_steps: list[int]
    settings: TrainingSettings
    seed: int
    half_precision: bool = False
    """On a CPU too, where only some are faster for it."""


@dataclass(frozen=True)
class Outcome:
    resumed_at: int
    weights: list[object]
    """A digest of each rank's final weights."""


def write_network(folder: UPath, network: Network) -> None:
    with tempfile.TemporaryDirectory() as local:
        network.save(Path(local))
        storage.upload(Path(local), folder / NETWORK_FOLDER)


def train(job: Job, group: Group) -> Outcome:
    """Bring each phrase's output close to its concept's target. Rank 0 writes the result."""
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", group.gpu % torch.cuda.device_count())
        torch.cuda.set_device(device)
    with storage.local_copy(job.shards / NETWORK_FOLDER) as folder:
        trainer = _Trainer(Network.load(folder).to(device), job, group, device)
    checkpoint = job.output / CHECKPOINT_FILE
    first_step = trainer.restore(checkpoint) if checkpoint.exists() else 0
    if len(set(group.gather(first_step))) > 1:
        raise RuntimeError(f"The ranks do not all see the same {checkpoint}; it must be on shared storage")

    rates = list(_rate_factors(job.stage_steps))
    progress = _Progress(first_step, len(rates))
    saved = time.monotonic()
    # The seed of each step decides its dropout, so the caller's generators are put back afterwards.
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        for step, batch in islice(enumerate(_own_batches(job, group)), first_step, None):
            torch.manual_seed(int(np.random.SeedSequence([job.seed, step, group.rank]).generate_state(1)[0]))
            loss = trainer.step(batch, rates[step])
            if group.rank == 0:
                progress.update(step + 1, loss)
                if time.monotonic() - saved >= job.settings.checkpoint_seconds:
                    trainer.save(checkpoint, step + 1)
                    saved = time.monotonic()

    if group.rank == 0:
        write_network(job.output, trainer.network)
    return Outcome(first_step, group.gather(trainer.network.digest()))


class _Trainer:
    def __init__(self, network: Network, job: Job, group: Group, device: torch.device) -> None:
        settings = job.settings
        self.network = network.train(settings.dropout)
        self._temperature = settings.temperature if settings.loss == "contrastive" else None
        network.encoder.transformer.get_input_embeddings().requires_grad_(settings.train_embeddings)
        self._group, self._device = group, device
        self._targets = torch.from_numpy(TargetSpace.read(job.targets, settings).targets).to(device)
        self._opposites = read_opposites(job.shards)
        self._peak_rates = (settings.learning_rate, settings.head_learning_rate)
        parts = [
            [p for p in part.parameters() if p.requires_grad] for part in (network.encoder, network.head)
        ]
        self._optimizer = torch.optim.AdamW([{"params": part} for part in parts], fused=True)
        on_gpu = device.type == "cuda"
        self._in_half = on_gpu or job.half_precision
        # bfloat16 has float32's range. Older GPUs have only float16, which needs the loss scaled.
        float16 = on_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        self._precision = torch.float16 if float16 else torch.bfloat16
        self._scaler = torch.amp.GradScaler(device.type, enabled=float16)

    def step(self, batch: Batch, rate_factor: float) -> float:
        for parameters, peak in zip(self._optimizer.param_groups, self._peak_rates, strict=True):
            parameters["lr"] = peak * rate_factor
        longest = (batch.token_ids != self.network.encoder.tokenizer.pad_token_id).sum(axis=1).max()
        token_ids = torch.tensor(batch.token_ids[:, :longest], dtype=torch.long, device=self._device)
        rows = torch.tensor(batch.target_rows, dtype=torch.long, device=self._device)
        with torch.autocast(self._device.type, self._precision, enabled=self._in_half):
            outputs = self.network(token_ids)
        loss = self._loss(torch.nn.functional.normalize(outputs.float()), rows)
        self._optimizer.zero_grad()
        self._scaler.scale(loss).backward()
        self._average_gradients()
        self._scaler.unscale_(self._optimizer)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT_NORM)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        return loss.item()

    def _loss(self, outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        if self._temperature is None:
            return 1 - (outputs * self._targets[rows]).sum(dim=1).mean()
        # Every other target is a negative, so the hard ones are never missed and ranks exchange no vectors.
        cosines = outputs @ self._targets.T
        handicaps = torch.zeros_like(cosines)
        for example, row in enumerate(rows.tolist()):
            if row in self._opposites:
                handicaps[example, self._opposites[row]] = _LEAD_OVER_AN_OPPOSITE
        return torch.nn.functional.cross_entropy((cosines + handicaps) / self._temperature, rows)

    def _average_gradients(self) -> None:
        if self._group.size > 1:
            gradients = [p.grad for p in self.network.parameters() if p.grad is not None]
            averaged = self._group.average(torch.nn.utils.parameters_to_vector(gradients))
            torch.nn.utils.vector_to_parameters(averaged, gradients)

    def _stateful(self) -> dict[str, Any]:
        return {"network": self.network, "optimizer": self._optimizer, "scaler": self._scaler}

    def save(self, path: UPath, step: int) -> None:
        with storage.replacing(path) as stream:
            torch.save(
                {"step": step} | {name: part.state_dict() for name, part in self._stateful().items()}, stream
            )

    def restore(self, path: UPath) -> int:
        with path.open("rb") as stream:
            state = torch.load(stream, map_location=self._device, weights_only=True)
        for name, part in self._stateful().items():
            # A scaler's state is empty if the checkpoint was made on a device that needs none.
            if state[name]:
                part.load_state_dict(state[name])
        log.info("training: resuming after step %d", state["step"])
        return state["step"]


def _own_batches(job: Job, group: Group) -> Iterator[Batch]:
    """A process that trains alone reads every shard, and so sees the same batches as all ranks together."""
    settings = job.settings
    shards = [
        read_shard(
            shard_path(job.shards, shard),
            settings.reader,
            settings.batch_size // settings.ranks,
            sum(job.stage_steps),
        )
        for shard in range(group.rank, settings.ranks, group.size)
    ]
    for parts in zip(*shards, strict=True):
        yield Batch(*map(np.concatenate, zip(*parts, strict=True)))


def _rate_factors(stage_steps: list[int]) -> Iterator[float]:
    for steps in stage_steps:
        warmup = max(round(steps * _WARMUP_SHARE), 1)
        yield from (
            min((step + 1) / warmup, (steps - step) / max(steps - warmup, 1)) for step in range(steps)
        )


class _Progress:
    def __init__(self, first_step: int, steps: int) -> None:
        self._first_step, self._steps = first_step, steps
        self._started = self._logged = time.monotonic()
        self._losses: list[float] = []

    def update(self, done: int, loss: float) -> None:
        self._losses.append(loss)
        now = time.monotonic()
        if now - self._logged >= _SECONDS_BETWEEN_LINES or done == self._steps:
            left = (now - self._started) / (done - self._first_step) * (self._steps - done)
            log.info(
                "training: step %d of %d, loss %.3f, %.0f s left",
                done,
                self._steps,
                np.mean(self._losses),
                left,
            )
            self._logged, self._losses = now, []
