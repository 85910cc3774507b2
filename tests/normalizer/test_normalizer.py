import json
import shutil

import pytest

from mcn_lib import Candidate, InputError, Normalizer
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.models import index
from mcn_lib.terminology import Concept, Terminology

LAY = ["cant sleep 2nite", "my head hurts", "feeling nauseous"]
EVERYDAY = ["quarterly tax return", "a new bicycle", "the city council"]


def accepted(normalizer, phrases):
    return [best and best.name for best in map(normalizer.accepted, normalizer.normalize(phrases))]


def test_ranks_distinct_concepts_for_each_phrase(normalizer):
    sleep, blank, missing, again = normalizer.normalize(["cant sleep 2nite", " ?", None, "cant sleep 2nite"])
    assert (sleep[0].concept_id, sleep[0].name) == ("06", "Insomnia")
    assert len({candidate.concept_id for candidate in sleep}) == 5
    assert [c.score for c in sleep] == sorted((c.score for c in sleep), reverse=True)
    assert (blank, missing, again) == ([], [], sleep)
    assert normalizer.normalize([]) == []


def test_one_string_is_not_taken_for_a_list_of_letters(normalizer):
    with pytest.raises(TypeError, match="list of strings"):
        normalizer.normalize("rash")


@pytest.mark.slow
def test_a_shared_term_goes_to_the_concept_that_it_names(tmp_path):
    concepts = (Concept("1", "Tenderness", ("Pain",)), Concept("2", "Pain"))
    index(Terminology("two", None, concepts), storage.locate(tmp_path), load_config())
    (ranking,) = Normalizer.load(tmp_path).normalize(["Pain"])
    assert [(c.concept_id, c.score) for c in ranking] == [("2", 1.0), ("1", pytest.approx(1, abs=0.02))]


def test_the_model_abstains_on_everyday_phrases_and_not_on_lay_ones(normalizer):
    assert accepted(normalizer, LAY + EVERYDAY) == ["Insomnia", "Headache", "Nausea", None, None, None]
    assert normalizer.accepted([]) is None


def test_a_threshold_can_be_set(indexed_model, normalizer):
    strict = Normalizer.load(indexed_model, {"normalizer": {"min_score": 0.99}})
    assert accepted(strict, [LAY[0], "backache"]) == [None, "Back pain"]
    assert strict.model_id != normalizer.model_id


def test_an_untrained_model_has_no_targets_to_search(indexed_model):
    with pytest.raises(InputError, match="was not trained"):
        Normalizer.load(indexed_model, {"normalizer": {"search": "targets"}})


def test_a_search_chosen_at_load_abstains_as_a_model_built_with_it_does(cli, finished_run, tmp_path):
    cli("update", "--model", finished_run / "model", "--out", tmp_path, "--set", "normalizer.search=targets")
    of_terms, of_targets = (
        json.loads((model / "manifest.json").read_text())["min_score"]
        for model in (finished_run / "model", tmp_path)
    )
    assert abs(of_terms - of_targets) > 0.005, "or this test could not tell them apart"
    for model, search, threshold in [
        (finished_run / "model", "targets", of_targets),
        (tmp_path, "terms", of_terms),
    ]:
        normalizer = Normalizer.load(model, {"normalizer": {"search": search}})
        below, above = (Candidate("01", "Pain", threshold + step) for step in (-0.002, 0.002))
        assert (normalizer.accepted([below]), normalizer.accepted([above])) == (None, above)
        assert accepted(normalizer, LAY + EVERYDAY) == ["Insomnia", "Headache", "Nausea", None, None, None]


def test_a_model_holds_no_pickle(indexed_model):
    assert {path.suffix for path in indexed_model.rglob("*.*")} - {".onnx", ".marisa"} == {
        ".json",
        ".parquet",
        ".safetensors",
    }
    assert json.loads((indexed_model / "manifest.json").read_text())["format_version"] == 2


@pytest.mark.slow
def test_a_model_at_a_uri_is_the_same_model_and_holds_no_spark_setting(
    small_terminology, labelled_model, normalizer
):
    folder = storage.locate("memory://models/small")
    storage.upload(labelled_model, folder)
    index(small_terminology, folder, load_config({"spark": {"conf": {"spark.hadoop.secret": "hunter2"}}}))
    assert len(list(folder.iterdir())) == 2, "the replaced model's files should be gone"
    assert "hunter2" not in (folder / "manifest.json").read_text()
    remote = Normalizer.load("memory://models/small")
    assert remote.model_id == normalizer.model_id
    assert remote.normalize(["queasy"]) == normalizer.normalize(["queasy"])
    storage.remove(folder)


@pytest.mark.slow
def test_a_write_that_fails_leaves_the_earlier_model(
    indexed_model, normalizer, small_terminology, tmp_path, monkeypatch
):
    def disk_full(path, value):
        raise OSError("disk full")

    model = shutil.copytree(indexed_model, tmp_path / "model")
    monkeypatch.setattr(storage, "write_json", disk_full)
    with pytest.raises(OSError, match="disk full"):
        index(small_terminology, storage.locate(model), load_config({"encoder": {"pooling": "cls"}}))
    assert Normalizer.load(model).normalize(["queasy"]) == normalizer.normalize(["queasy"])


def test_a_damaged_or_newer_model_is_refused(indexed_model, tmp_path):
    model = shutil.copytree(indexed_model, tmp_path / "model")
    next(model.rglob("vectors.safetensors")).write_bytes(b"cut")
    with pytest.raises(InputError, match=r"vectors\.safetensors is missing or cut short"):
        Normalizer.load(model)
    (model / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="format version 99"):
        Normalizer.load(model)
    with pytest.raises(InputError, match=r"Did you mean .*model\?"):
        Normalizer.load(tmp_path)


def test_a_folder_of_other_files_is_not_written_into(small_terminology, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="something other than a model"):
        index(small_terminology, storage.locate(tmp_path), load_config())
