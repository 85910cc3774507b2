"""Wall time, CPU time and peak memory of a command and all that it starts: the driver, the JVM and the workers.

python benchmarks/resources.py mcn run --posts PATH --out DIR

Memory is the sum of resident sizes, sampled twice a second. It counts shared pages more than once.
"""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

MCN = (sys.executable, "-c", "from mcn_lib.cli import main; main()")

_DAEMONS = {"pyspark.daemon", "mcn_lib.spark.daemon"}


def run_mcn(*arguments: object) -> None:
    subprocess.run([*MCN, *map(str, arguments)], check=True)


class Usage(NamedTuple):
    status: int
    seconds: float
    cpu_seconds: float
    peak: int
    worker_peak: int
    """Of the largest one of Spark's Python workers, in bytes."""
    worker_own_peak: int
    """Without mapped files, which the workers of a host share, and which Linux drops when memory is short."""


def measure(command: list[str]) -> Usage:
    started, peak, worker_peak, own_peak = time.monotonic(), 0, 0, 0
    cpu_seconds: dict[psutil.Process, float] = {}
    child = subprocess.Popen(command)
    while child.poll() is None:
        resident = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                resident += (memory := process.memory_info()).rss
                cpu_seconds[process] = sum(process.cpu_times()[:2])
                if _DAEMONS.intersection(process.cmdline()):
                    worker_peak = max(worker_peak, memory.rss)
                    own_peak = max(own_peak, memory.rss - memory.shared)
        peak = max(peak, resident)
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.5)
    seconds = time.monotonic() - started
    return Usage(child.returncode, seconds, sum(cpu_seconds.values()), peak, worker_peak, own_peak)


def measured(*command: object) -> Usage:
    """A command that fails ends the benchmark."""
    if (usage := measure(list(map(str, command)))).status:
        sys.exit(usage.status)
    return usage


def main(command: list[str]) -> int:
    status, seconds, cpu_seconds, peak, *_ = measure(command)
    print(f"{seconds / 60:.1f} minutes, {cpu_seconds / 60:.1f} CPU-minutes, {peak / 1e9:.1f} GB at the peak")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
