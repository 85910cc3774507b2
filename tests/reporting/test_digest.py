"""Nights through the real job, with their digests, the line listing and its review."""

import json
import shutil
from contextlib import closing
from datetime import UTC, datetime

import openpyxl
import pytest

import mcn_lib
from mcn_lib import InputError, Results
from mcn_lib.files import storage
from mcn_lib.scoring.case_decisions import read_case_decisions

HOSTILE = "<script>alert(1)</script> [x](http://evil.example) # mail ann@example.org"
GRAVE = {
    "id": "grave",
    "drug": "Zoloft",
    "author": "ann_smith",
    "url": "https://forum.example/t/(1)",
    "text": f"It gave me vertigo, and I ended up in the hospital for two days. {HOSTILE}",
}


def posts(drug, problem, count):
    return [
        {"id": f"{drug} {problem} {n}", "drug": drug, "text": f"It gave me {problem}."} for n in range(count)
    ]


NIGHTS = [
    [*posts("Advil", "nausea", 40), *posts("Lipitor", "a headache", 5), *posts("Zoloft", "nausea", 2)],
    [GRAVE, *posts("Zoloft", "vertigo", 4), *posts("Ann Smiths Qzx", "nausea", 1)]
    + [{"id": post["id"], "deleted": True} for post in posts("Lipitor", "a headache", 3)],
    [*posts("Advil", "nausea", 41), GRAVE | {"rating": "1"}],
]


@pytest.fixture(scope="module")
def nights(spark, indexed_model, tmp_path_factory):
    """A folder with each night's digests, and a copy of the scores after the second."""
    folder = tmp_path_factory.mktemp("digests")
    for number, night in enumerate(NIGHTS, 1):
        dump = folder / f"night{number}.jsonl"
        dump.write_text("".join(json.dumps(post) + "\n" for post in night) + '{"id": "cut\n' * (number == 2))
        mcn_lib.score(spark, indexed_model, dump, folder / "scores", {"posts": {"max_rejected_share": 0.5}})
        with closing(Results.load(spark, folder / "scores")) as results:
            results.write_digest(*(folder / f"{number}.{suffix}" for suffix in ("html", "md", "json")))
        if number == 2:
            shutil.copytree(folder / "scores", folder / "second")
    return folder


def pairs(digest, name):
    return [(pair["drug"], pair["name"], pair["cases"]) for pair in digest[name]]


def test_a_digest_tells_what_the_night_changed(nights):
    digest = json.loads((nights / "2.json").read_text())
    [case] = digest["serious_cases"]
    assert (case["drug"], case["why_serious"], case["status"]) == ("Sertraline", ["hospital"], "new")
    assert pairs(digest, "first_pairs") == [("Sertraline", "Vertigo", 5), ("Ann Smiths Qzx", "Nausea", 1)]
    assert pairs(digest, "signals_appeared") == [("Sertraline", "Vertigo", 5)]
    assert pairs(digest, "signals_went") == [("Atorvastatin", "Headache", 2)]
    assert digest["trouble"][0].startswith("1 row could not be read")
    headings = [line for line in (nights / "2.md").read_text().splitlines() if line.startswith("## ")]
    assert [heading.split()[1] for heading in headings] == [
        "New",
        "Reported",
        "Signals",
        "Signals",
        "Trouble",
    ]


def test_a_quiet_night_is_one_line(nights):
    _, line = (nights / "3.md").read_text().strip().split("\n\n")
    assert line.startswith("Run 3: nothing new in 42 rows")


def test_text_stays_text_and_hides_contacts(nights):
    page, markdown = ((nights / f"2.{suffix}").read_text() for suffix in ("html", "md"))
    assert "&lt;script&gt;alert(1)" in page
    assert "<script" not in page
    assert r"\<script\>alert(1)\</script\> \[x\](\[link\])" in markdown
    assert "(https://forum.example/t/%281%29)" in markdown
    assert "example.org" not in page + markdown


def test_no_text_since_a_run_and_no_earlier_digest(spark, nights, tmp_path):
    scores = shutil.copytree(
        nights / "scores", tmp_path / "scores", ignore=shutil.ignore_patterns("_digests")
    )
    (tmp_path / "notes.md").write_text("# My notes")
    with closing(Results.load(spark, scores, {"report": {"text": False}})) as results:
        assert results.write_digest(tmp_path / "d.json", since=1).startswith(
            "Runs 2 to 3: 1 new serious case"
        )
        assert results.write_digest(tmp_path / "first.json").startswith("Runs 1 to 3: 1 new serious case")
        with pytest.raises(InputError, match="has had no run 4"):
            results.write_digest(tmp_path / "d.json", since=4)
        with pytest.raises(InputError, match="other than an earlier digest"):
            results.write_digest(tmp_path / "notes.md")
    written = (tmp_path / "d.json").read_text()
    assert not any(
        word in written.lower() for word in ("smith", "two days", "grave", "forum.example", "night2")
    )
    assert "3 deleted posts is not listed as gone" in written


def test_a_dismissed_case_does_not_return_through_an_older_copy(spark, scored, marked, tmp_path):
    text = "Buy our pills today, since the other ones gave me [nausea] all week."
    first, older = (
        marked(text, post_id=site, site=site, drug="Zoloft", date=datetime(year, 1, 1, tzinfo=UTC))
        for site, year in (("a", 2024), ("b", 2020))
    )
    reviewed, later, sheet = scored([first]), scored([first, older]), tmp_path / "cases.xlsx"
    with closing(Results.load(spark, reviewed)) as results:
        results.write_case_review(sheet)
    workbook = openpyxl.load_workbook(sheet)
    workbook.active["A2"], workbook.active["B2"] = "dismiss", "An advert"
    workbook.save(sheet)
    mcn_lib.decide(reviewed, sheet, reviewer="Dr Wu")
    shutil.copytree(reviewed / "case_decisions", later / "case_decisions")
    with closing(Results.load(spark, later, {"report": {"min_posts": 1}})) as results:
        assert results.cases().count() == results.signals().count() == 0
        assert "no first-ever pair" in results.write_digest(tmp_path / "digest.json")


def test_a_case_is_corrected_or_dismissed_by_someone_for_a_reason(spark, nights, tmp_path, all_stored):
    scores, sheet = shutil.copytree(nights / "second", tmp_path / "scores"), tmp_path / "cases.xlsx"
    with closing(Results.load(spark, scores)) as results:
        assert results.write_case_review(sheet, drug="zoloft", since=1) == 5
    workbook = openpyxl.load_workbook(sheet)
    header, *rows = workbook.active.rows
    cells = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    by_post = {row["post_id"].value: row for row in cells}

    def hand_back(post, **values):
        for name, value in values.items():
            by_post[post][name].value = value
        workbook.save(sheet)
        return mcn_lib.decide(scores, sheet, reviewer="Dr Rao")

    with pytest.raises(InputError, match="row 2 has a change of serious"):
        hand_back("grave", serious="no", reactions="Vertigo; insomnia", age=40)
    with pytest.raises(InputError, match="gives no reason"):
        hand_back("grave", decision="correct")
    with pytest.raises(InputError, match="has 'at St Mary' for why_serious"):
        hand_back("grave", reason="A planned stay", why_serious="at St Mary")
    hand_back("grave", why_serious="hospital", dose="02-Jan")
    workbook.save(stale := tmp_path / "stale.xlsx")
    counts = hand_back("Zoloft vertigo 0", decision="Dismiss", reason="An advert", reviewer="Dr Wu")
    assert counts == {"confirm": 0, "correct": 1, "dismiss": 1, "undo": 0, "stored": 2}

    assert mcn_lib.decide(scores, stale, reviewer="Dr Wu")["stored"] == 2
    with pytest.raises(InputError, match="decided by Dr Wu after this sheet was written"):
        hand_back("Zoloft vertigo 0", decision="confirm", reviewer="Dr Ng")

    with closing(Results.load(spark, scores, {"report": {"min_posts": 1}})) as results:
        cases = {case.post_id: case for case in results.cases("Zoloft").collect()}
        signals = {row.name: row.cases for row in results.signals("Zoloft").collect()}
    grave = cases["grave"]
    assert (grave.serious, grave.why_serious, grave.reactions, grave.age) == (
        False,
        None,
        "Vertigo; Insomnia",
        "40",
    )
    assert (grave.review, grave.reviewer, grave.review_reason) == ("corrected", "Dr Rao", "A planned stay")
    assert (grave.text, grave.url, grave.dose) == (GRAVE["text"], GRAVE["url"], None)
    assert "Zoloft vertigo 0" not in cases
    assert signals == {"Vertigo": 4, "Nausea": 2, "Insomnia": 1}

    mcn_lib.erase(spark, scores, "grave")
    assert "planned stay" not in all_stored(scores)
    [decision] = read_case_decisions(storage.locate(scores))[1].standing().values()
    assert (decision.decision, decision.reviewer, decision.reason) == ("dismiss", "Dr Wu", "An advert")
