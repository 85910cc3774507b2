"""A case from given mentions and facts, and then from the tagger's."""

import pytest

from mcn_lib.reporting import patients
from mcn_lib.reporting.cases.correcting import Corrector
from mcn_lib.reporting.cases.reading import CaseReader
from mcn_lib.reporting.deaths import Deaths
from mcn_lib.reporting.drugs import DrugNames
from mcn_lib.reporting.linked import PostReader
from mcn_lib.reporting.linking import Linker
from mcn_lib.reporting.serious import serious_concepts
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.scoring.case_decisions import CaseDecision, case_id
from mcn_lib.terminology import Concept, Terminology

NAMES = {"Nausea": "Nausea", "Rash": "Rash", "Seizure": "Seizure", "Withdrawal": "Withdrawal syndrome"}
NAMES |= {"Death": "Fatal outcome", "Suicide": "Completed suicide", "Attempt": "Suicidal behavior"}
TERMINOLOGY = Terminology("Clinical", "1", tuple(Concept(id_, name) for id_, name in NAMES.items()))


@pytest.fixture(scope="module")
def cases(marked):
    settings = ReportSettings()
    serious = serious_concepts(TERMINOLOGY, settings)
    reader = PostReader(
        Linker(settings, DrugNames({})),
        Deaths(TERMINOLOGY),
        CaseReader(TERMINOLOGY, serious),
    )

    def read(text, facts=None, drug="Zoloft", tagged=False, **fields):
        post = marked(text, TERMINOLOGY, facts, drug=drug, post_id="1", **fields)
        for mention in post["mentions"]:
            mention["concept_id"] = mention["text"].capitalize()
            mention["name"] = NAMES[mention["concept_id"]]
        return reader.read(post | {"key": "1"} | ({"facts": None} if tagged else {}))["cases"]

    return read


def said(case):
    return {
        name: value
        for name, value in case.items()
        if value and name not in ("case_id", "wording", "reactions")
    }


def test_a_case_holds_what_the_post_says_and_nothing_else(cases):
    text = "My son, 7, had 25 mg with Advil. In two days it gave him a [seizure:other], so we went to the ER and quit."
    facts = {"7": "age", "25 mg": "dose", "In two days": "onset", "the ER": "hospital", "quit": "stopped"}
    [case] = cases(
        text.replace("with Advil. In", "daily. He has Advil too. In"), facts, age="35-44", sex="Female"
    )
    assert said(case) == {
        **{"drug": "Sertraline", "serious": True, "why_serious": ["hospital", "Seizure"]},
        **{"serious_words": "seizure; the ER", "carer": True, "age": "7", "sex": "male", "dose": "25 mg"},
        **{"onset": "In two days", "other_drugs": ["Ibuprofen"], "stopped": True, "stop_reason": ["Seizure"]},
    }
    assert said(*cases("It gave me [nausea].")) == {"drug": "Sertraline"}


def test_a_happy_post_is_no_case_and_lack_of_effect_is_one(cases):
    assert cases("It cured my [nausea] at 5 mg. No [seizure:negated].", {"5 mg": "dose"}) == []
    [case] = cases("No use, so I quit.", {"No use": "ineffective", "quit": "stopped"})
    assert (case["reactions"], case["stop_reason"], case["serious"]) == ([], ["Lack of effect"], False)


def test_each_drug_has_its_own_facts(cases):
    text = "Zoloft gave me a [rash] and I quit. Advil gave me [nausea]. It put me in hospital."
    found = cases(text, {"quit": "stopped", "in hospital": "hospital"}, drug=None)
    assert [(c["drug"], c["why_serious"], c["stop_reason"]) for c in found] == [
        ("Ibuprofen", ["hospital"], []),
        ("Sertraline", [], ["Rash"]),
    ]


def test_the_reason_to_stop_is_in_its_sentence_and_is_never_withdrawal(cases):
    [case] = cases("It gave me [nausea]. It gave me a [rash], so I quit.", {"quit": "stopped"})
    assert case["stop_reason"] == ["Rash"]
    [case] = cases("It gave me [nausea]. I quit, which gave me [withdrawal].", {"quit": "stopped"})
    assert case["stop_reason"] == ["Nausea"]
    [case] = cases("It gave me [nausea]. I quit, and got a [rash:reaction].", {"quit": "stopped"})
    assert case["stop_reason"] == ["Nausea"]


@pytest.mark.parametrize(
    ("text", "why", "outcome"),
    [
        ("My father had it. It gave him a [death:other].", ["death"], "died"),
        ("It caused my husband's [death:reaction].", ["death"], "died"),
        ("I think it caused the [death:reaction] of my aunt.", ["death"], "died"),
        ("The result was [death:reaction].", ["death"], "died"),
        ("I came close to [death:reaction].", ["life-threatening"], None),
        ("I tried [suicide:reaction].", ["Suicidal behavior"], None),
        ("It gave me [nausea], and I looked like [death].", [], None),
    ],
)
def test_nobody_reports_their_own_death(cases, text, why, outcome):
    [case] = cases(text)
    assert (case["why_serious"], case["outcome"]) == (why, outcome)


def test_a_remedy_or_a_second_drug_takes_no_case_away(cases):
    [case] = cases("It gave me a [rash]. I had prednisone in hospital.", {"in hospital": "hospital"})
    assert case["why_serious"] == ["hospital"]
    [case] = cases("I took it with tramadol, which gave me a [seizure].")
    assert (case["why_serious"], case["other_drugs"]) == (["Seizure"], ["Tramadol"])


def test_any_person_dies_but_a_pet_is_no_case(cases):
    assert [
        cases(f"My {who} died.", {"died": "death"})[0]["outcome"] for who in ("lodger", "close friend")
    ] == ["died"] * 2
    assert cases("My dog died.", {"died": "death"}) == []
    assert cases("He was ruined.", {"ruined": "death"}) == []


def test_a_serious_event_of_unclear_cause_is_flagged_and_is_no_reaction(cases):
    [case] = cases("On the third day, a [seizure].")
    assert (case["why_serious"], case["reactions"]) == (["Seizure (uncertain)"], [])
    assert cases("On the third day, a [seizure].", condition="Seizures") == []
    [case] = cases("It gave me a [rash], and maybe a [seizure:hypothetical].")
    assert (case["why_serious"], len(case["reactions"])) == (["Seizure (uncertain)"], 1)


@pytest.mark.parametrize(
    ("changed", "serious", "why"),
    [
        ({}, True, ["hospital"]),
        ({"serious": False}, False, []),
        ({"why_serious": []}, False, []),
        ({"outcome": "died"}, True, ["hospital", "death"]),
        ({"why_serious": [], "reactions": ["Seizure"]}, True, ["Seizure"]),
    ],
)
def test_a_reviewed_case_outlasts_its_reading_and_its_seriousness_follows_a_change(changed, serious, why):
    post, kept = (
        {"site": None, "post_id": "1", "case_wording": "abc"},
        {"serious": True, "why_serious": ["hospital"]},
    )
    about = {"decision": "correct", "reviewer": "A", "reason": "B", "decided": "2025-01-01T00:00:00"}
    decision = CaseDecision(**about, wording="abc", kept=kept, changed=changed)
    corrector = Corrector({case_id(None, "1", "X"): decision}, TERMINOLOGY, frozenset({"Seizure"}))
    [case], _ = corrector.reviewed(post, ["X"], [], [])
    assert (case["serious"], case["why_serious"]) == (serious, why)
    assert corrector.reviewed(post | {"case_wording": "def"}, ["X"], [], []) == ([], [])


def test_the_tagger_reads_the_facts_that_an_old_record_lacks(cases):
    text = "I am 61 and took 40 mg. After three days it gave me a [rash]. I ended up in the hospital and stopped it."
    [case] = cases(text, tagged=True)
    assert (case["age"], case["dose"], case["why_serious"], case["stopped"]) == (
        "61",
        "40 mg",
        ["hospital"],
        True,
    )


@pytest.mark.parametrize(
    ("number", "after", "age", "band"),
    [
        ("62", " year old", "62", "45-64"),
        ("Seventy-one", ".", "71", "65+"),
        ("18", " month old", "18 months", "0-17"),
        ("34F", "", "34", "18-44"),
        ("2019", "", None, None),
        ("elderly", "", None, None),
    ],
)
def test_ages_in_words(number, after, age, band):
    assert (patients.stated_age(number, after), patients.age_band(age)) == (age, band)


def test_ages_as_sites_give_them():
    bands = {
        "13-18": "0-17",
        "19-24": "18-44",
        "75 or over": "65+",
        "under 18": "0-17",
        "45.0": "45-64",
        "?": None,
    }
    assert {age: patients.age_band(age) for age in bands} == bands
