"""What `spark-submit.sh` runs. Jars and memory must be chosen before the JVM starts, so they are read here."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import click

import mcn_lib
from mcn_lib.cli import exit_on_input_error
from mcn_lib.cli.options import config_options
from mcn_lib.config import load_config
from mcn_lib.errors import InputError, require
from mcn_lib.preflight import needed_jars
from mcn_lib.spark.session import check_java, keep_to_loopback, spark_conf

_ZIP = "mcn_lib.zip"


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("job", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@config_options
def submit(
    job: Path, arguments: tuple[str, ...], config_file: str | None, overrides: tuple[str, ...]
) -> None:
    config = load_config(config_file, overrides)
    jars = needed_jars(config, job.stem)
    for jar in jars:
        require(jar.module, jar.chosen_by)
    check_java()
    keep_to_loopback(config.spark.master)
    # Training ranks are child processes of Spark's workers, and find the zip only through their environment.
    settings = {"spark.executorEnv.PYTHONPATH": _ZIP, "spark.log.level": "WARN"} | spark_conf(
        config.spark, jars
    )
    conf = [f"--conf={key}={value}" for key, value in settings.items()]
    passed_on = [
        *([f"--config={config_file}"] if config_file else []),
        *(f"--set={item}" for item in overrides),
    ]
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    # Or the driver would take the executors' interpreter, which may exist only on their hosts.
    os.environ["PYSPARK_DRIVER_PYTHON"] = sys.executable
    with tempfile.TemporaryDirectory() as folder:
        code = _zip_package(Path(folder, _ZIP))
        flags = ["--py-files", str(code), *conf, *shlex.split(os.environ.get("SPARK_SUBMIT_FLAGS", ""))]
        sys.exit(subprocess.call([_spark_submit(), *flags, str(job), *arguments, *passed_on]))


def _spark_submit() -> str:
    home = os.environ.get("SPARK_HOME")
    folders = [f"{home}/bin"] if home else [str(Path(sys.executable).parent), os.environ.get("PATH", "")]
    if found := shutil.which("spark-submit", path=os.pathsep.join(folders)):
        return found
    raise InputError('There is no spark-submit. Set SPARK_HOME, or install it with: pip install ".[spark]"')


def _zip_package(archive: Path) -> Path:
    package = Path(mcn_lib.__file__).parent
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as zipped:
        for path in sorted(package.rglob("*")):
            if "__pycache__" not in path.parts:
                zipped.write(path, path.relative_to(package.parent))
    return archive


if __name__ == "__main__":
    with exit_on_input_error():
        submit(prog_name="spark-submit.sh")
