import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.tagging.coordination import conjuncts
from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import tokenize


def readings(text):
    """Each phrase, with the words that it spans."""
    tokens = tokenize(text)
    found = conjuncts(tokens, Span(0, len(tokens)))
    return {phrase: span.phrase(tokens) for wordings in found for span, phrase in wordings}


@pytest.mark.parametrize(
    ("text", "phrase", "spanned"),
    [
        ("pain in my neck and lower back", "pain in lower back", "pain in my neck and lower back"),
        ("cramps in legs, arms, and my feet", "cramps in arms", "cramps in legs , arms"),
        ("swollen hands & feet", "swollen feet", "swollen hands & feet"),
        ("can't eat or sleep", "can't sleep", "can't eat or sleep"),
        ("neck and back pain", "neck pain", "neck and back pain"),
        ("neck and back pain", "back pain", "back pain"),
        ("hip/neck/back pain", "hip pain", "hip / neck / back pain"),
        ("aches and tingling in both feet", "aches in both feet", "aches and tingling in both feet"),
    ],
)
def test_a_conjunct_takes_the_words_that_it_shares(text, phrase, spanned):
    assert readings(text)[phrase] == spanned


def test_nothing_is_shared_between_single_words_or_within_one_phrase():
    assert readings("nausea and vomiting").keys() == {"nausea", "vomiting"}
    assert readings("pain in my neck") == {}


@given(st.lists(st.sampled_from(["neck", "pain", "in", "my", "and", ",", "not", "20", "🤢"])).map(" ".join))
def test_a_reading_has_only_words_of_its_span(text):
    tokens = tokenize(text)
    for wordings in conjuncts(tokens, Span(0, len(tokens))):
        for span, phrase in wordings:
            assert 0 <= span.first < span.last <= len(tokens)
            assert set(phrase.split()) <= set(span.phrase(tokens).split())
