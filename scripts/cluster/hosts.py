"""Hosts made of namespaces. Each has its own name, address and disk, on a switch that leads nowhere else."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

NAMES = ("switch", "store", "hdfs", "master", "driver", *(f"worker-{number}" for number in range(1, 10)))
ADDRESSES = {name: f"10.77.0.{number}" for number, name in enumerate(NAMES, start=1)}

_SHUT_IN = "MCN_CLUSTER_SHUT_IN"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/sys")


def shut_in(python: Path, work: Path) -> None:
    """Starts this program again in namespaces of its own, which take every process and mount along when it ends."""
    if _SHUT_IN not in os.environ:
        kinds = ["--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        os.execvpe("unshare", ["unshare", *kinds, str(python), *sys.argv], os.environ | {_SHUT_IN: "1"})
    _run("mount -t tmpfs none /run")
    known = {"localhost": "127.0.0.1"} | ADDRESSES
    for name, text in {
        "hosts": "".join(f"{address} {host}\n" for host, address in known.items()),
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    }.items():
        (work / name).write_text(text)
        subprocess.run(["mount", "--bind", work / name, f"/etc/{name}"], check=True)
    _run("ip link set lo up")
    _run("ip link add switch up type bridge")
    _run(f"ip address add {ADDRESSES['switch']}/24 dev switch")


def _run(command: str) -> None:
    subprocess.run(command.split(), check=True)


@dataclass(frozen=True)
class Image:
    """What every host has installed."""

    bwrap: Path
    folders: Sequence[Path]
    variables: Mapping[str, str]


class Host:
    def __init__(self, name: str, image: Image, work: Path, *, keep_disk: bool = False) -> None:
        self.name, self.disk = name, work / "disks" / name
        self._image, self._logs = image, work / "logs"
        self._processes: list[subprocess.Popen[bytes]] = []
        if not keep_disk:
            shutil.rmtree(self.disk, ignore_errors=True)
        for folder in (self.disk / "tmp", self.disk / "home", self._logs):
            folder.mkdir(parents=True, exist_ok=True)
        _run(f"ip netns add {name}")
        _run(f"ip link add name to-{name} up master switch type veth peer name eth0 netns {name}")
        _run(f"ip -n {name} address add {ADDRESSES[name]}/24 dev eth0")
        for link in ("lo", "eth0"):
            _run(f"ip -n {name} link set {link} up")

    def log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def start(
        self, log: str, *command: object, lent: Sequence[Path] = (), **variables: str
    ) -> "subprocess.Popen[bytes]":
        """It runs in /home, and of this machine's files sees only the system, the image and what is `lent`."""
        view = ["--bind", self.disk / "tmp", "/tmp", "--bind", self.disk / "home", "/home"]
        view += ["--proc", "/proc", "--dev", "/dev", "--chdir", "/home"]
        for folder in (*_SYSTEM, *self._image.folders):
            view += ["--ro-bind-try", folder, folder]
        for folder in lent:
            view += ["--bind", folder, folder]
        apart = [
            "--unshare-pid",
            "--unshare-ipc",
            "--unshare-uts",
            "--hostname",
            self.name,
            "--die-with-parent",
        ]
        whole = [shutil.which("ip"), "netns", "exec", self.name, self._image.bwrap, *apart, *view, *command]
        with self.log(log).open("w") as stream:
            environment = {"HOME": "/home", **self._image.variables, **variables}
            process = subprocess.Popen(
                list(map(str, whole)), env=environment, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
            )
        self._processes.append(process)
        return process

    def lose(self) -> None:
        """As in a power cut: its peers get no word, and only ever find it silent."""
        _run(f"ip link delete to-{self.name}")
        for process in self._processes:
            process.kill()
            process.wait()
