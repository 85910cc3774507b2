"""Models inside a Spark task."""

import functools
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import torch
from pyspark import Broadcast, TaskContext
from pyspark.sql import SparkSession

from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.text_encoder import TextEncoder
from mcn_lib.encoders.tf_hub import HubEncoder


def task_device() -> torch.device:
    """Limit torch to the task's cores, and name the GPU that Spark gave the task, if any."""
    task = TaskContext.get()
    if task is None:
        return torch.device("cpu")
    torch.set_num_threads(task.cpus())
    if "gpu" not in task.resources() or not torch.cuda.is_available():
        return torch.device("cpu")
    # Where the cluster manager hides the other GPUs, the task's own is the only one.
    return torch.device("cuda", int(task.resources()["gpu"].addresses[0]) % torch.cuda.device_count())


@dataclass(frozen=True)
class BroadcastEncoder:
    """Sends an encoder's files to the workers, which then need no model hub."""

    fingerprint: str
    hub_name: str | None
    """Of a TensorFlow Hub model."""
    files: Broadcast[dict[str, bytes]] = field(compare=False)

    @classmethod
    def of(cls, spark: SparkSession, encoder: TextEncoder) -> "BroadcastEncoder":
        with tempfile.TemporaryDirectory() as folder:
            encoder.save(Path(folder))
            paths = filter(Path.is_file, Path(folder).rglob("*"))
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        hub_name = encoder.name if isinstance(encoder, HubEncoder) else None
        return cls(encoder.fingerprint(), hub_name, spark.sparkContext.broadcast(files))


@functools.lru_cache(maxsize=1)
def worker_encoder(shared: BroadcastEncoder) -> TextEncoder:
    """Loaded once for each Python worker, which Spark reuses across tasks."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in shared.files.value.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        if shared.hub_name:
            return HubEncoder(shared.hub_name, folder).loaded(_task_cores())
        return SentenceEncoder.load(Path(folder)).to(task_device())


def _task_cores() -> int | None:
    task = TaskContext.get()
    return task.cpus() if task else None
