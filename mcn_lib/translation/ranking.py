"""The paper's seven rankers. Each is a weighted mean of cosines with a concept's name."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mcn_lib.linking.ranker import Candidate
from mcn_lib.terminology import Concept
from mcn_lib.translation.sentences import Words, words_of
from mcn_lib.translation.settings import RankerName
from mcn_lib.translation.vectors import Vectors

TRANSLATIONS = 5

_RANKS = range(1, TRANSLATIONS + 1)
_WEIGHT_BY_RANK: dict[str, Sequence[float]] = {
    "vSim": [],
    "bestMT": [1],
    "top5MT": [1 for _ in _RANKS],
    "top5MTr": [1 / rank for rank in _RANKS],
}
_SCORES_PER_PRODUCT = 1 << 22
_SCORE_DECIMALS = 4


class Names:
    """The concepts' names in one space of word vectors."""

    def __init__(self, concepts: Sequence[Concept], vectors: Vectors | None) -> None:
        names = [words_of(concept.name) for concept in concepts]
        self._concepts, self._vectors = concepts, vectors or Vectors.one_hot(names)
        self._directions = self._vectors.directions(names)

    def rank(
        self,
        ranker: RankerName,
        phrases: Sequence[Words],
        translations: Sequence[Sequence[Words]],
        count: int,
    ) -> list[list[Candidate]]:
        """Equals come in order of id."""
        if not phrases:
            return []
        queries, rankings = self._queries(ranker, phrases, translations), []
        size = max(_SCORES_PER_PRODUCT // len(self._concepts), 1)
        for start in range(0, len(phrases), size):
            scores = queries[start : start + size] @ self._directions.T
            rankings += [
                self._best(row, count) for row in (scores.toarray() if sparse.issparse(scores) else scores)
            ]
        return [ranking if phrase else [] for phrase, ranking in zip(phrases, rankings, strict=True)]

    def _queries(
        self, ranker: RankerName, phrases: Sequence[Words], translations: Sequence[Sequence[Words]]
    ) -> np.ndarray | sparse.csr_array:
        """The paper's sums, divided by their weights. That keeps the order, and a score between -1 and 1."""
        terms = []
        for row, (phrase, own) in enumerate(zip(phrases, translations, strict=True)):
            parts = list(zip(own, _WEIGHT_BY_RANK[ranker.partition("+")[0]], strict=False))
            if ranker.endswith("vSim") or not parts:
                parts.append((phrase, 1))
            total = sum(weight for _, weight in parts)
            terms += [(row, words, weight / total) for words, weight in parts]
        rows, texts, weights = zip(*terms, strict=True)
        mixing = sparse.csr_array((weights, (rows, range(len(terms)))), dtype=np.float32)
        return mixing @ self._vectors.directions(texts)

    def _best(self, scores: np.ndarray, count: int) -> list[Candidate]:
        # Rounded first, so that the last bits, which vary with the batch, decide no rank.
        scores = scores.astype(np.float64).round(6)
        place = max(len(scores) - count, 0)
        close = np.flatnonzero(scores >= np.partition(scores, place)[place])
        return [
            Candidate(
                self._concepts[row].concept_id,
                self._concepts[row].name,
                round(float(scores[row]), _SCORE_DECIMALS),
            )
            for row in close[np.argsort(-scores[close], kind="stable")[:count]]
        ]
