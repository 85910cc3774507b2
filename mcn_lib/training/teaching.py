"""Learning from labelled phrases: they join their concept's vectors, and a softmax regression corrects the scores."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from mcn_lib.linking.index import ConceptIndex, Hits, Lesson
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.scores import OF_NO_CONCEPT

_LABELS_AT_ONCE = 256
_RIVALS = 24
_SCALE = 20
_DIRECTION_PENALTY = 5.0
_BIAS_PENALTY = 30.0
_ITERATIONS = 25


def learn(index: ConceptIndex, labels: Vectors) -> Lesson:
    vectors, rows = labels.vectors, labels.owners
    joined = replace(index, labels=labels)
    parts = np.array_split(np.arange(len(rows)), -(-len(rows) // _LABELS_AT_ONCE))
    shortlists = [_shortlists(joined, labels, part) for part in parts]
    rivals = np.concatenate([hits.rows for hits in shortlists])
    # Labels say nothing of a concept that has none: it is not rare, or wrong, for that.
    rivals[~np.isin(rivals, rows)] = -1
    scores = np.where(rivals < 0, OF_NO_CONCEPT, np.concatenate([hits.scores for hits in shortlists]))
    concept_rows, numbered = np.unique(rivals, return_inverse=True)
    right = (rivals == rows[:, None]).argmax(axis=1)
    weights = _corrections(vectors, scores, numbered.reshape(rivals.shape), right)
    real = concept_rows >= 0
    return Lesson(concept_rows[real], weights[real, :-1], weights[real, -1])


def _corrections(
    vectors: np.ndarray, scores: np.ndarray, columns: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """A direction and a bias for each concept. `columns` has the concept of each score."""
    # A last entry of one makes the bias a part of the same product.
    inputs = np.pad(vectors.astype(np.float32), ((0, 0), (0, 1)), constant_values=1)
    penalties = np.array([_DIRECTION_PENALTY] * vectors.shape[1] + [_BIAS_PENALTY], np.float32)
    shape, labels = (columns.max() + 1, inputs.shape[1]), np.arange(len(inputs))
    places_of_scores = columns.ravel(), labels.repeat(columns.shape[1])

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape).astype(np.float32)
        corrections = np.column_stack([np.einsum("ld,ld->l", weights[c], inputs) for c in columns.T])
        log_shares = log_softmax(_SCALE * (scores + corrections), axis=1)
        errors = np.exp(log_shares)
        errors[labels, right] -= 1
        by_concept = sparse.csr_array((errors.ravel(), places_of_scores), (len(weights), len(inputs)))
        loss = (penalties * weights**2).sum(dtype=float) - log_shares[labels, right].sum(dtype=float)
        return loss, (_SCALE * (by_concept @ inputs) + 2 * penalties * weights).ravel().astype(float)

    start, options = np.zeros(shape).ravel(), {"maxiter": _ITERATIONS}
    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    return fitted.x.reshape(shape).astype(np.float32)


def _shortlists(index: ConceptIndex, labels: Vectors, places: np.ndarray) -> Hits:
    """Each phrase is ranked with itself left out, as a new phrase would be, and with its own concept in the list."""
    queries, rows = labels.vectors[places], labels.owners[places]
    to_own = np.empty(len(places), np.float32)
    for row in np.unique(rows):
        first, last = np.searchsorted(index.terms.owners, np.array([row, row + 1], index.terms.owners.dtype))
        own, fellows = rows == row, np.flatnonzero(labels.owners == row)
        to_labels = np.where(fellows == places[own, None], -1, queries[own] @ labels.vectors[fellows].T)
        to_terms = queries[own] @ index.terms.vectors[first:last].T.astype(np.float32)
        to_own[own] = np.maximum(to_labels.max(axis=1), to_terms.max(axis=1))
    count = min(_RIVALS, index.concepts)
    near = index.near(queries, count, left_out=places)
    assert near.labels is not None
    with_own = np.column_stack([near.labels[0], rows]), np.column_stack([near.labels[1], to_own])
    return index.rank(queries, near._replace(labels=with_own), count, rows)
