import json

import pytest

from mcn_lib import InputError
from mcn_lib.config import load_config
from mcn_lib.evaluation.evaluate import current, evaluate
from mcn_lib.linking.examples import Example
from mcn_lib.terminology import Concept, Terminology
from mcn_lib.terminology.concepts import Retired


def test_folds_weigh_equally_and_the_untrained_encoder_stands_beside(finished_run, tmp_path):
    (tmp_path / "test_0.tsv").write_text("my head hurts\t02\n")
    (tmp_path / "test_1.tsv").write_text("puking\t10\nitchy skin\t12\nbackache\t03\nhiccups\t99\n")
    result = evaluate(finished_run / "model", tmp_path, load_config())
    assert list(result.answers) == ["model", "nearest target", "untrained"]
    assert [result.mean(system).top5 for system in result.answers] == [87.5] * 3
    assert "1 rows have a concept that the model lacks" in str(result)
    assert "the model abstains below this" in str(result)


@pytest.mark.slow
def test_cross_validation_learns_from_the_other_folds_and_never_from_its_own(cli, indexed_model, tmp_path):
    # Nothing but a label ties these phrases to their concepts. Each fold has one that the other lacks.
    both = "backache\t03\npurple monday\t11\n"
    (tmp_path / "test_0.tsv").write_text(both + "ringing telephone\t08\nitchy skin\t12\n")
    (tmp_path / "test_1.tsv").write_text(both + "wet cement\t06\nmy head hurts\t02\n")
    done = cli("evaluate", "--model", indexed_model, "--benchmark", tmp_path, "--cross-validate", "--json")
    result = json.loads(done.stdout)
    systems = result["systems"]
    top1 = {system: [fold["top1"] for fold in own["folds"].values()] for system, own in systems.items()}
    assert top1 == {"model": [50, 50], "with labels": [75, 75], "untrained": [50, 50]}
    assert systems["with labels"]["gain"]["value"] == 25
    assert result["with_labels_on_unseen_phrases"]["value"] == 50


@pytest.mark.slow
def test_a_folds_own_training_file_replaces_the_other_folds_and_the_models_labels(labelled_model, tmp_path):
    (tmp_path / "test_0.tsv").write_text("purple monday\t11\nmuscle pain\t01\n")
    with pytest.raises(InputError, match="one fold and no training file"):
        evaluate(labelled_model, tmp_path, load_config(), cross_validate=True)
    (tmp_path / "train_0.tsv").write_text("purple monday\t11\nnot a concept\t99\n")
    answers = evaluate(labelled_model, tmp_path, load_config(), cross_validate=True).answers
    right = {system: [answer.right for answer in folds[0]] for system, folds in answers.items()}
    assert (right["with labels"], right["untrained"]) == ([True, False], [False, False])
    assert right["model"][1], "the model's own labels make muscle pain Pain"


def test_a_benchmark_follows_an_id_that_one_concept_replaces():
    retired = (Retired("3", ("1",)), Retired("4", ("1", "2")))
    terminology = Terminology("new", None, (Concept("1", "Pain"), Concept("2", "Rash")), retired=retired)
    followed = current({0: [Example("sore", id_) for id_ in "2345"]}, terminology)
    assert [example.concept_id for example in followed[0]] == list("2145")


def test_a_benchmark_of_another_terminology_is_refused(indexed_model, tmp_path):
    (tmp_path / "test_0.tsv").write_text("my head hurts\tHP:0002315\n")
    with pytest.raises(InputError, match="No concept of the benchmark"):
        evaluate(indexed_model, tmp_path, load_config())
