"""A concept with no wordings or labels keeps its phrases. Concepts lie in tight families, as real ones do."""

from dataclasses import replace

import numpy as np
import pytest

from mcn_lib.encoders.grid import snapped, unit
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.usage import centers
from mcn_lib.linking.wordings import Wordings
from mcn_lib.training.teaching import learn

CONCEPTS, WIDTH = 60, 64
DRAW = np.random.default_rng(0)
MEANINGS = unit(DRAW.normal(size=(CONCEPTS // 4, WIDTH))).repeat(4, axis=0) + 0.06 * DRAW.normal(
    size=(CONCEPTS, WIDTH)
)
# Lay phrases share a manner that formal terms lack, which is what brings them close to a neighbour's.
LAY_MANNER = 0.5 * unit(DRAW.normal(size=(1, WIDTH)))


def phrases(rows, each, manner, seed):
    owners = np.repeat(rows, each)
    noise = 0.08 * np.random.default_rng(seed).normal(size=(len(owners), WIDTH))
    return Vectors(snapped(unit(MEANINGS[owners] + manner + noise)), owners)


TERMS = phrases(np.arange(CONCEPTS), 1, 0, 1)
PLAIN = ConceptIndex(TERMS, 0.4, centers(TERMS))
GIVEN = phrases(np.arange(0, CONCEPTS, 2), 20, LAY_MANNER, 2)


def top1(index, first_row):
    queries = phrases(np.arange(first_row, CONCEPTS, 2), 30, LAY_MANNER, 3)
    return 100 * np.mean(index.search(queries.vectors).rows[:, 0] == queries.owners)


@pytest.mark.parametrize("kind", ["wordings", "labels"])
def test_those_with_none_lose_nothing_and_the_others_gain(kind):
    if kind == "wordings":
        index = replace(PLAIN, wordings=Wordings(GIVEN, centers(GIVEN), None))
    else:
        index = replace(PLAIN, labels=GIVEN, lesson=learn(PLAIN, GIVEN))
    assert top1(index, 1) >= top1(PLAIN, 1) - 2
    assert top1(index, 0) >= top1(PLAIN, 0) + 2


def test_the_same_vectors_as_terms_would_take_their_phrases():
    order = np.argsort(owners := np.append(TERMS.owners, GIVEN.owners), kind="stable")
    together = Vectors(np.vstack([TERMS.vectors, GIVEN.vectors])[order], owners[order])
    assert top1(ConceptIndex(together), 1) < top1(PLAIN, 1) - 20
