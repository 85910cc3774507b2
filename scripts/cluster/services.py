"""Spark, an object store and HDFS, each on hosts of its own."""

import json
import os
import shutil
import socket
import sys
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import fsspec
from downloads import JAVA_HOME, ROOT, SPARK_HOME
from gate import Gate
from hosts import ADDRESSES, Host, Image

BUCKET = "mcn"
HDFS = "hdfs://hdfs:8020"

_S3_PORT = 8333
_KEY = "made-up-key"
_SECONDS_TO_START = 300
_SECONDS_FOR_A_JOB = 3600
_SPARK_DEFAULTS = {
    "spark.master": "spark://master:7077",
    "spark.executor.memory": "768m",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
}
_HADOOP_SITE = {
    "fs.s3a.endpoint": f"http://switch:{_S3_PORT}",
    "fs.s3a.path.style.access": "true",
    "fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    "fs.s3a.access.key": _KEY,
    "fs.s3a.secret.key": _KEY,
    # By default it would wait out a cut for many minutes.
    "fs.s3a.attempts.maximum": "1",
    "fs.s3a.retry.limit": "1",
}
_HDFS_LOGGING = """
log4j.rootLogger=WARN,out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.SimpleLayout
"""

Fault = Callable[[], bool]
"""It strikes if its moment has come, and says whether it did."""


class Cluster:
    """Hosts start when they are first needed. The disks of the object store and of HDFS outlast a run."""

    def __init__(self, work: Path) -> None:
        self.work, self._parts = work, work / "parts"
        self.encoder = self._parts / "encoder"
        self._image = self._build_image()
        self._workers: list[Host] = []
        self._workers_started = 0
        self.gate = Gate((ADDRESSES["switch"], _S3_PORT), ("store", _S3_PORT))

    def _build_image(self) -> Image:
        parts, conf = self._parts, self._parts / "conf"
        conf.mkdir(exist_ok=True)
        defaults = _SPARK_DEFAULTS | {"spark.jars.ivy": str(parts / "ivy")}
        (conf / "spark-defaults.conf").write_text("".join(f"{k} {v}\n" for k, v in defaults.items()))
        (conf / "core-site.xml").write_text(_hadoop_xml(_HADOOP_SITE))
        hadoop = [conf, *SPARK_HOME.glob("jars/hadoop-client-*"), *SPARK_HOME.glob("jars/*slf4j*")]
        hadoop += [*SPARK_HOME.glob("jars/log4j-*"), *SPARK_HOME.glob("jars/commons-l*")]
        variables = {
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "JAVA_HOME": str(JAVA_HOME),
            # Jobs this small never repay Java's optimizing compiler or its parallel collector.
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_CONF_DIR": str(conf),
            "SPARK_DAEMON_MEMORY": "256m",
            "SPARK_DIST_CLASSPATH": f"{parts}/s3a/*",
            "AWS_ENDPOINT_URL": _HADOOP_SITE["fs.s3a.endpoint"],
            "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": _KEY,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "2",
            "HF_HUB_OFFLINE": "1",
            "ARROW_LIBHDFS_DIR": str(parts / "libhdfs"),
            "CLASSPATH": os.pathsep.join(map(str, hadoop)),
            "LIBHDFS_OPTS": "-Xmx128m",
        }
        installed = [parts / name for name in ("programs", "python", "s3a", "hdfs", "libhdfs", "conf")]
        python = [Path(sys.base_prefix), SPARK_HOME.parent]
        return Image(parts / "programs/bin/bwrap", [JAVA_HOME, *python, *installed], variables)

    @cached_property
    def store(self) -> Any:
        """The script's own way in, which passes no gate."""
        host = Host("store", self._image, self.work, keep_disk=True)
        user = {"name": "mcn", "credentials": [{"accessKey": _KEY, "secretKey": _KEY}], "actions": ["Admin"]}
        (host.disk / "home/s3.json").write_text(json.dumps({"identities": [user]}))
        flags = [
            "-dir=/home",
            f"-ip={ADDRESSES['store']}",
            "-s3",
            "-s3.config=s3.json",
            "-master.telemetry=false",
        ]
        flags += ["-volume.max=100", "-volume.minFreeSpace=1GiB", "-master.volumeSizeLimitMB=1000"]
        host.start("store", self._parts / "programs/bin/weed", "server", *flags)
        _wait_for("store", _S3_PORT)
        store = fsspec.filesystem(
            "s3", endpoint_url=f"http://store:{_S3_PORT}", key=_KEY, secret=_KEY, use_listings_cache=False
        )
        store.makedirs(BUCKET, exist_ok=True)
        return store

    @cached_property
    def driver(self) -> Host:
        """It has a copy of what a user would deploy."""
        host = Host("driver", self._image, self.work)
        for folder in ("mcn_lib", "jobs", "conf"):
            shutil.copytree(ROOT / folder, host.disk / "home" / folder)
        shutil.copy(ROOT / "spark-submit.sh", host.disk / "home")
        return host

    def workers(self) -> list[Host]:
        if not self._workers_started:
            master = ["org.apache.spark.deploy.master.Master", "--host", "master"]
            Host("master", self._image, self.work).start("master", SPARK_HOME / "bin/spark-class", *master)
            _wait_for("master", 7077)
        while len(self._workers) < 2:
            self._workers_started += 1
            host = Host(f"worker-{self._workers_started}", self._image, self.work)
            worker = ["org.apache.spark.deploy.worker.Worker", "--cores", "1", "--work-dir", "/home/work"]
            host.start(host.name, SPARK_HOME / "bin/spark-class", *worker, _SPARK_DEFAULTS["spark.master"])
            _wait_for(host.name, 8081)
            self._workers.append(host)
        return self._workers

    def replace(self, worker: Host) -> None:
        """Another takes its place, with a new address and an empty disk."""
        worker.lose()
        self._workers.remove(worker)
        self.workers()

    def submit(self, log: str, *arguments: str, fault: Fault | None = None, fails: bool = False) -> str:
        """Returns what the job printed."""
        started = time.monotonic()
        job = self.driver.start(
            log,
            "./spark-submit.sh",
            *arguments,
            "--set=spark.driver_memory=1g",
            lent=[self._parts / "ivy", self.encoder],
            PYTHON=sys.executable,
            MCN_AUTHOR_SECRET="made-up-secret",
        )
        while job.poll() is None and time.monotonic() < started + _SECONDS_FOR_A_JOB:
            if fault and fault():
                fault = None
            time.sleep(0.1)
        path = self.driver.log(log)
        print(f"{log}: status {job.returncode} after {time.monotonic() - started:.0f} s", flush=True)
        check(job.returncode is not None, f"{log} did not end. See {path}.")
        check(bool(job.returncode) == fails, f"{log} ended with status {job.returncode}. See {path}.")
        check(fault is None, f"{log} ended before its fault.")
        return path.read_text(errors="replace")

    @cached_property
    def _hdfs(self) -> Host:
        """The name node and the data node of Hadoop's mini cluster, as daemons that other hosts can reach."""
        host = Host("hdfs", self._image, self.work)
        site = {"fs.defaultFS": HDFS, "hadoop.tmp.dir": "/home/data"}
        (host.disk / "home/core-site.xml").write_text(_hadoop_xml(site))
        (host.disk / "home/hdfs-site.xml").write_text(
            _hadoop_xml({"dfs.namenode.safemode.min.datanodes": "1"})
        )
        (host.disk / "home/log4j.properties").write_text(_HDFS_LOGGING)
        java = [JAVA_HOME / "bin/java", "-Xmx256m", "-cp", f"/home:{self._parts}/hdfs/*"]
        name_node = "org.apache.hadoop.hdfs.server.namenode.NameNode"
        check(not host.start("hdfs-format", *java, name_node, "-format").wait(), "HDFS was not formatted.")
        host.start("hdfs-names", *java, name_node)
        _wait_for("hdfs", 8020)
        host.start("hdfs-data", *java, "org.apache.hadoop.hdfs.server.datanode.DataNode")
        ready = host.start("hdfs-ready", *java, "org.apache.hadoop.hdfs.tools.DFSAdmin", "-safemode", "wait")
        check(not ready.wait(_SECONDS_TO_START), "HDFS did not start.")
        return host

    def hdfs_shell(self, *arguments: str) -> None:
        """`hadoop fs`, on the driver."""
        log = self._hdfs.log("hdfs-shell")
        shell = self.driver.start(
            log.stem, JAVA_HOME / "bin/java", "org.apache.hadoop.fs.FsShell", *arguments
        )
        check(not shell.wait(), f"hadoop fs {arguments[0]} failed. See {log}.")


def check(holds: bool, otherwise: str) -> None:
    if not holds:
        raise click.ClickException(otherwise)


def _hadoop_xml(settings: Mapping[str, str]) -> str:
    properties = (f"<property><name>{k}</name><value>{v}</value></property>" for k, v in settings.items())
    return f"<configuration>{''.join(properties)}</configuration>"


def _wait_for(host: str, port: int) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while True:
        with socket.socket() as probe:
            if not probe.connect_ex((host, port)):
                return
        check(time.monotonic() < deadline, f"Nothing listens on {host}:{port}. See its log.")
        time.sleep(0.5)
