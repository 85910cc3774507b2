import pickle

import pytest

from mcn_lib.terminology import Concept
from mcn_lib.text.dictionary import Dictionary, default_stop_terms
from mcn_lib.text.tokens import tokenize

CONCEPTS = [
    Concept("pain", "Pain"),
    Concept("chest", "Pain, Chest (finding)"),
    Concept("flu", "Haemophilus influenzae", ("Hi", "Hello")),
    Concept("ald", "Adrenoleukodystrophy", ("ALD",)),
    Concept("allergy", "Allergy", ("Sensitivity",)),
    Concept("tender", "Tenderness", ("Sensitivity", "Pain")),
]


def found(text, concepts=CONCEPTS, stop_terms=()):
    dictionary = Dictionary(concepts, [*default_stop_terms(), *stop_terms])
    return [match.concept_id for match in dictionary.find(text, tokenize(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi and hello", []),
        ("CHEST PAINS and more pain", ["chest", "pain"]),
        ("my chest. Pain is bad", ["pain"]),
        ("painting", []),
        ("allergies", ["allergy"]),
        ("some sensitivity", []),
        ("he has ALD", ["ald"]),
        ("he has ald", []),
        ("MY ALD HOUSE", []),
    ],
)
def test_matches(text, expected):
    assert found(text) == expected


def test_users_extend_the_stop_list():
    assert found("pain and allergies", stop_terms=["Allergy"]) == ["pain"]


def test_a_terminology_in_capitals_has_no_abbreviations():
    assert found("a rash", [Concept("1", "RASH"), Concept("2", "DRY MOUTH")]) == ["1"]


def test_a_term_matches_with_or_without_its_punctuation():
    concepts = [
        Concept("any", "Diabetes"),
        Concept("2", "Diabetes, type 2"),
        Concept("nv", "Nausea/vomiting"),
    ]
    assert found("diabetes, type 2; diabetes type 2; nausea/vomiting", concepts) == ["2", "2", "nv"]


def test_a_word_that_is_a_term_only_in_the_plural_stays_plural():
    concepts = [Concept("hives", "Hives"), Concept("sweats", "Night sweats")]
    assert found("a hive of bees, hives, and a night sweat", concepts) == ["hives", "sweats"]


def test_a_dictionary_can_be_broadcast():
    dictionary, text = Dictionary(CONCEPTS), "chest pain"
    assert list(dictionary.find(text, tokenize(text))) != []
    received = pickle.loads(pickle.dumps(dictionary))
    assert [match.concept_id for match in received.find(text, tokenize(text))] == ["chest"]
