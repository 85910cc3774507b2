import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.tagging.mention_spans import stretches
from mcn_lib.text.spans import candidate_phrases
from mcn_lib.text.tokens import tokenize


def places(tokens):
    """Each place, with its phrase."""
    return [
        (shape.at(start), " ".join(shape.spelled(words)))
        for start, words, shapes in stretches(tokens)
        for shape in shapes
    ]


def phrases(text):
    return {phrase for _, phrase in places(tokenize(text))}


def conjuncts(text):
    """Each one's phrase, with the words that it spans, that are its own, and that it leans on."""
    tokens = tokenize(text)
    return {
        phrase: tuple(span.phrase(tokens) for span in place)
        for place, phrase in places(tokens)
        if place.leans_on
    }


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("horrible itchy rash everywhere", "rash"),
        ("it knocks me out", "knocks me out"),
        ("I gained 20 pounds", "gained 20 pounds"),
        ("I lost my appetite", "lost my appetite"),
        ("legs are not working", "legs are not working"),
    ],
)
def test_places_are_the_chunkers_phrases_and_more(text, phrase):
    assert phrase not in candidate_phrases(text)
    assert {phrase, *candidate_phrases(text)} <= phrases(text)


def test_a_symptom_that_names_a_thing_is_no_place():
    assert phrases("pain clinic, then back pain") == {"clinic", "back", "pain", "back pain"}
    assert phrases("cough syrup") == {"syrup"}


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        (
            "pain in my neck and lower back",
            "pain in lower back",
            ("pain in my neck and lower back", "lower back", "pain in my neck"),
        ),
        (
            "cramps in legs, arms, and my feet",
            "cramps in feet",
            ("cramps in legs , arms , and my feet", "feet", "cramps in legs"),
        ),
        ("swollen hands & feet", "swollen feet", ("swollen hands & feet", "feet", "swollen hands")),
        ("can't eat or sleep", "can't sleep", ("can't eat or sleep", "sleep", "can't eat")),
        ("neck and back pain", "neck pain", ("neck and back pain", "neck", "back pain")),
        ("hip/neck/back pain", "hip pain", ("hip / neck / back pain", "hip", "back pain")),
    ],
)
def test_a_conjunct_takes_the_words_that_it_shares(text, phrase, expected):
    assert conjuncts(text)[phrase] == expected


@pytest.mark.parametrize(
    "text", ["nausea and vomiting", "pain in my neck. Back tomorrow", "sore neck and I left"]
)
def test_nothing_is_shared_between_whole_phrases(text):
    assert conjuncts(text) == {}


PIECES = ["neck", "pain", "in", "my", "and", ",", "not", "so", "me", "up", "20", ".", "🤢"]


@given(st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_a_place_holds_its_own_words_and_lies_inside_the_post(text):
    tokens = tokenize(text)
    for (span, own, leans_on), phrase in places(tokens):
        assert 0 <= span.first <= own.first < own.last <= span.last <= len(tokens)
        assert own.phrase(tokens) in phrase
        assert leans_on is None or leans_on.last <= own.first or own.last <= leans_on.first
