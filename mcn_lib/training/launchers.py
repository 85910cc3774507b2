"""Running the loop in this process, under Horovod on Spark, or under TorchDistributor."""

import logging
import os
import socket
import sys
from contextlib import closing
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

import torch

from mcn_lib import logs
from mcn_lib.errors import InputError
from mcn_lib.spark.session import is_local
from mcn_lib.training.groups import Group, HorovodGroup, TorchGroup
from mcn_lib.training.loop import CHECKPOINT_FILE, Job, Outcome, train
from mcn_lib.training.settings import TrainingSettings

if TYPE_CHECKING:
    from pyspark.ml.torch.distributor import TorchDistributor
    from pyspark.sql import SparkSession

log = logging.getLogger("mcn")


def launch(spark: "SparkSession | None", job: Job) -> Outcome:
    if job.settings.launcher == "local":
        return train(job, Group())
    assert spark is not None
    outcome = _with_restarts(spark, job)
    if len(set(outcome.weights)) > 1:
        raise RuntimeError(f"The ranks ended with different weights: {outcome.weights}")
    return outcome


def check_slots(spark: "SparkSession", settings: TrainingSettings) -> None:
    """Horovod would wait ten minutes for a slot. A cluster may still grow, so only a local master is judged."""
    slots = spark.sparkContext.defaultParallelism // _task_cpus(spark)
    if settings.launcher == "horovod" and _is_local(spark) and settings.ranks > slots:
        raise InputError(f"training.ranks is {settings.ranks}, but the Spark master has {slots} task slots.")
    if settings.launcher == "torch-distributor":
        _distributor(spark, settings)


def _with_restarts(spark: "SparkSession", job: Job) -> Outcome:
    """A lost rank ends them all. They start again as long as each attempt leaves a newer checkpoint."""
    run = _horovod if job.settings.launcher == "horovod" else _torch_distributor
    while True:
        before = _checkpoint_version(job)
        try:
            return run(spark, job)
        except InputError:
            raise
        except Exception:  # each launcher has errors of its own, and Spark's come through Py4J
            if _checkpoint_version(job) == before:
                raise
            log.warning("training: a rank was lost, so all start again from the last checkpoint")


def _checkpoint_version(job: Job) -> str | None:
    checkpoint = job.output / CHECKPOINT_FILE
    checkpoint.fs.invalidate_cache()
    return checkpoint.fs.ukey(checkpoint.path) if checkpoint.exists() else None


class _ProbingSocket(socket.socket):
    """Gives up on a host that has been silent for a minute. Horovod's driver would wait for its rank for ever."""

    def connect(self, address: Any) -> None:
        self.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option, value in ((socket.TCP_KEEPIDLE, 20), (socket.TCP_KEEPINTVL, 10), (socket.TCP_KEEPCNT, 4)):
            self.setsockopt(socket.IPPROTO_TCP, option, value)
        super().connect(address)


def _horovod(spark: "SparkSession", job: Job) -> Outcome:
    import horovod.spark
    from horovod.runner.common.util import network

    if not _is_local(spark):
        network.socket = SimpleNamespace(**vars(socket) | {"socket": _ProbingSocket})
    interfaces = job.settings.interfaces or (["lo"] if _is_local(spark) else [])
    outcomes = horovod.spark.run(
        _run_rank,
        args=(job, _task_cpus(spark)),
        num_proc=job.settings.ranks,
        use_gloo=True,
        nics=set(interfaces) or None,
        executable=spark.sparkContext.pythonExec,
        stdout=sys.stderr,
        verbose=0,
    )
    return outcomes[0]


def _torch_distributor(spark: "SparkSession", job: Job) -> Outcome:
    return cast(Outcome, _distributor(spark, job.settings).run(_run_rank, job, _task_cpus(spark)))


def _distributor(spark: "SparkSession", settings: TrainingSettings) -> "TorchDistributor":
    from pyspark.ml.torch.distributor import TorchDistributor

    try:
        distributor = TorchDistributor(settings.ranks, local_mode=_is_local(spark), use_gpu=settings.gpu)
    except RuntimeError as error:
        raise InputError(f"training.gpu: {error}") from error
    if distributor.num_processes != settings.ranks:
        raise InputError(
            f"training.ranks is {settings.ranks}, but the driver has {distributor.num_processes} GPUs."
        )
    return distributor


def _run_rank(job: Job, threads: int) -> Outcome:
    logs.show_progress()
    torch.set_num_threads(threads)
    if job.settings.launcher == "torch-distributor" and not job.settings.gpu:
        # Spark has reserved no GPU for this rank, so any that it sees is another task's.
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with closing(
        HorovodGroup() if job.settings.launcher == "horovod" else TorchGroup(job.settings.gpu)
    ) as group:
        return train(job, group)


def _is_local(spark: "SparkSession") -> bool:
    return is_local(spark.sparkContext.master)


def _task_cpus(spark: "SparkSession") -> int:
    return int(spark.sparkContext.getConf().get("spark.task.cpus", "1"))
