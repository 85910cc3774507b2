"""How patients use each concept, found by mining the posts' phrases again with the trained network."""

from typing import NamedTuple

import numpy as np

from mcn_lib.encoders.grid import snapped, unit
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.linking.neighbours import Vectors

_CLOSE_MATCH = 0.8
_CLEAR_LEAD = 0.05
_PAIRS_WEIGHT = 2.0
_PAIRS_SMOOTHING = 3
_POSTS_SMOOTHING = 5


class Usage(NamedTuple):
    """A row for each concept."""

    centers: np.ndarray | None = None
    posts: np.ndarray | None = None
    """Summed over the phrases that closely match it. None without posts."""


def find_usage(index: ConceptIndex, evidence: Evidence, *, moves_centers: bool) -> Usage:
    """A center moves towards the phrases that match its concept and no other, less so where they are few."""
    terms = index.terms
    if not evidence.phrases:
        return Usage(centers(terms))
    hits = index.search(evidence.phrase_vectors)
    rows, best = hits.rows[:, 0], hits.cosines[:, 0]
    close = best >= _CLOSE_MATCH
    posts = np.bincount(rows[close], evidence.phrase_posts[close], index.concepts)
    paired = close & (hits.scores[:, 0] - hits.scores[:, 1:].max(axis=1, initial=-1) > _CLEAR_LEAD)
    sums = np.zeros((index.concepts, terms.vectors.shape[1]), dtype=np.float32)
    np.add.at(sums, rows[paired], evidence.phrase_vectors[paired])
    sums /= np.bincount(rows[paired], minlength=index.concepts)[:, None] + _PAIRS_SMOOTHING
    return Usage(centers(terms, sums if moves_centers else None), posts.astype(np.float32))


def centers(terms: Vectors, lay_wording: np.ndarray | None = None) -> np.ndarray:
    """The direction of each concept's vectors together, moved towards the patients' wording."""
    first_rows = np.flatnonzero(np.diff(terms.owners, prepend=-1))
    directions = unit(np.add.reduceat(terms.vectors, first_rows, dtype=np.float32))
    if lay_wording is not None:
        directions = unit(directions + _PAIRS_WEIGHT * lay_wording)
    return snapped(directions).astype(np.float16)


def priors(posts: np.ndarray, weight: float) -> np.ndarray:
    """Weighted by the share of concepts that no post mentions. A list picked for the task is a prior already."""
    logs = np.log1p(posts / _POSTS_SMOOTHING)
    return (weight * np.mean(posts == 0) ** 2 * (logs - logs.max())).astype(np.float32)
