import json
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mcn_lib.tagging.known import KnownWordings, marks
from mcn_lib.tagging.labels import FACT
from mcn_lib.tagging.tagged import tagged_texts
from mcn_lib.tagging.tagger import WEIGHTS_FOLDER, shipped_tagger
from mcn_lib.text.tokens import tokenize

REVIEW = "I take it for migraines. It gave me a dry mouth, but no hair loss. "


def problems(text):
    tagged = shipped_tagger().tag(text)
    return [(span.phrase(tagged.tokens), *tagged.status(span)) for span in tagged.problems()]


def test_the_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS_FOLDER.iterdir()) <= 10_000_000


def test_one_pass_gives_spans_roles_and_assertions():
    assert problems(REVIEW) == [
        ("migraines", "indication", False, False, "self"),
        ("dry mouth", "reaction", False, False, "self"),
        ("hair loss", "reaction", True, False, "self"),
    ]


def test_a_childs_reaction_is_a_reaction():
    assert problems("The antibiotic gave my son hives.") == [("hives", "reaction", False, False, "other")]


def test_a_post_of_many_windows_is_read_to_its_end():
    found = [(phrase, negated) for phrase, _, negated, *_ in problems(REVIEW * 400)]
    assert found == [("migraines", False), ("dry mouth", False), ("hair loss", True)] * 400


@pytest.mark.parametrize(
    "address", ["@nausea_girl", "u/migraine-mum", "r/insomnia", "nausea@example.org", "insomnia.org/nausea"]
)
def test_a_handle_or_an_address_is_no_problem(address):
    assert [phrase for phrase, *_ in problems(f"Thanks {address} it gave me a rash")] == ["rash"]


@given(st.text(st.characters() | st.sampled_from("\ud83d \n'&#;<>"), max_size=40))
def test_any_text_is_tagged(text):
    tagged = shipped_tagger().tag(text)
    assert len(tagged.inside) == len(tagged.tokens)
    assert all(0 <= chance <= 1 for chance in tagged.inside)


@given(st.data(), st.lists(st.sampled_from(["sore", "neck", "of", "the", ","]), max_size=12).map(" ".join))
def test_any_scores_give_spans_in_order_that_hold_a_word_of_their_own(data, text):
    tokens = tokenize(text)
    scores = data.draw(arrays(np.float32, (len(tokens), FACT.stop), elements=st.integers(-4, 4)))
    (tagged,) = tagged_texts([text], [tokens], scores, np.empty((0, 2), int))
    spans = list(tagged.problems())
    assert all(first.last <= second.first for first, second in pairwise(spans))
    assert all({tokens[first].text, tokens[last - 1].text} <= {"sore", "neck"} for first, last in spans)


def test_a_known_wording_is_marked_whatever_its_endings_small_words_and_numbers():
    known = KnownWordings.of(["gained 20 pounds", "cant sleep", "rash"])
    words = ["i", "couldn't", "even", "sleep", ",", "gaining", "7", "pounds", "cant", ".", "sleep", "rashes"]
    begins, ends, holds, of_several = (
        np.flatnonzero(column).tolist() for column in marks(known.spans([words]), len(words)).T
    )
    assert (begins, ends) == ([1, 5, 11], [3, 7, 11])
    assert holds == [*of_several, 11] == [1, 2, 3, 5, 6, 7, 11]


def test_a_known_wording_does_not_run_on_into_the_next_text():
    known = KnownWordings.of(["cant sleep", "rash"])
    assert known.spans([["rash", "cant"], [], ["sleep", "cant", "sleep"]]).tolist() == [[0, 1], [3, 5]]


def everything(tagged):
    statuses = [tagged.status(span) for span in tagged.problems()]
    return tagged.inside, tagged.wordings, list(tagged.problems()), statuses, tagged.facts("text")


def test_a_text_is_read_alike_to_the_last_bit_beside_any_others():
    demo = [
        json.loads(line)["text"] for line in (files("mcn_lib.demo") / "posts.jsonl").read_text().splitlines()
    ]
    texts, tagger = ["", "rash", *demo[:100], " ", REVIEW * 150, "!", *demo[100:]], shipped_tagger()
    together = list(map(everything, tagger.tag_all(texts)))
    assert [everything(tagger.tag(text)) for text in texts[:40]] == together[:40]
    assert list(map(everything, tagger.tag_all(texts[::-3]))) == together[::-3]


def test_texts_beyond_one_run_of_the_network_are_read_as_they_are_alone(monkeypatch):
    texts, tagger = [REVIEW, REVIEW * 400, "so dizzy", REVIEW * 130], shipped_tagger()
    whole = list(map(everything, tagger.tag_all(texts)))
    monkeypatch.setattr("mcn_lib.tagging.tagger._TOKENS_AT_ONCE", 500)
    assert list(map(everything, tagger.tag_all(texts))) == whole


def test_words_inside_a_handle_are_no_reaction():
    assert shipped_tagger().tag("Thanks u/migraine-mum").status_at(9, 17).role == "unclear"
