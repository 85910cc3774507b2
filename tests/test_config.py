import subprocess
import sys
from pathlib import Path

import pytest

from mcn_lib import InputError
from mcn_lib.config import config_keys, load_config
from mcn_lib.preflight import check_config, needed_jars
from mcn_lib.spark.session import spark_conf

ROOT = Path(__file__).parent.parent


def test_every_mistake_is_named_at_once(tmp_path):
    (tmp_path / "a.yaml").write_text("pairs: {k: 0, min_scor: 1}\ntrainig: {}\nchunker: {method: spacy}\n")
    with pytest.raises(InputError) as raised:
        load_config(tmp_path / "a.yaml", ["seed", "training.ranks=3", "linker.stop_terms=cold"])
    for expected in (
        "7 mistakes",
        "pairs.k: should be greater than or equal to 1",
        "pairs.min_scor: unknown key; did you mean pairs.min_score?",
        "trainig: unknown key; did you mean training?",
        "chunker.method: should be 'rules', 'spark-nlp' or 'problems', not 'spacy'",
        "--set seed: write it as key=value",
        "must be a multiple of ranks (3)",
        "write a list as [a, b]",
    ):
        assert expected in str(raised.value)


def test_values_stay_as_typed_and_overrides_win(tmp_path):
    text = "\ufeffterminology:\r\n  ids: [0012]\r\nlinker: {stop_terms: [no]}\r\npairs: {k: 3}\r\nfilter:\r\n"
    (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
    overrides = [
        "pairs.k=4",
        "training.learning_rate=3e-5",
        "spark.conf.spark.a.b=x=1",
        "spark.master=local[2]",
    ]
    config = load_config(tmp_path / "a.yaml", overrides)
    assert (config.terminology.ids, config.linker.stop_terms, config.pairs.k) == (["0012"], ["no"], 4)
    assert config.training.learning_rate == 3e-5
    assert (config.spark.conf, config.spark.master) == ({"spark.a.b": "x=1"}, "local[2]")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("seed: 1\nseed: 2", "duplicate key"), ("a: [", "not valid YAML"), ("- 1", "key: value")],
)
def test_a_faulty_file_is_named(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"a\.yaml .*{cause}"):
        load_config(tmp_path / "a.yaml")


def test_missing_files_and_parts_are_named_together(monkeypatch):
    for module in ("sparknlp", "graphframes", "petastorm", "horovod.torch"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError) as raised:
        check_config(load_config(ROOT / "conf/cluster.yaml", ["filter.news=absent.txt"]), "run")
    for expected in (".[spark-nlp]", ".[graphframes]", ".[petastorm]", "install-horovod.sh", "absent.txt"):
        assert expected in str(raised.value)


def test_a_listed_jar_replaces_the_default_version():
    config = load_config(
        ROOT / "conf/cluster.yaml", ["spark.packages=[com.johnsnowlabs.nlp:spark-nlp_2.12:6.4.2]"]
    )
    packages = spark_conf(config.spark, needed_jars(config, "run"))["spark.jars.packages"]
    assert [coordinates.rpartition(":")[2] for coordinates in packages.split(",")] == ["6.4.2", "0.11.0"]


def test_the_reference_page_is_current():
    page = subprocess.run(
        [sys.executable, ROOT / "scripts/config_page.py"], capture_output=True, text=True, check=True
    )
    assert (ROOT / "docs/config.md").read_text() == page.stdout, "run scripts/config_page.py > docs/config.md"


def test_settings_prints_every_key_or_those_with_a_word(mcn):
    def keys(done):
        return [line.split()[0] for line in done.stdout.splitlines() if "(default: " in line]

    assert keys(mcn("settings")) == [key for key, _ in config_keys()]
    dates = mcn("settings", ".Date")
    assert keys(dates) == ["posts.date_order", "posts.date_format"]
    assert "posts.date_order (default: null) How to read a date" in " ".join(dates.stdout.split())
    assert "Choices: `day_first`, `month_first`." in " ".join(dates.stdout.split())
    absent = mcn("settings", "colour")
    assert (absent.returncode, absent.stdout) == (2, "")
    assert "No setting has 'colour'" in absent.stderr
