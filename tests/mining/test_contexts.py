import pytest

from mcn_lib.mining.contexts import contexts, count_contexts
from mcn_lib.text.dictionary import Dictionary


@pytest.fixture(scope="module")
def dictionary(small_terminology):
    return Dictionary(small_terminology.concepts)


def test_every_run_of_words_beside_a_term_is_a_context(dictionary):
    assert list(contexts("Ugh. Woke up with <b>back pain</b>, again! Why", dictionary)) == [
        ("concept", "03", "03"),
        ("before", "with", "03"),
        ("before", "up with", "03"),
        ("before", "woke up with", "03"),
        ("after", ",", "03"),
        ("after", ", again", "03"),
    ]


def test_a_context_stops_at_another_term_and_at_five_words(dictionary):
    found = list(contexts("nausea then rash a b c d e f", dictionary))
    longest = {(side, concept_id): words for side, words, concept_id in found if side != "concept"}
    assert longest == {("after", "09"): "then", ("before", "12"): "then", ("after", "12"): "a b c d e"}


def test_a_context_needs_enough_people_and_three_concepts(spark, dictionary):
    posts = [
        *("awful nausea", "awful rash", "awful vertigo. awful vertigo"),
        *("itchy rash", "itchy rash today", "itchy skin rash", "itchy nausea"),
        "mild nausea. mild rash. mild insomnia",
    ]
    rows = [(number, number, text) for number, text in enumerate(posts)]
    rows += [(100 + n, 100, f"wicked {term}") for n, term in enumerate(("nausea", "rash", "vertigo"))]
    corpus = spark.createDataFrame(rows, "post_key long, person long, text string")
    assert {(row.side, row.words): row.posts for row in count_contexts(corpus, dictionary, 3).collect()} == {
        ("before", "awful"): 3,
        **{("concept", "06"): 1, ("concept", "09"): 4, ("concept", "11"): 2, ("concept", "12"): 6},
    }
