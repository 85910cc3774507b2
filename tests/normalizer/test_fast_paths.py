import json
import os
import pickle
import shutil
from unittest.mock import Mock

import pytest

from mcn_lib import InputError, Normalizer
from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.files import storage
from mcn_lib.tagging import phrases as meanings


@pytest.fixture(scope="module")
def posts(demo_posts):
    return [json.loads(line)["text"] for line in demo_posts.read_text().splitlines()[:40]]


@pytest.fixture
def encoded(monkeypatch):
    phrases, encode = [], PhraseEncoder.encode
    monkeypatch.setattr(PhraseEncoder, "encode", lambda self, new: phrases.extend(new) or encode(self, new))
    return phrases


def test_a_phrase_is_encoded_once_and_a_full_memory_changes_no_mention(
    indexed_model, posts, encoded, monkeypatch
):
    normalizer = Normalizer.load(indexed_model)
    first = normalizer.annotate(posts)
    assert 10 < len(encoded) < 10 * len(posts)
    for remembered, encodes_again in ((len(encoded) + 10, False), (0, True)):
        monkeypatch.setattr(meanings, "_REMEMBERED_PHRASES", remembered)
        encoded.clear()
        assert normalizer.annotate(posts) == first
        assert bool(encoded) == encodes_again


def test_a_misspelt_problem_is_found(normalizer):
    assert [mention.name for mention in normalizer.annotate(["I had a bad headche"])[0]] == ["Headache"]


def test_a_setting_that_is_fixed_in_the_model_is_refused(indexed_model):
    with pytest.raises(InputError, match=r"normalizer\.quantize: .* was built with True"):
        Normalizer.load(indexed_model, {"normalizer": {"quantize": False}})


def test_normalizing_and_annotating_import_no_large_library(mcn, indexed_model):
    hidden = ("torch", "transformers", "pyspark", "sklearn", "scipy", "pandas")
    result = mcn("normalize", "--model", indexed_model, hidden=hidden, input="my head hurts\n")
    assert json.loads(result.stdout)["name"] == "Headache", result.stderr
    result = mcn("annotate", "--model", indexed_model, hidden=hidden, input="It gave me a rash\n")
    assert json.loads(result.stdout)["mentions"][0]["role"] == "reaction", result.stderr


def test_a_remote_model_is_copied_once_and_stale_copies_go(indexed_model, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    copies = tmp_path / f"mcn-models-{os.getuid()}"
    for name in ("files-stale", "files-recent"):
        (copies / name).mkdir(parents=True)
    os.utime(copies / "files-stale", (0, 0))
    storage.upload(indexed_model, remote := storage.locate("memory://fast/model"))
    (files,) = indexed_model.glob("files-*")
    Normalizer.load(remote)
    (copies / files.name / "mark").touch()
    assert Normalizer.load(remote).normalize(["nausea"])[0][0].name == "Nausea"
    storage.remove(remote)
    assert (copies / files.name / "mark").exists()
    assert {path.name for path in copies.glob("files-*")} == {files.name, "files-recent"}


def test_a_loaded_model_outlives_its_folder(indexed_model, tmp_path):
    normalizer = Normalizer.load(shutil.copytree(indexed_model, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    assert [mention.name for mention in normalizer.annotate(["bad nausea today"])[0]] == ["Nausea"]


def test_an_interrupted_call_loses_no_later_mention(indexed_model, monkeypatch):
    normalizer = Normalizer.load(indexed_model)
    with monkeypatch.context() as patch:
        patch.setattr(PhraseEncoder, "encode", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            normalizer.annotate(["my head aches"])
    assert [mention.name for mention in normalizer.annotate(["my head aches"])[0]] == ["Headache"]


def test_a_pickled_normalizer_is_its_address_and_settings(indexed_model):
    pickled = pickle.dumps(Normalizer.load(indexed_model, {"normalizer": {"candidates": 2}}))
    assert len(pickled) < 20_000
    assert len(pickle.loads(pickled).normalize(["nausea"])[0]) == 2
