import random
from collections import Counter, defaultdict
from itertools import combinations, pairwise

import numpy as np
import pytest
from sklearn.preprocessing import normalize

from mcn_lib.files import storage
from mcn_lib.targets import harp, skip_gram
from mcn_lib.targets.graph import embed_graph
from mcn_lib.targets.line import embed_edges
from mcn_lib.targets.node2vec import biased_walks
from mcn_lib.targets.settings import TargetSettings
from mcn_lib.targets.skip_gram import Embedding, fit_skip_gram
from mcn_lib.targets.walks import graph_of
from mcn_lib.terminology import Concept, Terminology

# From 1 to 2 there is a way back, two near exits, and far exits on both sides of those.
KITE = [(0, 2), (1, 2), (2, 3), (2, 4), (2, 5), (2, 6), (1, 3), (1, 5), (3, 5), (6, 7)]


def neighbours_of(edges):
    neighbours = defaultdict(set)
    for first, second in edges:
        neighbours[first].add(second)
        neighbours[second].add(first)
    return neighbours


def test_node2vec_steps_as_p_and_q_say_and_repeats_for_a_seed(spark, tmp_path):
    p, q, neighbours = 0.4, 3.0, neighbours_of(KITE)

    def walks():
        return dict(
            biased_walks(graph_of(spark, 8, KITE), 1000, 4, 1, storage.locate(tmp_path), p, q).collect()
        )

    found, steps = walks(), defaultdict(Counter)
    assert len(found) == 8 * 1000
    for walk in found.values():
        for previous, here, following in zip(walk, walk[1:], walk[2:], strict=False):
            steps[previous, here][following] += 1
    assert len(steps) == 2 * len(KITE)
    for (previous, here), seen in steps.items():
        weights = {
            x: 1 / p if x == previous else 1 if x in neighbours[previous] else 1 / q for x in neighbours[here]
        }
        assert seen.keys() == weights.keys()
        for x, weight in weights.items():
            share = weight / sum(weights.values())
            error = (share * (1 - share) / seen.total()) ** 0.5
            assert seen[x] / seen.total() == pytest.approx(share, abs=4 * error)

    partitions = spark.conf.get("spark.sql.shuffle.partitions")
    spark.conf.set("spark.sql.shuffle.partitions", 3)
    try:
        assert walks() == found
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", partitions)


def test_line_first_order_joins_neighbours_and_second_order_joins_those_that_share_them():
    # Ten parts, in each of which vertices 0 to 2 are joined to vertices 3 to 5.
    edges = [(6 * part + a, 6 * part + b) for part in range(10) for a in range(3) for b in range(3, 6)]
    shuffled = np.random.default_rng(0).permutation(edges)

    def cosines(order, dimensions):
        settings = TargetSettings(method="line", line_order=order, dimensions=dimensions, line_epochs=300)
        vectors = normalize(embed_edges(shuffled, 61, settings, 0))
        assert not vectors[60].any()
        return vectors @ vectors[0]

    first, second = cosines("first", 32), cosines("second", 32)
    assert first[3:6].min() > first[6:].max() + 0.3
    assert second[1:3].min() > second[3:].max() + 0.3
    assert cosines("both", 64) == pytest.approx((first + second) / 2, abs=1e-5)


def level_of(edges):
    count = np.max(edges) + 1
    return harp.Level(np.array(edges), count, np.arange(count))


def merged_pairs(level):
    return [
        (a, b) for a, b in combinations(range(len(level.merged)), 2) if level.merged[a] == level.merged[b]
    ]


def test_a_star_loses_half_its_leaves_where_edge_collapsing_takes_one():
    star, generator = level_of([(0, leaf) for leaf in range(1, 9)]), np.random.default_rng(0)
    assert harp.collapse_stars(star, generator).vertex_count == 5
    assert harp.collapse_edges(star, generator).vertex_count == 8


@pytest.mark.parametrize("seed", range(5))
def test_collapsing_merges_disjoint_pairs_and_keeps_every_other_edge(seed):
    edges = random.Random(seed).sample(list(combinations(range(40), 2)), 60)
    level, neighbours, generator = level_of(edges), neighbours_of(edges), np.random.default_rng(seed)
    stars, matched = harp.collapse_stars(level, generator), harp.collapse_edges(level, generator)
    assert all(neighbours[a] & neighbours[b] for a, b in merged_pairs(stars))
    assert set(merged_pairs(matched)) <= set(edges)
    ends = {vertex for pair in merged_pairs(matched) for vertex in pair}
    assert not any(ends.isdisjoint(edge) for edge in edges)
    for coarse in (stars, matched):
        assert np.bincount(coarse.merged).max() == 2
    levels = harp.coarsened(level.edges, level.vertex_count, 4, seed)
    assert len(np.unique(levels[-1].edges)) <= 4 < len(np.unique(levels[-2].edges))
    for fine, coarse in pairwise(levels):
        images = {frozenset(coarse.merged[edge]) for edge in fine.edges}
        assert set(map(frozenset, coarse.edges)) == {image for image in images if len(image) == 2}


def test_each_level_of_harp_starts_from_the_coarser_one():
    levels = harp.coarsened(np.array([(n // 3, n + 1) for n in range(60)]), 61, 4, 0)
    starts, results = [], []

    def embed(level, start):
        starts.append(start)
        results.append(Embedding(*np.random.default_rng(len(starts)).random((2, level.vertex_count, 4))))
        return results[-1]

    assert np.array_equal(harp.embed_levels(levels, 4, embed), results[-1].vectors)
    assert len(starts) == len(levels) > 2
    assert not np.any(starts[0])
    for coarse, result, start in zip(levels[:0:-1], results, starts[1:], strict=False):
        assert np.array_equal(start, np.array(result)[:, coarse.merged])


@pytest.mark.parametrize(("many", "epochs", "passes"), [(6, None, 2), (5, None, 1), (5, 3, 3)])
def test_long_walks_get_one_pass_unless_more_are_asked_for(monkeypatch, many, epochs, passes):
    asked = []
    monkeypatch.setattr("gensim.models.Word2Vec.train", lambda _, **options: asked.append(options["epochs"]))
    monkeypatch.setattr(skip_gram, "_MIN_VERTICES_SEEN", 1)
    monkeypatch.setattr(skip_gram, "_MANY_VERTICES_SEEN", many)
    fit_skip_gram([[0, 1, 2], [2, 1, 0]], Embedding.blank(3, 4), 2, epochs, 0)
    assert asked == [passes]


def test_skip_gram_goes_on_from_its_start():
    start = Embedding(*np.random.default_rng(0).normal(size=(2, 4, 16)).astype(np.float32))
    fitted = fit_skip_gram([(3, 1), (1, 0)], start, 1, 1, 0)
    for before, after in zip(start, fitted, strict=True):
        assert not after[2].any()
        assert not np.array_equal(before[3], after[3])
        assert (normalize(before) * normalize(after)).sum(axis=1)[[0, 1, 3]].min() > 0.7


@pytest.mark.parametrize("method", ["line", "harp"])
def test_an_edge_ranks_above_other_pairs(spark, method, tmp_path):
    concepts = [Concept(f"{n:02}", "x", parents=(f"{(n - 1) // 3:02}",) if n else ()) for n in range(40)]
    tree = Terminology("tree", None, (*concepts, Concept("alone", "x")))
    settings = TargetSettings(method=method, dimensions=32, walk_length=3, window=2, coarsest=20)
    vectors = embed_graph(spark, tree, settings, 0, storage.locate(tmp_path))
    assert not vectors[40].any()
    cosines = vectors[:40] @ vectors[:40].T
    edges = cosines[np.arange(1, 40), np.arange(39) // 3]
    assert (edges[:, None] > cosines[np.triu_indices(40, 1)]).mean() > 0.85
