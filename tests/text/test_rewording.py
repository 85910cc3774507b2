import re
from itertools import product

import pytest

from mcn_lib.text import rewording
from mcn_lib.text.rewording import lay_statements, rewordings, statement_of


@pytest.mark.parametrize(
    ("term", "wording", "is_of_amount"),
    [
        ("Decreased libido", "not much libido", True),
        ("Hair loss", "losing hair", True),
        ("Weight gain", "weight went up", True),
        ("Elevated heart rate", "heart rate is up", True),
        ("Inability to walk", "can't walk", True),
        ("Decreased ability to sweat", "can barely sweat", True),
        ("Loss of ability to walk", "unable to walk", True),
        ("Difficulty falling asleep", "hard time falling asleep", True),
        ("Abnormality of the skin", "skin problems", False),
        ("Back pain", "back hurts", False),
        ("Swelling of the ankles", "puffy ankles", False),
    ],
)
def test_a_term_is_reworded_and_its_wording_read_back(term, wording, is_of_amount):
    assert wording in rewordings(term)
    assert statement_of(term).is_of_amount == is_of_amount
    assert statement_of(term) in lay_statements(wording)


def test_terms_that_say_the_same_make_one_statement_and_opposites_do_not():
    same = {statement_of(term) for term in ("Poor appetite", "Loss of appetite", "APPETITE DECREASED")}
    assert [statement.subject for statement in same] == ["appetite"]
    assert statement_of("Increased appetite") not in same
    assert set(rewordings("Increased appetite")).isdisjoint(rewordings("Poor appetite"))


@pytest.mark.parametrize("term", ["Insomnia", "Pain", "Lower limb", "Decreased size of the left kidney", ""])
def test_other_terms_have_no_rewording(term):
    assert (statement_of(term), rewordings(term)) == (None, [])


def test_the_key_words_hide_no_statement(monkeypatch):
    words = re.findall(r"[a-z]+", " ".join(pattern for pattern, _ in rewording._RULES))
    common = ["x", "xing", "of", "in", "the", "my", "is", "to", "with", "a", "problem", "disturbance"]
    phrases = [" ".join(some) for size in (2, 3, 4) for some in product(common, repeat=size)]
    phrases += [form.replace("_", "x") for _, forms in rewording._RULES for form in forms.split("|")]
    phrases += [" ".join(pair) for word in words for pair in ((word, "xing"), ("x", word))]
    filtered = [list(lay_statements(phrase)) for phrase in phrases]
    monkeypatch.setattr(rewording, "_KEY_WORDS", {word for phrase in phrases for word in phrase.split()})
    assert filtered == [list(lay_statements(phrase)) for phrase in phrases]


def test_a_possessive_is_no_part_of_the_subject():
    assert list(lay_statements("my neck hurts")) == [statement_of("Neck pain")]


@pytest.mark.parametrize("phrase", ["a lot of weight", "not working", "bad day", "more sleep"])
def test_a_loose_wording_is_not_read_back(phrase):
    assert list(lay_statements(phrase)) == []
