import json
import shutil
from contextlib import closing
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

import mcn_lib
from mcn_lib import InputError, Results
from mcn_lib.cli import main
from mcn_lib.files import storage
from mcn_lib.linking.labels import read_labels
from mcn_lib.linking.settings import LabelSettings
from mcn_lib.scoring.decisions import Meaning, read_decisions
from mcn_lib.scoring.overruling import Overruler
from mcn_lib.terminology import Retired

POSTS = [
    {"id": "1", "text": "=Bad vertigo and a headache today, and then some nausea."},
    {"id": "2", "text": "Vertigo again, and a headache, and the Blue Meanies. Then nausea."},
]


@pytest.fixture(scope="module")
def scored(spark, indexed_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed")
    (folder / "posts.json").write_text(json.dumps(POSTS))
    mcn_lib.score(spark, indexed_model, folder / "posts.json", folder / "scores")
    return folder / "scores"


@pytest.fixture
def out(scored, tmp_path):
    return shutil.copytree(scored, tmp_path / "scores")


@pytest.fixture
def decide(out, tmp_path):
    def run(*rows, header="phrase,suggestion,decision,correction"):
        (tmp_path / "sheet.csv").write_text("\n".join([header, *rows]))
        return mcn_lib.decide(out, tmp_path / "sheet.csv")

    return run


def mentions(out):
    rows = pd.read_parquet(out / "mentions").sort_values(["post_id", "start"])
    return [(row.post_id, row.text, row.concept_id, row.negated, row.reviewed) for row in rows.itertuples()]


def test_a_review_changes_earlier_and_later_posts_and_can_be_undone(
    spark, indexed_model, out, decide, tmp_path
):
    before, sheet = mentions(out), tmp_path / "review.xlsx"
    with closing(Results.load(spark, out, {"review": {"sure_score": 2}})) as results:
        assert results.write_review(indexed_model, sheet) == 3
        with pytest.raises(InputError, match="may hold someone's decisions"):
            results.write_review(indexed_model, sheet)
    workbook = openpyxl.load_workbook(sheet)
    rows = {row[0].value: row for row in list(workbook.active.rows)[1:]}
    assert [cell.value for cell in rows["vertigo"][:3]] == ["vertigo", 2, "11 |Vertigo|"]
    assert (rows["vertigo"][5].value[:18], rows["vertigo"][5].data_type) == ("=Bad [vertigo] and", "s")
    rows["nausea"][3].value, rows["vertigo"][3].value, rows["headache"][4].value = "Accept", "reject", "pain"
    workbook.active.append(["Blue meanies", None, None, "correct", "07"])
    workbook.save(sheet)
    assert mcn_lib.decide(out, sheet) == {"accept": 1, "correct": 2, "reject": 1, "undo": 0, "stored": 4}
    assert mentions(out) == before

    (tmp_path / "next.json").write_text(json.dumps([{"id": "3", "text": "No blue meanies. Some vertigo."}]))
    counts = mcn_lib.score(spark, indexed_model, tmp_path / "next.json", out)
    assert (counts["scored"], counts["rescored"]) == (1, 0)
    assert mentions(out) == [
        ("1", "headache", "01", False, True),
        ("1", "nausea", "09", False, True),
        ("2", "headache", "01", False, True),
        ("2", "Blue Meanies", "07", False, True),
        ("2", "nausea", "09", False, True),
        ("3", "blue meanies", "07", True, True),
    ]

    decide(*(f"{phrase},,undo," for phrase in ("headache", "nausea", "vertigo", "blue meanies")))
    mcn_lib.score(spark, indexed_model, None, out)
    assert mentions(out) == [*before, ("3", "vertigo", "11", False, False)]
    runs = pd.read_parquet(out / "runs")
    assert (list(runs.decisions_id.notna()), runs.model_id.nunique()) == ([False, True, False], 1)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("zaps,,maybe,", "has the decision 'maybe'"),
        ("zaps,,accept,", "says accept, and has no suggestion"),
        ("zaps,,correct,", "says correct, and has no correction"),
        ("zaps,,correct,99", "has 99, which is no id or name"),
        ("zaps,,correct,9.00E+17", "has the id 9.00E+17, which a spreadsheet has rounded"),
        ("zaps,01 |Pain|,accept,02", "says accept, and also has a correction"),
        ("zaps,,reject,02", "says reject, and also has a correction"),
        (",,reject,", "has a decision, and no phrase"),
        ("#NAME?,,reject,", "has the spreadsheet error"),
        ("Woozy!,,reject,", "decides the phrase of row 2 another way"),
    ],
)
def test_a_faulty_sheet_is_refused_whole(decide, out, row, message):
    with pytest.raises(InputError) as refusal:
        decide("woozy,11 |Vertigo|,accept,", row)
    assert f"row 3 {message}" in str(refusal.value)
    assert not (out / "decisions").exists()


def test_decisions_add_up_and_have_a_format_version(decide, out):
    with pytest.raises(InputError, match="holds no decisions"):
        decide("woozy,11 |Vertigo|,,")
    for _ in range(2):
        decide("Woozy;REJECT", header="Phrase;Decision")
    assert decide("puking,,,Throwing up")["stored"] == 2
    _, last = sorted((out / "decisions").iterdir())
    last.write_text(last.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(InputError, match="newer mcn"):
        decide("zaps,,reject,")


def test_decisions_follow_a_new_release_and_serve_as_labels(decide, out, small_terminology, tmp_path):
    decide("puking,,,10", "woozy,,,11", "zzz,,reject,")
    release = replace(
        small_terminology,
        concepts=tuple(c for c in small_terminology.concepts if c.concept_id not in ("10", "11")),
        retired=(Retired("10", ("09",)), Retired("11")),
    )
    verdicts = read_decisions(storage.locate(out))[1].verdicts(release)
    assert verdicts == {"puking": ("09", "Nausea"), "zzz": None}
    with pytest.raises(SystemExit, match="0"):
        main(["export", "labels", "--scores", str(out), "--out", str(tmp_path / "labels.csv")])
    labels = read_labels(LabelSettings(file=str(tmp_path / "labels.csv")), small_terminology)
    assert labels == [("puking", "10"), ("woozy", "11")]


@pytest.mark.parametrize(
    ("text", "found", "expected"),
    [
        ("🤢 brain-zaps", [], ["brain-zaps"]),
        ("brain zaps", ["zaps"], ["brain zaps"]),
        ("brain zaps at night", ["brain zaps at night"], ["brain zaps at night"]),
        ("sore brain zaps", ["sore brain"], ["sore brain", "zaps"]),
        ("my brain. Zaps", [], ["Zaps"]),
        ("> brain zaps\nwhat are those", [], []),
    ],
)
def test_a_decided_phrase_yields_to_a_longer_mention(text, found, expected):
    overruler = Overruler({"brain zaps": Meaning("1", "Zaps"), "zaps": Meaning("2", "Jolts")}, "model")
    about = {"field": "text", "candidates": []}
    own = [
        about | {"start": text.index(span), "end": text.index(span) + len(span), "text": span}
        for span in found
    ]
    assert [text[m["start"] : m["end"]] for m in overruler.mentions("", text, own)] == expected


@pytest.mark.parametrize(
    ("words", "concepts"),
    [("gave me a rash", ["1"]), ("Made me high", []), ("had a rash", ["2"]), ("heat rash", ["model"])],
)
def test_a_decision_covers_a_mention_that_only_adds_a_lead_in(words, concepts):
    verdicts = {"rash": Meaning("1", "Hives"), "had a rash": Meaning("2", "Eczema"), "high": None}
    found = {"field": "text", "start": 0, "end": len(words), "text": words, "concept_id": "model"}
    mentions = Overruler(verdicts, "model").mentions("", words, [found | {"candidates": []}])
    assert [mention["concept_id"] for mention in mentions] == concepts
