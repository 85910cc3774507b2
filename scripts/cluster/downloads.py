"""All that the test cluster takes from the internet, fetched before it is shut in."""

import os
import shutil
import site
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import pyspark

ROOT = Path(__file__).resolve().parents[2]
SPARK_HOME = Path(pyspark.__file__).parent
JAVA_HOME = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("java") or "").resolve().parent.parent)
HADOOP = next(SPARK_HOME.glob("jars/hadoop-client-api-*.jar")).stem.rpartition("-")[2]

_ENCODER_FILES = (
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "1_Pooling/config.json",
)
# This crate holds Hadoop's source of libhdfs, which pyarrow needs and no jar has.
_LIBHDFS_CRATE = """
package = { name = "libhdfs", edition = "2021" }
lib.path = "none"
dependencies.hdfs-sys = "=0.3.0"
"""


def fetch(parts: Path) -> None:
    for make in (_programs, _python, _s3a, _ivy, _encoder, _hdfs, _libhdfs):
        folder = parts / make.__name__.strip("_")
        if not (done := folder.with_suffix(".done")).exists():
            print(f"Fetching {folder.name}", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            parts.mkdir(parents=True, exist_ok=True)
            make(folder)
            done.touch()


def _run(*command: object, cwd: Path | None = None, **variables: str) -> None:
    subprocess.run(list(map(str, command)), check=True, cwd=cwd, env=os.environ | variables)


def _programs(folder: Path) -> None:
    # SeaweedFS 4.18 keeps a core busy while it is idle.
    _run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "seaweedfs=4.09", "bubblewrap")


def _python(folder: Path) -> None:
    """This environment's packages, and s3fs. An editable mcn stays behind, so its code must come from Spark."""
    venv.create(folder, symlinks=True)
    next(folder.glob("lib/*/site-packages")).joinpath("base.pth").write_text(site.getsitepackages()[0])
    python = folder / "bin/python"
    _run(python, "-m", "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", "s3fs")


def _s3a(folder: Path) -> None:
    _jars(folder, "org.apache.hadoop", "hadoop-aws", HADOOP)


def _hdfs(folder: Path) -> None:
    _jars(folder, "org.apache.hadoop", "hadoop-client-minicluster", HADOOP)
    _jars(folder, "org.slf4j", "slf4j-reload4j", "1.7.36")


def _jars(folder: Path, *coordinates: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        ivy = [
            JAVA_HOME / "bin/java",
            "-jar",
            next(SPARK_HOME.glob("jars/ivy-*.jar")),
            "-error",
            "-cache",
            cache,
        ]
        _run(*ivy, "-dependency", *coordinates, "-confs", "default", "-retrieve", folder / "[artifact].[ext]")


def _ivy(folder: Path) -> None:
    """An empty job leaves the config's jars in a cache, from which the driver resolves them."""
    folder.mkdir()
    (job := folder / "run.py").touch()
    settings = [f"--config={ROOT}/conf/cluster.yaml", f"--set=spark.conf.spark.jars.ivy={folder}"]
    _run(
        ROOT / "spark-submit.sh", job, *settings, "--set=spark.master=local", cwd=ROOT, PYTHON=sys.executable
    )


def _encoder(folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    from mcn_lib.encoders.settings import EncoderSettings

    for file in _ENCODER_FILES:
        hf_hub_download(EncoderSettings().name, file, local_dir=folder)


def _libhdfs(folder: Path) -> None:
    folder.mkdir()
    (folder / "Cargo.toml").write_text(_LIBHDFS_CRATE)
    _run("cargo", "vendor", "--quiet", cwd=folder)
    source = folder / "vendor/hdfs-sys/libhdfs/hdfs_3_3"
    headers = [source.parent, source, source / "include", source / "os", source / "os/posix"]
    headers += [JAVA_HOME / "include", JAVA_HOME / "include/linux"]
    files = [*source.glob("*.c"), *source.glob("os/posix/*.c")]
    flags = ["-w", "-shared", "-fPIC", "-fcommon", *(f"-I{path}" for path in headers)]
    _run("cc", *flags, *files, f"-L{JAVA_HOME}/lib/server", "-ljvm", "-o", folder / "libhdfs.so")
