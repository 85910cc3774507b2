"""mcn with no extra, where what the extras bring cannot be imported."""

import json
import subprocess
import sys

import pytest

from mcn_lib.files import storage
from mcn_lib.normalizer.manifest import read_manifest

TRAINING = ("torch", "transformers", "sklearn", "nltk")
EXTRAS = (*TRAINING, "pyspark")


@pytest.mark.slow
def test_index_and_update_make_the_models_that_they_make_with_torch(
    mcn, indexed_model, terminology_file, labels_file, tmp_path
):
    done = mcn("index", "--terminology", terminology_file, "--out", tmp_path, hidden=EXTRAS)
    assert done.returncode == 0, done.stderr
    assert (
        read_manifest(storage.locate(tmp_path)).model_id
        == read_manifest(storage.locate(indexed_model)).model_id
    )
    done = mcn("update", "--model", tmp_path, "--labels", labels_file, "--out", tmp_path, hidden=EXTRAS)
    assert done.returncode == 0, done.stderr
    assert read_manifest(storage.locate(tmp_path)).calibration


def test_a_gpu_that_is_asked_for_changes_no_answer(mcn, indexed_model):
    done = mcn(
        "normalize",
        "--model",
        indexed_model,
        "--set=normalizer.gpu=true",
        hidden=EXTRAS,
        input="my head hurts",
    )
    assert json.loads(done.stdout)["name"] == "Headache"
    assert "`train` extra is not installed" in done.stderr


def test_scoring_and_reporting_import_nothing_of_training():
    program = f"""
import importlib, pkgutil, sys
sys.modules.update(dict.fromkeys({TRAINING}))
for layer in ("api", "cli", "normalizer", "posts", "reporting", "scoring"):
    package = importlib.import_module(f"mcn_lib.{{layer}}")
    for module in pkgutil.walk_packages(package.__path__, f"{{package.__name__}}."):
        importlib.import_module(module.name)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("run --posts posts.jsonl --terminology TERMS --out out", '".[spark]"'),
        ("train --terminology TERMS --out out", '".[train]"'),
        ("translator --labels posts.jsonl --out out", '".[train]"'),
        ("evaluate --model MODEL --benchmark .", '".[train]"'),
        ("index --terminology TERMS --out out --set encoder.name=mpnet", '".[train]"'),
        ("score --model MODEL --posts posts.jsonl --out out", '"pyspark[sql]"'),
    ],
)
def test_a_command_that_lacks_a_part_says_what_to_install(
    mcn, indexed_model, terminology_file, tmp_path, arguments, advice
):
    (tmp_path / "posts.jsonl").write_text('{"text": "a rash"}\n')
    (tmp_path / "mpnet").mkdir()
    (tmp_path / "mpnet/config.json").write_text('{"model_type": "mpnet"}')
    paths = {"MODEL": indexed_model, "TERMS": terminology_file}
    done = mcn(*(paths.get(word, word) for word in arguments.split()), hidden=EXTRAS, cwd=tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert f"pip install {advice}" in done.stderr
    assert not (tmp_path / "out").exists()
