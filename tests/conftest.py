import io
import logging
import os
import subprocess
import sys
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest
from hypothesis import settings

import mcn_lib
from mcn_lib.cli import main
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.spark.jars import GRAPHFRAMES, SPARK_NLP, SparkBuild
from mcn_lib.spark.session import spark_conf
from mcn_lib.terminology import load_terminology

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

os.environ["PYSPARK_PYTHON"] = sys.executable
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
# Jobs this small end before Java's optimizing compiler and parallel collector repay the cores that they take.
os.environ["JAVA_TOOL_OPTIONS"] = " ".join(
    [
        os.environ.get("JAVA_TOOL_OPTIONS", ""),
        "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
    ]
)
# With a level set, mcn adds no handler of its own, and `caplog` sees its lines whichever test ran first.
logging.getLogger("mcn").setLevel(logging.INFO)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"spark", "job"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def no_java_unless_slow(request, monkeypatch):
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("JAVA_HOME", "/mark/this/test/slow/if/it/needs/java")


@pytest.fixture(scope="session", autouse=True)
def shared_encoding():
    """Most models here have the same weights, so the real vectors of terms are made once."""
    from mcn_lib.encoders.phrase_encoder import Recalling
    from mcn_lib.training import building

    vectors, real_encoded = defaultdict(dict), building._encoded

    def encoded(what, texts, encoder):
        if not isinstance(encoder, Recalling):
            return real_encoded(what, texts, encoder)
        network = encoder
        while isinstance(network, Recalling):
            network = network.encoder
        known = vectors[network.encode(["a sample of its work"]).tobytes()]
        new = real_encoded(what, texts, Recalling(encoder, known))
        if not encoder.known:
            known.update(zip(texts, new, strict=True))
        return new

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "_encoded", encoded)
        yield


@pytest.fixture(scope="session")
def spark():
    """With both jars, resolved from Maven as a user's job would. The short pass on Spark 4 needs neither."""
    from pyspark.sql import SparkSession

    conf = spark_conf(
        load_config().spark, [SPARK_NLP, GRAPHFRAMES] if SparkBuild.installed().version < (4,) else []
    )
    conf |= {"spark.sql.shuffle.partitions": "2", "spark.ui.enabled": "false"}
    # Compiling a query takes longer than running it on a few rows. Jobs in their own process still do.
    conf |= {"spark.sql.codegen.wholeStage": "false"}
    session = SparkSession.builder.master("local[2]").config(map=conf).getOrCreate()
    with pytest.MonkeyPatch.context() as patch:
        # Starting a Python task costs more than its share of a few hundred posts.
        patch.setattr("mcn_lib.spark.frames._TASKS_PER_CORE", 1)
        yield session
    session.stop()


@pytest.fixture(scope="session")
def own_network():
    """A command prefix for Horovod and Spark Connect, which listen on every interface. Empty if the system has none."""
    prefix = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return []
    return prefix


@pytest.fixture(scope="session")
def encoder():
    from mcn_lib.encoders.sentence import SentenceEncoder

    return SentenceEncoder(load_config().encoder)


@pytest.fixture(scope="session")
def terminology_file():
    return ROOT / "tests/data/terminology.tsv"


@pytest.fixture(scope="session")
def small_terminology(terminology_file):
    return load_terminology(terminology_file)


@pytest.fixture(scope="session")
def demo_posts():
    return ROOT / "mcn_lib/demo/posts.jsonl"


@pytest.fixture(scope="session")
def quick():
    """Settings under which the demo posts give pairs, and training takes seconds."""
    training = {"background_steps": 2, "min_steps": 4, "max_steps": 4, "batch_size": 8}
    return {"mining": {"min_phrase_posts": 2}, "training": training}


@pytest.fixture(scope="session")
def finished_run(spark, demo_posts, terminology_file, quick, tmp_path_factory):
    """The folder of one whole run. Tests that would change it take a copy. Its name needs escaping in a glob."""
    out = tmp_path_factory.mktemp("run") / "night [1]"
    mcn_lib.run(spark, demo_posts, terminology_file, out, quick)
    return out


@pytest.fixture(scope="session")
def indexed_model(small_terminology, tmp_path_factory):
    from mcn_lib.models import index

    out = tmp_path_factory.mktemp("indexed") / "model"
    index(small_terminology, storage.locate(out), load_config())
    return out


@pytest.fixture(scope="session")
def labels_file():
    """Invented phrases for the small terminology."""
    return ROOT / "tests/data/labels.tsv"


@pytest.fixture(scope="session")
def labelled_model(cli, terminology_file, labels_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("labelled")
    cli("index", "--terminology", terminology_file, "--labels", labels_file, "--out", out)
    return out


@pytest.fixture(scope="session")
def cli():
    """Runs the command line in this process, and checks its exit status."""

    def run(*arguments, status=0):
        stdout, stderr = io.StringIO(), io.StringIO()
        with redirect_stdout(stdout), redirect_stderr(stderr), pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        assert ended.value.code == status, stderr.getvalue()
        return SimpleNamespace(stdout=stdout.getvalue(), stderr=stderr.getvalue())

    return run


@pytest.fixture(scope="session")
def mcn():
    """Runs the command line in a process of its own."""

    def run(*arguments, hidden=(), **options):
        # The hidden packages are not found, as if they were not installed.
        program = f"""
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in {hidden} else find(name, *rest)
from mcn_lib.cli import main
main()
"""
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def all_stored():
    """Every value in every file under a folder, as one string."""

    def read(out):
        files = [path for path in out.rglob("*") if path.is_file()]
        values = [pq.ParquetFile(path).read().to_pylist() for path in files if path.suffix == ".parquet"]
        return str(values) + "".join(path.read_bytes().decode("latin-1") for path in files)

    return read
