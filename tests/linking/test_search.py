from dataclasses import replace

import numpy as np
import pytest

from mcn_lib.encoders.grid import snapped, unit, widened
from mcn_lib.files.arrays import mapped_arrays, save_arrays
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.linking.neighbours import Vectors, load_lists, save_lists
from mcn_lib.linking.usage import centers

CONCEPTS, TERMS_EACH = 3001, 3


def near(vectors, spread, seed):
    return snapped(unit(vectors + spread * np.random.default_rng(seed).normal(size=vectors.shape)))


@pytest.fixture(scope="module")
def index():
    topics = near(np.zeros((60, 48)), 1, 0)
    concepts = near(topics[np.arange(CONCEPTS) % len(topics)], 0.1, 1)
    owners = np.repeat(np.arange(CONCEPTS), TERMS_EACH)
    terms = Vectors(near(concepts[owners], 0.05, 2).astype(np.float16), owners)
    priors = -0.1 * np.random.default_rng(3).random(CONCEPTS, np.float32)
    return ConceptIndex(terms, 0.4, centers(terms), priors)


@pytest.fixture(scope="module")
def with_lists(index, tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "terms.faiss"
    save_lists(index.terms.with_lists().lists, path)
    return replace(index, terms=Vectors(index.terms.vectors, index.terms.owners, load_lists(path)))


@pytest.fixture(scope="module", params=["lists", "sieve"])
def approximate(request, index, with_lists):
    return with_lists if request.param == "lists" else replace(index, terms=index.terms.searchable(1000))


@pytest.fixture(scope="module")
def queries(index):
    return near(index.terms.vectors[::-30].astype(np.float32), 0.1, 4)


def test_exact_search_finds_each_concepts_nearest_term(index, queries):
    cosines = (
        (queries @ index.terms.vectors.T.astype(np.float64)).reshape(len(queries), CONCEPTS, -1).max(axis=2)
    )
    hits = ConceptIndex(index.terms).search(queries)
    assert np.allclose(hits.scores, -np.sort(-cosines)[:, :16], atol=2e-5)
    assert np.allclose(hits.scores, np.take_along_axis(cosines, hits.rows, axis=1), atol=2e-5)


def test_approximate_search_agrees_with_exact(index, approximate, queries):
    agreeing = approximate.search(queries).rows[:, 0] == index.search(queries).rows[:, 0]
    assert agreeing.mean() > 0.99


@pytest.mark.parametrize("exact", [True, False])
def test_a_search_is_the_same_to_the_last_bit_in_any_batch(index, approximate, queries, exact):
    index = index if exact else approximate
    together = index.search(queries)
    for size in (1, 7):
        rows = np.random.default_rng(size).permutation(len(queries))[: 6 * size].reshape(-1, size)
        for batch in rows:
            for apart, whole in zip(index.search(queries[batch]), together, strict=True):
                assert np.array_equal(apart, whole[batch])


def test_queries_get_the_neighbours_that_faiss_gives_them_in_their_own_order(with_lists, queries):
    rows, cosines = with_lists.terms.nearest(queries, None, 40)
    wanted_cosines, wanted_rows = with_lists.terms.lists.search(queries, 240)
    assert np.array_equal(rows, wanted_rows)
    assert np.array_equal(cosines, np.maximum(wanted_cosines, -1))


def test_the_sieve_keeps_the_best_vector_with_its_exact_cosine(index, queries):
    terms = index.terms.searchable(1000)
    cosines = queries @ terms.vectors.T.astype(np.float32)
    for offsets in (None, 5 * index.priors):
        merits = cosines if offsets is None else cosines + offsets[terms.owners]
        rows, found = terms.nearest(queries, offsets, 4)
        assert rows.shape == (len(queries), 4)
        assert np.array_equal(found, np.take_along_axis(cosines, rows, axis=1))
        assert np.allclose(
            np.take_along_axis(merits, rows, axis=1).max(axis=1), merits.max(axis=1), atol=0.01
        )


@pytest.mark.parametrize(("terms", "wanted"), [(21, 5), (1026, 5), (9003, 1000)])
def test_a_table_too_small_to_sieve_for_so_many_concepts_is_compared_in_full(index, queries, terms, wanted):
    few = Vectors(index.terms.vectors[:terms], index.terms.owners[:terms])
    exact, approximate = (ConceptIndex(own).search(queries, wanted) for own in (few, few.searchable(1)))
    assert np.array_equal(approximate.rows, exact.rows)


def test_every_finite_half_is_widened_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    assert widened(halves).tobytes() == halves.astype(np.float32).tobytes()


def test_a_concept_with_hundreds_of_synonyms_is_listed_once():
    vectors = np.concatenate([near(np.ones((400, 8)), 0.01, 0), near(-np.ones((40, 8)), 0.01, 1)])
    owners = np.concatenate([np.zeros(400, int), np.arange(1, 41)])
    (rows,) = ConceptIndex(Vectors(vectors, owners)).search(vectors[:1]).rows
    assert rows[rows >= 0].tolist() == [0]


def test_mapped_arrays_are_those_that_were_saved(tmp_path):
    arrays = {
        "half": np.arange(6, dtype=np.float16).reshape(2, 3).T,
        "flags": np.array([True, False, True]),
        "rows": np.array([2**40, -1]),
        "none": np.empty(0, np.float32),
    }
    save_arrays(arrays | {"absent": None}, tmp_path / "a")
    mapped = mapped_arrays(tmp_path / "a")
    assert {name: (a.dtype, a.tolist()) for name, a in mapped.items()} == {
        name: (a.dtype, a.tolist()) for name, a in arrays.items()
    }
