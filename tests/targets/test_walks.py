from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.targets.node2vec import biased_walks
from mcn_lib.targets.stages import embed_targets, read_targets
from mcn_lib.targets.walks import concept_graph, random_walks
from mcn_lib.terminology import Concept, Terminology

STAR = Terminology(
    "star", None, (Concept("0", "hub"), *(Concept(n, n, parents=("0",)) for n in "1234"), Concept("5", "x"))
)


def test_walks_follow_edges_uniformly_and_repeat_for_a_seed(spark, tmp_path):
    def walks_of(seed):
        return dict(
            random_walks(concept_graph(spark, STAR), 200, 4, seed, storage.locate(tmp_path)).collect()
        )

    walks = walks_of(1)
    assert Counter(walk[0] for walk in walks.values()) == dict.fromkeys(range(5), 200)
    steps = Counter(step for walk in walks.values() for step in pairwise(walk))
    assert steps.total() == 3000
    assert all((first == 0) != (second == 0) for first, second in steps)
    exits = np.array([steps[0, leaf] for leaf in range(1, 5)])
    assert exits / exits.sum() == pytest.approx(0.25, abs=0.04)

    spark.conf.set("spark.sql.shuffle.partitions", 5)
    try:
        assert walks_of(1) == walks
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", 2)
    assert sorted(walks_of(2).values()) != sorted(walks.values())


def test_walks_outlast_the_executors_that_drew_them(spark, tmp_path, monkeypatch):
    monkeypatch.setattr("mcn_lib.targets.walks._STEPS_PER_CHECKPOINT", 2)
    held = spark.sparkContext._jsc.getPersistentRDDs
    earlier = set(held())
    walks = biased_walks(concept_graph(spark, STAR), 2, 4, 1, storage.locate(tmp_path), p=1, q=1)
    for number, blocks in held().items():
        if number not in earlier:
            blocks.unpersist(True)
    assert [len(row.walk) for row in walks.collect()] == [4] * 10


def deepwalk(spark, terminology, encoder, folder):
    config = load_config({"targets": {"method": "deepwalk", "walk_length": 6, "dimensions": 64}})
    stage = embed_targets(spark, Workspace(storage.locate(folder), "any"), terminology, encoder, config)
    return stage, read_targets(stage.folder)


def test_siblings_are_close_and_isolated_concepts_get_targets(spark, small_terminology, encoder, tmp_path):
    stage, vectors = deepwalk(spark, small_terminology, encoder, tmp_path)
    assert stage.counts == {"targets": 13, "with_no_edge": 3}
    assert sorted(path.name for path in stage.folder.iterdir()) == ["_stage.json", "targets.parquet"]
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    cosines = vectors @ vectors.T
    headache, back_pain, nausea = 1, 2, 8
    assert cosines[headache, back_pain] > cosines[headache, nausea] + 0.2
    assert (cosines - np.eye(13))[10:].max() < 0.8


def test_a_terminology_with_no_edges_gets_targets(spark, encoder, tmp_path):
    flat = Terminology(
        "flat", None, (Concept("1", "Headache"), Concept("2", "Head pain"), Concept("3", "Rash"))
    )
    _, (headache, head_pain, rash) = deepwalk(spark, flat, encoder, tmp_path)
    assert headache @ head_pain > headache @ rash
