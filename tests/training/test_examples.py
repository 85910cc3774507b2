import random
from collections import Counter

import pyarrow as pa
import pytest

from mcn_lib.files import storage
from mcn_lib.terminology.background import background_ontology, with_neighbours
from mcn_lib.text.rewording import rewordings
from mcn_lib.training.examples import Contexts, draw_examples, read_contexts
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.training.shards import Example, step_count

NO_CONTEXTS = Contexts()


def drawn(phrases, count, mentioned=(), contexts=NO_CONTEXTS, seed=0, **shares):
    """Each phrase is a concept of its own."""
    settings = TrainingSettings(**{"reworded_share": 0, "context_share": 0} | shares)
    pool = [Example(phrase, row) for row, phrase in enumerate(phrases)]
    examples = draw_examples(pool, count, mentioned, contexts, settings, random.Random(seed))
    assert len(examples) == count
    return examples


def test_lay_wordings_take_their_share():
    pool, wordings = [Example("term", 0)], [Example("lay", 0), Example("slang", 1)]
    examples = draw_examples(pool, 16, (), NO_CONTEXTS, TrainingSettings(), random.Random(0), wordings)
    assert Counter(example.phrase for example in examples) == {"term": 4, "lay": 6, "slang": 6}


def test_whole_passes_come_before_any_example_is_drawn_again():
    examples = drawn("abcde", 13)
    assert sorted(Counter(examples).values()) == [2, 2, 3, 3, 3]
    assert drawn("abcde", 13) == examples != drawn("abcde", 13, seed=1)


def test_a_stage_that_is_cut_short_favours_what_posts_mention():
    rows = {example.target_row for example in drawn(map(str, range(1000)), 200, mentioned=range(100))}
    assert len(rows) == 200
    assert len(rows & set(range(100))) > 80, "chance gives 20"


def test_a_share_of_the_examples_is_reworded_and_keeps_its_concept():
    terms = ["Insomnia", "Weight gain", "Neck pain"]
    reworded = [example for example in drawn(terms, 200, reworded_share=0.25) if example.phrase not in terms]
    assert len(reworded) == 50
    assert Counter(row for _, row in reworded) == {1: 25, 2: 25}
    assert all(phrase in rewordings(terms[row]) for phrase, row in reworded)


def test_one_rewordable_term_does_not_crowd_out_the_others():
    terms = ["Weight gain", *map(str, range(99))]
    assert sum(example.phrase not in terms for example in drawn(terms, 100, reworded_share=0.5)) == 2


def test_a_kind_of_a_term_is_not_reworded_as_a_lack_of_it():
    terms = ["Back pain", "Low back pain", "Libido", "Low libido"]
    examples = drawn(terms, 400, reworded_share=0.5)
    phrases = [{phrase for phrase, row in examples if row == own} for own in range(len(terms))]
    assert phrases[1] == {"Low back pain"}
    assert "back hurts" in phrases[0]
    assert "no libido" in phrases[3]


def test_a_share_of_the_examples_is_set_amid_a_context():
    contexts = Contexts(before=["woke up with"], after=["for days"])
    counts = Counter(phrase for phrase, _ in drawn(["rash"], 1000, contexts=contexts, context_share=0.3))
    assert set(counts) == {"rash", "woke up with rash", "rash for days", "woke up with rash for days"}
    assert counts["rash"] == pytest.approx(700, abs=50)
    assert set(drawn(["rash"], 10, context_share=1)) == {("rash", 0)}


def test_contexts_that_would_change_a_terms_meaning_are_left_out(small_terminology, encoder, tmp_path):
    sides = {
        "before": ["after the", "with no", "less", "sore stomach", "itchy", "started with the"],
        "after": ["for two weeks", "in my head", "and aching joints", "and fever", "since then"],
        "concept": ["HP:0002018"],
    }
    rows = [{"side": side, "words": words} for side, own in sides.items() for words in own]
    folder = storage.locate(tmp_path)
    storage.write_table(folder / "part.parquet", pa.Table.from_pylist(rows))
    assert read_contexts(folder, small_terminology.concepts, encoder, seed=0) == (
        ["after the", "started with the"],
        ["for two weeks", "since then"],
    )


@pytest.mark.parametrize(
    ("examples", "settings", "steps"),
    [(1, {}, 2), (41, {}, 5), (41, {"epochs": 2}, 9), (9999, {}, 20), (9999, {"max_steps": None}, 1000)],
)
def test_the_steps_of_a_stage(examples, settings, steps):
    limits = {"batch_size": 10, "min_steps": 2, "max_steps": 20, "epochs": 1}
    assert step_count(examples, TrainingSettings(**limits | settings)) == steps


def test_a_background_concept_meets_its_parents_and_children():
    ontology = background_ontology()
    headache = ontology.by_id["HP:0002315"]
    first, *near = with_neighbours([headache], 1000)
    children = {concept.concept_id for concept in ontology.concepts if "HP:0002315" in concept.parents}
    assert "HP:0002076" in children
    assert (first, {concept.concept_id for concept in near}) == (headache, {*headache.parents, *children})
    assert len(with_neighbours([headache], 2)) == 3
