import gzip
import json
import shutil

import openpyxl
import pytest

from mcn_lib import InputError, Normalizer
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.linking.labels import read_labels
from mcn_lib.pipeline import Pipeline
from mcn_lib.terminology import Concept, Terminology
from mcn_lib.terminology.concepts import Retired

RELEASE = Terminology(
    "release",
    None,
    (Concept("01", "Pain"), Concept("02", "Rash")),
    retired=(Retired("07", ("08",)), Retired("08", ("02",)), Retired("09", ("01", "02")), Retired("10")),
)
READ = [("sore, all over", "01"), ("can’t stop scratching", "02")]


@pytest.fixture
def read(tmp_path):
    def labels(data, name="labels.tsv", **settings):
        if data is not None:
            (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_labels(
            load_config({"labels": {"file": str(tmp_path / name), **settings}}).labels, RELEASE
        )

    return labels


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tsv", "sore, all over\t01\ncan’t stop scratching\t02"),
        ("a.csv", '\ufeffphrase,concept_id\r\n"sore, all over",01\r\n,\r\ncan’t stop scratching, 02 \r\n'),
        ("a.csv", "Coded in May\n\nCode;Coder;Text\n01;ann;sore, all over\n02;bo;can’t stop scratching\n"),
        ("a.tsv.gz", gzip.compress("sore, all over\t01\ncan’t stop scratching\t02\n".encode(), mtime=0)),
        ("Set.fold-0.train.txt", "01\tPain\tsore, all over\n02\tRash\tcan’t stop scratching\n"),
    ],
    ids=["plain", "from Excel", "titled, with more columns", "gzip", "a published fold"],
)
def test_a_file_reads_alike_however_saved(read, name, data):
    assert read(data, name) == READ


def test_a_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [("Phrase", "Concept ID"), *READ]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(None, "a.xlsx") == READ


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_another_encoding_must_be_named(read, encoding, line):
    data = "sore, all over\t01\r\ncan’t stop scratching\t02".encode(encoding)
    with pytest.raises(InputError, match=rf"line {line}, .*labels\.encoding"):
        read(data)
    assert read(data, encoding=encoding) == READ


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "labels.tsv"),
        ("phrase\tconcept_id\n", "has no examples"),
        ("sore\t01\nitchy\n", "line 2, has no id"),
        ("sore\t01\n???\t02\n", "no letter or digit"),
        ("01\tsore\n02\titchy\n", "Its ids look like 01"),
        ("sore\t1\nitchy\t2\n", r"has the id 1, 2\. Its ids look like 01"),
    ],
)
def test_faults_are_named_even_where_unknown_ids_may_be_skipped(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, unknown_ids="skip")


def test_a_retired_id_follows_its_chain_of_replacements(read):
    assert read("itchy\t07\nspots\t08\n") == [("itchy", "02"), ("spots", "02")]


@pytest.mark.parametrize("id_", ["99", "09", "10"], ids=["unknown", "split in two", "withdrawn"])
def test_an_id_of_no_one_concept_is_refused_or_skipped_with_a_warning(read, caplog, id_):
    data = f"sore\t01\nitchy\t{id_}\n"
    with pytest.raises(InputError, match=rf"has the id {id_}\..*labels\.unknown_ids=skip"):
        read(data)
    assert read(data, unknown_ids="skip") == [("sore", "01")]
    assert f"has the id {id_}. Those rows are skipped" in caplog.text
    assert "itchy" not in caplog.text


@pytest.fixture(scope="module")
def labelled(labelled_model):
    return Normalizer.load(labelled_model)


def test_labels_teach_wording_that_the_encoder_lacks(labelled, normalizer):
    phrases = ["like a zombie all day", "back in the marshmallow zone", "praying to the porcelain god again"]
    before, after = ([best.name for best, *_ in model.normalize(phrases)] for model in (normalizer, labelled))
    assert after == ["Drowsiness", "Drowsiness", "Vomiting"] != before


def test_people_may_overrule_a_synonym_and_the_other_terms_stand(labelled, small_terminology):
    own = {term: concept.concept_id for concept in small_terminology.concepts for term in concept.terms}
    found = {term: best.concept_id for term, (best, *_) in zip(own, labelled.normalize(own), strict=True)}
    assert found == own | {"Muscle pain": "01"}
    assert [mention.name for mention in labelled.annotate(["Muscle pain, and a rash"])[0]] == [
        "Pain",
        "Skin rash",
    ]


def test_scores_become_probabilities(labelled, normalizer):
    phrases = ["my head is killing me", "sleepy but cannot sleep", "quarterly tax return"]
    clear, torn, unrelated = rankings = labelled.normalize(phrases)
    assert all(min(c.score for c in own) >= 0 and sum(c.score for c in own) <= 1.001 for own in rankings)
    assert sum(candidate.score for candidate in normalizer.normalize(phrases)[0]) > 1.5
    assert (clear[0].name, {c.name for c in torn[:2]}) == ("Headache", {"Insomnia", "Drowsiness"})
    assert clear[0].score > 0.8
    assert torn[0].score < clear[0].score
    assert (labelled.accepted(clear), labelled.accepted(unrelated)) == (clear[0], None)


def test_the_text_of_a_label_is_not_stored(labelled_model, labels_file, all_stored):
    stored = all_stored(labelled_model)
    assert "Cephalgia" in stored
    for phrase in ("hugging the porcelain god", "marshmallow zone"):  # in no lay wording, which is stored
        assert phrase in labels_file.read_text()
        assert phrase not in stored


def test_training_takes_labels_and_a_few_are_not_calibrated_on(
    finished_run, small_terminology, quick, tmp_path, caplog
):
    out = shutil.copytree(finished_run, tmp_path / "out")
    (tmp_path / "labels.csv").write_text("porcelain god,10\n")
    config = load_config(quick, [f"labels.file={tmp_path}/labels.csv"])
    Pipeline(None, small_terminology, storage.locate(out), config).train()
    assert "training/fit: unchanged, skipped" in caplog.text
    assert "too few to calibrate on" in caplog.text
    assert json.loads((out / "model/manifest.json").read_text())["calibration"] is None
    assert Normalizer.load(out / "model").normalize(["the porcelain god"])[0][0].name == "Vomiting"
