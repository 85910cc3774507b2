import json

import pytest

from mcn_lib import Normalizer
from mcn_lib.files import storage

# Myalgia joins Pain, Drowsiness is split, Vertigo is withdrawn, and Constipation is new.
STANZAS = {
    "01": "name: Pain",
    "02": 'name: Headache\nsynonym: "Head pain" EXACT []\nsynonym: "Cephalgia" EXACT []',
    "03": 'name: Dorsalgia\nsynonym: "Backache" EXACT []',
    "04": "is_obsolete: true\nreplaced_by: 01",
    "05": "name: Neurological symptom",
    "06": 'name: Insomnia\nsynonym: "Agrypnia" EXACT []',
    "07": "is_obsolete: true\nreplaced_by: 05\nreplaced_by: 06",
    "08": "name: Digestive problem",
    "09": "name: Nausea",
    "10": "is_obsolete: true\nreplaced_by: 20",
    "11": "is_obsolete: true\nconsider: 05",
    "12": 'name: Skin rash\nsynonym: "Rash" EXACT []',
    "20": "name: Emesis",
    "21": "name: Constipation",
}


def best_ids(model, phrases, config=None):
    rankings = Normalizer.load(model, config).normalize(phrases)
    return {phrase: best.concept_id for phrase, (best, *_) in zip(phrases, rankings, strict=True)}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    path = tmp_path_factory.mktemp("release") / "symptoms.obo"
    stanzas = (f"[Term]\nid: {id_}\n{clauses}\n" for id_, clauses in STANZAS.items())
    path.write_text("\n".join(["data-version: 2030-01-01\n", *stanzas]))
    return path


@pytest.fixture(scope="module")
def added(cli, finished_run, tmp_path_factory):
    """The trained model with a new concept and a new synonym, and what the command printed."""
    folder = tmp_path_factory.mktemp("added")
    (folder / "more.csv").write_text("concept_id,name,synonyms\nX1,Tinnitus,Ringing ears\n09,Collywobbles,\n")
    done = cli(
        "update", "--model", finished_run / "model", "--add", folder / "more.csv", "--out", folder / "model"
    )
    return folder / "model", done.stdout


@pytest.fixture(scope="module")
def moved(cli, added, labels_file, release, tmp_path_factory):
    """That model, given labels and then moved in place to the release, and the report of the move."""
    model = tmp_path_factory.mktemp("moved")
    assert (
        "36 labels kept, 0 dropped"
        in cli("update", "--model", added[0], "--labels", labels_file, "--out", model).stdout
    )
    done = cli("update", "--model", model, "--terminology", release, "--out", model, "--json")
    return model, json.loads(done.stdout)


def test_added_concepts_and_synonyms_are_reported_and_found(added, finished_run):
    model, printed = added
    assert printed.splitlines() == ["1 added: X1 Tinnitus", "1 synonyms changed: 09 Nausea"]
    expected = {"my ears keep ringing": "X1", "collywobbles": "09", "cant sleep 2nite": "06"}
    assert best_ids(model, expected) == expected
    old, new = Normalizer.load(finished_run / "model"), Normalizer.load(model)
    assert [[m.concept_id for m in each.annotate(["Tinnitus, and a rash"])[0]] for each in (old, new)] == [
        ["12"],
        ["X1", "12"],
    ]
    assert new.model_id != old.model_id


def test_an_added_concept_gets_a_target(added):
    expected = {"my ears keep ringing": "X1", "cant sleep 2nite": "06"}
    assert best_ids(added[0], expected, {"normalizer": {"search": "targets"}}) == expected


def test_every_change_of_a_release_is_reported(moved):
    assert {change["concept_id"]: (change["kind"], *change["now"]) for change in moved[1]["changes"]} == {
        "01": ("synonyms changed",),
        "03": ("renamed", "Dorsalgia"),
        "04": ("replaced", "01"),
        "06": ("synonyms changed",),
        "07": ("replaced", "05", "06"),
        "10": ("replaced", "20"),
        "11": ("removed", "05"),
        "13": ("removed",),
        "20": ("added",),
        "21": ("added",),
    }
    manifest = json.loads((moved[0] / "manifest.json").read_text())
    assert manifest["terminology"] == {"name": "symptoms", "release": "2030-01-01", "concepts": 11}


def test_terms_follow_a_replacement_and_additions_outlast_the_release(moved):
    expected = {
        "myalgia": "01",
        "throwing up": "20",
        "constipated": "21",
        "tinnitus": "X1",
        "collywobbles": "09",
    }
    assert best_ids(moved[0], expected) == expected
    (every,) = Normalizer.load(moved[0], {"normalizer": {"candidates": 50}}).normalize(["vertigo"])
    assert {c.concept_id for c in every} == STANZAS.keys() - {"04", "07", "10", "11"} | {"X1"}


def test_labels_are_kept_unless_no_one_concept_takes_them(moved):
    # Five were of Drowsiness and three of Vertigo.
    assert (moved[1]["labels"], moved[1]["labels_dropped"]) == (28, 8)
    assert best_ids(moved[0], ["the porcelain god"]) == {"the porcelain god": "20"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--terminology other.csv", "labels would all be lost"),
        ("--add absent.csv", "absent.csv"),
        ("--labels other.tsv", "has the id Z1"),
        ("--set terminology.ids=[01]", "need --terminology"),
    ],
)
def test_a_refused_update_leaves_the_model(cli, labelled_model, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.csv").write_text("concept_id,name\nZ1,Cough\n")
    (tmp_path / "other.tsv").write_text("hacking\tZ1\n")
    before = storage.content_digest(storage.locate(labelled_model))
    done = cli("update", "--model", labelled_model, "--out", labelled_model, *arguments.split(), status=2)
    assert message in done.stderr
    assert storage.content_digest(storage.locate(labelled_model)) == before
