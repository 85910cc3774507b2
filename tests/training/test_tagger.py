import numpy as np
import pytest
import torch

from mcn_lib.tagging.labels import FACT_KINDS
from mcn_lib.tagging.tagger import Tagger, shipped_tagger
from mcn_lib.training.tagger.examples import labelled_words
from mcn_lib.training.tagger.fitting import Recipe, fit_tagger
from mcn_lib.training.tagger.markup import MarkedFact, Problem, parse, seed_posts

LINES = [
    "Day 2 ¶ {Went to the ER with [hives|R|Urticaria]|hospital}, no [fever|Rn|Fever].",
    "My son takes it for [asthma|Io|Asthma] and his [wheeze|Bo|Wheezing] is gone.",
    "Thanks all, see you on Monday.",
]


@pytest.fixture(scope="module")
def posts():
    return list(seed_posts())


def test_markup_gives_offsets_into_the_plain_text():
    post = parse(LINES[0])
    assert post.text == "Day 2\nWent to the ER with hives, no fever."
    assert post.problems == (
        Problem(26, 31, "reaction", False, False, False),
        Problem(36, 41, "reaction", True, False, False),
    )
    assert post.facts == (MarkedFact(6, 31, "hospital"),)


@pytest.mark.parametrize(
    "line", ["a [rash|X|-]", "a [rash|Ron|-]", "{a rash", "{5 mg|size}", "{a {b|dose}|dose}", "a | b"]
)
def test_bad_markup_is_refused(line):
    with pytest.raises(ValueError, match=r"Bad markup|not closed"):
        parse(line)


def test_the_seed_is_large_and_has_every_fact(posts):
    assert len({post.text for post in posts}) >= 3000
    assert {fact.kind for post in posts for fact in post.facts} == set(FACT_KINDS)


@pytest.mark.slow
def test_a_seeded_fit_repeats_itself_and_its_export_has_learned_the_posts(tmp_path):
    posts, pieces = list(map(parse, LINES)), shipped_tagger().words.pieces
    recipe = Recipe(passes=12, width=32, words_per_batch=100, half_precision=False)
    first, second = (fit_tagger(posts * 20, pieces, recipe) for _ in range(2))
    assert all(map(torch.equal, first.parameters(), second.parameters()))
    first.export(tmp_path)
    for post, tagged in zip(posts, Tagger(tmp_path).tag_all(post.text for post in posts), strict=True):
        assert np.round(tagged.inside).tolist() == [word.place > 0 for word in labelled_words(post)]
        assert [tagged.status_at(*p[:2]).negated for p in post.problems] == [p.negated for p in post.problems]
