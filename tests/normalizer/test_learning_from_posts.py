"""A model trained on a part of HPO: the concepts of the cases, with their parents, children and siblings."""

import csv
import json
from pathlib import Path

import pytest

import mcn_lib
from mcn_lib import Normalizer
from mcn_lib.terminology import load_terminology

with (Path(__file__).parent.parent / "data/cases.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))

INSOMNIA, SLEEP_ABNORMALITY, CLUSTER_HEADACHE = "HP:0100785", "HP:0002360", "HP:0012199"
# What a real forum shows many times over, and the demo posts do not.
MORE_POSTS = [
    f"{story} This is week {week} on the new dose, and I wonder whether anybody here has been through the same."
    for story in (
        "I cant sleep. The doctor calls it insomnia.",
        "Sleep problems again. The doctor calls it insomnia.",
        "My rls is back. I have had restless legs for years.",
    )
    for week in range(6)
] + [
    "My neighbour Zebulon has wibblewobble nausea, and it has been going on for ever so long that we are worried."
]


@pytest.fixture(scope="module")
def concepts():
    every, ids = (
        load_terminology("hpo").concepts,
        {id_ for case in CASES for id_ in case["concept_id"].split("|")},
    )
    ids |= {parent for concept in every if concept.concept_id in ids for parent in concept.parents}
    return [concept for concept in every if not ids.isdisjoint((concept.concept_id, *concept.parents))]


@pytest.fixture(scope="module")
def model(spark, concepts, demo_posts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hpo")
    lines = [json.dumps({"id": str(number), "text": text}) for number, text in enumerate(MORE_POSTS)]
    (folder / "posts.jsonl").write_text("\n".join([*lines, demo_posts.read_text("utf-8")]), "utf-8")
    config = {
        "terminology": {"ids": [concept.concept_id for concept in concepts]},
        "mining": {"min_phrase_posts": 2},
        "training": {"background_steps": 0, "max_steps": 20},
    }
    return Path(mcn_lib.run(spark, folder / "posts.jsonl", "hpo", folder / "out", config))


@pytest.fixture(scope="module")
def trained(model):
    return Normalizer.load(model)


def best_ids(normalizer, phrases):
    return [best.concept_id for best, *_ in normalizer.normalize(phrases)]


def test_a_prior_favours_common_concepts_and_never_overrides_a_term(model, concepts):
    without, heaviest = (
        Normalizer.load(model, {"normalizer": {"prior_weight": weight}}) for weight in (0, 1)
    )
    # At its heaviest, the prior draws any other phrase to a concept that the posts mention often.
    lay = ["headaches in clusters"]
    linker = heaviest.model.linker
    posts = dict(zip(linker.terminology.by_id, linker.usage.posts, strict=True))
    assert best_ids(without, lay) == [CLUSTER_HEADACHE]
    assert posts[best_ids(heaviest, lay)[0]] >= max(posts.values()) / 3 > posts[CLUSTER_HEADACHE]
    terms = [(term, concept.concept_id) for concept in concepts for term in concept.terms]
    for written in (str, str.upper, " <b>{}!</b>".format):
        assert (
            list(zip(dict(terms), best_ids(heaviest, [written(term) for term, _ in terms]), strict=True))
            == terms
        )


def test_a_definite_phrase_gets_the_narrow_concept_and_a_term_keeps_its_own(trained):
    assert best_ids(trained, ["cant sleep", "trouble sleeping"]) == [INSOMNIA, SLEEP_ABNORMALITY]


def test_posts_teach_abbreviations_and_spelling(model, trained):
    phrases, expected = ["rls", "tinitis"], ["HP:0012452", "HP:0000360"]
    assert [(best.concept_id, best.score) for best, *_ in trained.normalize(phrases)] == [
        (id_, pytest.approx(1, abs=0.002)) for id_ in expected
    ]
    as_written = Normalizer.load(model, {"normalizer": {"spelling": False}})
    assert as_written.normalize(["tinitis"])[0][0].score < 0.9
    assert trained.model.linker.speller.correct("rls").startswith("restless leg")


def test_the_words_of_one_post_do_not_enter_the_model(model, all_stored):
    stored = all_stored(model)
    assert "cant sleep" in stored
    assert [word for word in ("zebulon", "wibblewobble") if word in stored.lower()] == []
