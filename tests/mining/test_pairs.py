import random

import pytest

from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.encoders.starting import starting_encoder
from mcn_lib.mining.pairs import SCORED_SCHEMA, cooccurrences, score_pairs, top_pairs
from mcn_lib.mining.settings import PairSettings
from mcn_lib.targets.text import embed_concepts
from mcn_lib.terminology import Concept, Terminology
from mcn_lib.terminology.wordings.attaching import attach


def test_a_phrase_is_scored_against_the_concepts_of_its_own_posts(spark, encoder, small_terminology):
    phrases = [(1, "cant sleep"), (2, "cant sleep"), (2, "queasy"), (3, "itchy")]
    links = [(1, "06"), (2, "06"), (2, "09"), (4, "12")]
    candidates = cooccurrences(
        spark.createDataFrame(phrases, "post_key long, phrase string"),
        spark.createDataFrame(links, "post_key long, concept_id string"),
    )
    scored = score_pairs(candidates, small_terminology.concepts, encoder).collect()
    expected = {("cant sleep", "06", 2), ("cant sleep", "09", 1), ("queasy", "06", 1), ("queasy", "09", 1)}
    assert {row[:3] for row in scored} == expected
    for row in scored:
        target = embed_concepts([small_terminology.by_id[row.concept_id]], encoder)[0]
        assert row.score == pytest.approx(encoder.encode([row.phrase])[0] @ target, abs=1e-4)


def test_a_phrase_is_not_paired_with_its_opposite_though_they_share_posts(spark):
    terminology = Terminology("one", None, (Concept("1", "Weight loss"),))
    encoder = starting_encoder(EncoderSettings(), lay_vocabulary=True)
    rows = [("putting weight on", "1", 9), ("shedding weight", "1", 9)]
    candidates = spark.createDataFrame(rows, "phrase string, concept_id string, posts long")
    scores = {
        row.phrase: row.score
        for row in score_pairs(candidates, terminology.concepts, encoder, attach(terminology)).collect()
    }
    assert scores["putting weight on"] == -1
    assert scores["shedding weight"] > 0.5


SCORED = [
    ("a", "x", 1, 0.95),
    ("b", "x", 1, 0.8),
    ("c", "x", 1, 0.8),
    ("d", "x", 7, 0.8),
    ("e", "x", 1, 0.2),
    ("a", "y", 1, 0.7),
    ("f", "y", 1, 0.6),
]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"k": 3}, "xa xd xb yf"),
        ({"k": 2, "best_concept_only": False}, "xa xd ya yf"),
        ({"max_score": 0.9}, "xd xb xc yf"),
    ],
)
def test_top_k_breaks_ties_whatever_the_order(spark, settings, expected):
    for partitions in (1, 3):
        rows = random.Random(partitions).sample(SCORED, len(SCORED))
        top = top_pairs(
            spark.createDataFrame(rows, SCORED_SCHEMA).repartition(partitions), PairSettings(**settings)
        )
        assert (
            " ".join(r.concept_id + r.phrase for r in top.orderBy("concept_id", "rank").collect()) == expected
        )


def test_a_frequent_concept_is_cut_to_k_before_it_is_shuffled(spark):
    top = top_pairs(spark.createDataFrame(SCORED, SCORED_SCHEMA), PairSettings(k=1000))
    plan = top._jdf.queryExecution().executedPlan().toString().splitlines()
    shuffle = next(n for n, line in enumerate(plan) if "Exchange hashpartitioning(concept_id" in line)
    assert "WindowGroupLimit" in plan[shuffle + 1]
    assert "Partial" in plan[shuffle + 1]
