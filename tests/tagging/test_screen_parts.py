import sys
from pathlib import Path

import numpy as np
import pytest

from mcn_lib.encoders.grid import unit
from mcn_lib.tagging.screen import fitted_trees
from mcn_lib.tagging.sketch import LONGEST_PHRASE, fit_sketcher, word_ids
from mcn_lib.tagging.trees import Trees

WORDS = [f"w{number}" for number in range(40)]
IDS = {word: number for number, word in enumerate(WORDS)}


def test_a_tree_sends_a_value_at_its_threshold_left():
    tree = [[0, 1, 1], [0.5, 10, 20], [1, 2, 3, 4]]
    trees = Trees({"features": ["a", "b"], "trees": [tree, tree]})
    features = {"b": np.array([10, 11, 20, 21]), "a": np.array([0.5, 0.5, 0.6, 0.6])}
    assert trees.log_odds(features).tolist() == [2, 4, 6, 8]


def test_stored_trees_give_the_odds_of_those_that_were_fitted(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[2] / "benchmarks"), *sys.path])
    import fit_screen

    fitted, fit = [], fit_screen.GradientBoostingClassifier.fit
    monkeypatch.setattr(
        fit_screen.GradientBoostingClassifier, "fit", lambda *given: fitted.append(fit(*given)) or fitted[0]
    )
    values = np.random.default_rng(0).integers(8, size=(3, 1200))
    features, worth = dict(zip("abc", values, strict=True)), 0.5 * (values[0] * values[1] > 20)
    odds = Trees(fit_screen.fit_trees(features, worth, 12)).log_odds(features)
    assert odds == pytest.approx(fitted[0].decision_function(values.T), abs=0.01)


def test_the_shipped_trees_are_complete():
    for stored in fitted_trees().values():
        assert {tuple(map(len, tree)) for tree in stored["trees"]} == {(15, 15, 16)}


def test_word_ids_mark_unknown_words_and_cut_long_phrases():
    ids = word_ids([["w3", "new", "w0"], WORDS[:12], []], IDS)
    assert ids.tolist() == [[3, -1, 0, *[-1] * 5], list(range(LONGEST_PHRASE)), [-1] * LONGEST_PHRASE]


@pytest.fixture(scope="module")
def language():
    """In it, only the first ten words carry meaning."""
    generator = np.random.default_rng(0)
    vectors = unit(generator.normal(size=(len(WORDS), 32))).astype(np.float16)
    ids = np.column_stack([generator.integers(10, size=2100), generator.integers(10, 40, size=(2100, 2))])
    phrases = [" ".join(WORDS[number] for number in row) for row in ids]
    return vectors, ids, fit_sketcher(WORDS, vectors, phrases[100:], vectors[ids[100:, 0]])


def test_a_sketch_learns_what_a_plain_blend_misses(language):
    vectors, ids, sketcher = language
    wanted = vectors[ids[:100, 0]]
    assert (unit(vectors[ids[:100]].sum(axis=1)) * wanted).sum(axis=1).mean() < 0.7
    assert (sketcher.sketch(ids[:100], vectors) * wanted).sum(axis=1).mean() > 0.95


def test_a_sketch_is_the_same_in_any_batch(language):
    vectors, ids, sketcher = language
    alone = [sketcher.sketch(row[None], vectors)[0] for row in ids[:100]]
    assert np.array_equal(alone, sketcher.sketch(ids, vectors)[:100])


def test_phrases_of_one_word_give_no_sketcher(language):
    vectors, _, _ = language
    assert fit_sketcher(WORDS, vectors, WORDS, vectors) is None
    assert fit_sketcher([], np.empty((0, 32)), [], np.empty((0, 32))) is None
