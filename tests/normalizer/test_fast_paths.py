import json
import os
import pickle
import random
import shutil
from unittest.mock import Mock

import pytest

from mcn_lib import InputError, Normalizer
from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.files import storage
from mcn_lib.tagging import options


@pytest.fixture(scope="module")
def posts(demo_posts):
    return [json.loads(line)["text"] for line in demo_posts.read_text().splitlines()[:40]]


@pytest.fixture
def screened(finished_run, monkeypatch):
    """The demo posts have too few words for a screen, unless it is forced."""
    monkeypatch.setattr(options, "FEWEST_WORDS", 0)
    return lambda **settings: Normalizer.load(finished_run / "model", {"normalizer": settings})


@pytest.fixture
def encoded(monkeypatch):
    phrases, encode = [], PhraseEncoder.encode
    monkeypatch.setattr(PhraseEncoder, "encode", lambda self, new: phrases.extend(new) or encode(self, new))
    return phrases


def concepts(readings):
    return {(post, mention.concept_id) for post, mentions in enumerate(readings) for mention in mentions}


def test_the_screen_spares_most_encoding_and_keeps_the_concepts(screened, posts, encoded):
    kept = concepts(screened().annotate(posts))
    with_screen = len(encoded)
    every = concepts(screened(screen=0).annotate(posts))
    assert with_screen < (len(encoded) - with_screen) / 3
    assert len(kept & every) >= 0.9 * len(every) > 10


def test_what_was_read_before_changes_no_mention(screened, posts):
    together, other = screened().annotate(posts), screened()
    for row in random.Random(0).sample(range(len(posts)), len(posts)):
        assert other.annotate([posts[row]]) == [together[row]]


def test_a_full_memory_keeps_what_was_encoded(screened, posts, encoded, monkeypatch):
    normalizer = screened(screen=0.1)
    first, finder = normalizer.annotate(posts), normalizer.finder._options
    for remembered, encodes_again in ((2 * len(finder._past_screen), False), (0, True)):
        assert len(finder._lay) > remembered
        monkeypatch.setattr(options, "_REMEMBERED_PHRASES", remembered)
        encoded.clear()
        assert normalizer.annotate(posts) == first
        assert bool(encoded) == encodes_again


def test_a_known_phrase_is_not_encoded_even_when_misspelt(screened, encoded):
    mentions = screened().annotate(["dizzy", "headche"])
    assert [[mention.name for mention in own] for own in mentions] == [["Vertigo"], ["Headache"]]
    assert encoded == []


def test_the_table_holds_what_encoding_would_give(screened, posts, encoded):
    def found(normalizer):
        return [[(m.start, m.end, m.candidates[:5]) for m in own] for own in normalizer.annotate(posts[:15])]

    from_table = found(screened())
    assert "dizzy" not in encoded
    # Another number of candidates makes the table unusable, and changes nothing else.
    assert found(screened(candidates=6)) == from_table


def test_a_setting_that_is_fixed_in_the_model_is_refused(indexed_model):
    with pytest.raises(InputError, match=r"normalizer\.quantize: .* was built with True"):
        Normalizer.load(indexed_model, {"normalizer": {"quantize": False}})


def test_normalizing_imports_no_large_library(mcn, indexed_model):
    hidden = ("torch", "transformers", "pyspark", "sklearn", "scipy", "pandas")
    result = mcn("normalize", "--model", indexed_model, hidden=hidden, input="my head hurts\n")
    assert json.loads(result.stdout)["name"] == "Headache", result.stderr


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
