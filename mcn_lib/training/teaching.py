"""Learning from labelled phrases: they join their concept's vectors, and a softmax regression corrects the scores."""

from dataclasses import replace

import numpy as np
import torch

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
    scores = torch.from_numpy(
        np.where(rivals < 0, OF_NO_CONCEPT, np.concatenate([h.scores for h in shortlists]))
    )
    concept_rows, numbered = np.unique(rivals, return_inverse=True)
    columns = torch.from_numpy(numbered.reshape(rivals.shape))
    right = torch.from_numpy((rivals == rows[:, None]).argmax(axis=1))
    # A last entry of one makes the bias a part of the same product.
    inputs = torch.nn.functional.pad(torch.from_numpy(vectors), (0, 1), value=1)
    weights = torch.zeros(len(concept_rows), inputs.shape[1])
    penalties = torch.tensor([_DIRECTION_PENALTY] * vectors.shape[1] + [_BIAS_PENALTY])
    places_of_scores = torch.stack(
        [columns.ravel(), torch.arange(len(rows)).repeat_interleave(columns.shape[1])]
    )

    def loss() -> torch.Tensor:
        corrections = torch.stack([(weights[column] * inputs).sum(dim=1) for column in columns.T], dim=1)
        log_shares = (_SCALE * (scores + corrections)).log_softmax(dim=1)
        errors = log_shares.exp() - torch.nn.functional.one_hot(right, columns.shape[1])
        by_concept = torch.sparse_coo_tensor(
            places_of_scores, errors.ravel(), (len(weights), len(inputs)), check_invariants=False
        )
        weights.grad = _SCALE * torch.sparse.mm(by_concept, inputs) + 2 * penalties * weights
        return (penalties * weights**2).sum() - log_shares.gather(1, right[:, None]).sum()

    torch.optim.LBFGS([weights], max_iter=_ITERATIONS, history_size=10, line_search_fn="strong_wolfe").step(
        loss
    )
    real = concept_rows >= 0
    return Lesson(concept_rows[real], weights[real, :-1].numpy(), weights[real, -1].numpy())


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
