"""The whole pipeline through spark-submit.sh, on a standalone master with two workers, while processes are killed.

    python benchmarks/standalone.py --posts POSTS --night POSTS --environment ENV --work DIR [--set KEY=VALUE]

It trains by conf/cluster.yaml and kills a rank, then scores the night's posts twice and kills an executor the second
time. ENV is an environment without mcn, as a folder or packed (see docs/cluster.md), so the code must come from Spark.
Spark keeps to loopback, but Horovod listens on every interface: run this in a network namespace of its own.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import pandas as pd
import psutil
import pyspark

from mcn_lib.cli.options import Overrides

ROOT = Path(__file__).resolve().parent.parent
MASTER = "spark://127.0.0.1:7077"
WORKERS = 2

_ON_LOOPBACK = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
_SETTINGS = (
    f"spark.master={MASTER}",
    "spark.conf.spark.executor.memory=2g",
    "training.interfaces=[lo]",
    "training.checkpoint_seconds=20",
)

Killer = Callable[[list[psutil.Process]], bool]
"""Given the cluster's processes, it kills one if the moment has come, and says whether it did."""


@contextmanager
def cluster(work: Path) -> Iterator[list[psutil.Process]]:
    """Each daemon has a folder of its own, and inherits no path to Python code."""
    home = Path(pyspark.__file__).parent
    inherited = {name: os.environ[name] for name in ("HOME", "JAVA_HOME") if name in os.environ}
    environment = inherited | _ON_LOOPBACK | {"SPARK_HOME": str(home), "PATH": os.defpath}
    commands = {"master": ["org.apache.spark.deploy.master.Master", "--port", "7077"]}
    for number in range(WORKERS):
        worker = ["org.apache.spark.deploy.worker.Worker", MASTER, "--cores", "1", "--work-dir", "work"]
        commands[f"worker-{number}"] = worker
    daemons = []
    try:
        for name, command in commands.items():
            (folder := work / name).mkdir(parents=True, exist_ok=True)
            with (folder / "log.txt").open("w") as log:
                started = [str(home / "bin/spark-class"), *command, "--host", "127.0.0.1"]
                daemons.append(psutil.Popen(started, cwd=folder, env=environment, stdout=log, stderr=log))
        yield list(daemons)
    finally:
        for process in [*_below(daemons), *daemons]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _below(daemons: "list[psutil.Process] | list[psutil.Popen]") -> list[psutil.Process]:
    """Not zombies: spark-class can leave one for good, and asking anything else of it raises."""
    living = []
    for child in (child for daemon in daemons for child in daemon.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            if child.status() != psutil.STATUS_ZOMBIE:
                living.append(child)
    return living


def submit(
    daemons: list[psutil.Process], packages: Path, arguments: list[str], killer: Killer | None
) -> None:
    environment = {"PYTHON": sys.executable, "PYSPARK_PYTHON": f"{packages}/bin/python"}
    if packages.is_file():
        environment["PYSPARK_PYTHON"] = "./environment/bin/python"
        environment["SPARK_SUBMIT_FLAGS"] = shlex.join(["--archives", f"{packages}#environment"])
    started = time.monotonic()
    command = [str(ROOT / "spark-submit.sh"), *arguments]
    with subprocess.Popen(command, env=os.environ | _ON_LOOPBACK | environment, stdout=sys.stderr) as job:
        while job.poll() is None:
            with suppress(psutil.Error):
                if killer and killer(_below(daemons)):
                    killer = None
            time.sleep(0.5)
    if job.returncode:
        raise click.ClickException(f"{arguments[0]} ended with status {job.returncode}.")
    if killer:
        raise click.ClickException(f"{arguments[0]} ended before anything was killed. Give it more posts.")
    print(f"{arguments[0]}: {(time.monotonic() - started) / 60:.1f} minutes", flush=True)


def rank_killer(checkpoint: Path) -> Killer:
    def kill(processes: list[psutil.Process]) -> bool:
        ranks = [p for p in processes if checkpoint.exists() and p.environ().get("HOROVOD_RANK") == "1"]
        for rank in ranks:
            with suppress(psutil.NoSuchProcess):
                rank.kill()
        return bool(ranks)

    return kill


def kill_a_scoring_executor(processes: list[psutil.Process]) -> bool:
    """One whose Python worker has loaded the model, and so is amid its posts."""
    for executor in (p for p in processes if "CoarseGrainedExecutorBackend" in " ".join(p.cmdline())):
        workers = executor.children(recursive=True)
        if any(mapped.path.endswith("table.safetensors") for p in workers for mapped in p.memory_maps()):
            for process in (executor, *workers):
                process.kill()
            return True
    return False


def mentions(scores: Path) -> list[str]:
    return sorted(pd.read_parquet(scores / "mentions").to_json(orient="records", lines=True).splitlines())


@click.command(help=__doc__)
@click.option("--posts", required=True)
@click.option("--terminology", default="hpo")
@click.option("--night", required=True)
@click.option("--environment", "packages", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--work", required=True, type=Path)
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE")
def main(posts: str, terminology: str, night: str, packages: Path, work: Path, overrides: Overrides) -> None:
    work, packages = work.resolve(), packages.resolve()
    run, settings = work / "run", [f"--set={setting}" for setting in (*_SETTINGS, *overrides)]
    with cluster(work / "cluster") as daemons:
        if not (run / "model/manifest.json").exists():
            arguments = ["run", f"--config={ROOT}/conf/cluster.yaml", f"--posts={posts}", f"--out={run}"]
            arguments.append(f"--terminology={terminology}")
            submit(daemons, packages, arguments + settings, rank_killer(run / "training/fit/checkpoint.pt"))
        counts = json.loads((run / "training/fit/_stage.json").read_text())["counts"]
        print(f"Training, with a rank killed: {counts}", flush=True)
        for name, killer in (("unbroken", None), ("killed", kill_a_scoring_executor)):
            arguments = ["score", f"--model={run}/model", f"--posts={night}", f"--out={work / name}"]
            submit(daemons, packages, arguments + settings, killer)
    unbroken, killed = (mentions(work / name) for name in ("unbroken", "killed"))
    print(
        f"Mentions: {len(unbroken):,}. With an executor killed: {len(killed):,}. The same: {unbroken == killed}"
    )
    sys.exit(unbroken != killed or not counts.get("resumed_after_step"))


if __name__ == "__main__":
    main()
