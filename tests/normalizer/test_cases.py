"""Posts that trip the product, read with all of HPO and the default settings. The tagger is not trained on them."""

import csv
from pathlib import Path

import pytest

from mcn_lib import Normalizer

pytestmark = pytest.mark.slow


def read_cases(name, **dialect):
    with (Path(__file__).parents[1] / "data" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", **dialect))


CASES, HARD_CASES = read_cases("cases.tsv"), read_cases("hard_cases.tsv")
GRAVE = ("serious", "suicidality")


@pytest.fixture(scope="module")
def hpo(cli, tmp_path_factory):
    cli("index", "--terminology", "hpo", "--out", out := tmp_path_factory.mktemp("hpo"))
    return Normalizer.load(out)


def assertion_of(mention):
    marks = {
        "negated": mention.negated,
        "hypothetical": mention.hypothetical,
        "other": mention.experiencer == "other",
    }
    return "+".join(name for name, marked in marks.items() if marked) or "affirmed"


def outcome(normalizer, case):
    (mentions,) = normalizer.annotate([case["text"]])
    assert all(case["text"][m.start : m.end] == m.text for m in mentions)
    wanted = case["concept_id"].split("|")
    return {assertion_of(m) for m in mentions if m.concept_id in wanted or wanted == ["*"]} or {"absent"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_cases(hpo, case):
    assert outcome(hpo, case) == {case["expected"]}


def share_right(normalizer, kinds=None):
    cases = [case for case in HARD_CASES if kinds is None or case["kind"] in kinds]
    return sum(outcome(normalizer, case) == {case["expected"]} for case in cases) / len(cases)


def test_most_hard_cases(hpo):
    assert share_right(hpo) >= 0.85
    assert share_right(hpo, GRAVE) >= 0.75


@pytest.mark.xfail(reason="docs/results.md has today's share.")
def test_nearly_all_serious_and_suicidal_cases(hpo):
    assert share_right(hpo, GRAVE) >= 0.9
