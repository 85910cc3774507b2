"""Phrases to ranked concepts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mcn_lib.encoders.phrase_encoder import Encodes
from mcn_lib.linking.calibration import Calibration
from mcn_lib.linking.catalog import Catalog
from mcn_lib.linking.index import ConceptIndex, Hits
from mcn_lib.text.amounts import with_changes_named
from mcn_lib.text.lookup import Lookup
from mcn_lib.text.spelling import Speller
from mcn_lib.text.tokens import phrase_key, plain_text

_SCORE_DECIMALS = 4
_CLOSE_BEHIND = 3
_LEAD = 10**-_SCORE_DECIMALS


@dataclass(frozen=True, slots=True)
class Candidate:
    concept_id: str
    name: str
    score: float


@dataclass(frozen=True)
class Ranker:
    catalog: Catalog
    encoder: Encodes
    index: ConceptIndex
    exact: Lookup = field(default_factory=Lookup)
    """The concept that comes first for a phrase with this key, whatever the scores say, unless it is `overruled`."""
    overruled: frozenset[str] = frozenset()
    speller: Speller | None = None
    calibration: Calibration | None = None
    nearly_named: Callable[[str], list[int]] | None = None
    """The concepts that have a phrase as a near synonym. One comes first if the scores put it close behind."""

    def rank(self, phrases: Sequence[str], count: int) -> list[list[Candidate]]:
        """Each distinct phrase is encoded once."""
        cleaned = [plain_text(phrase) for phrase in phrases]
        distinct = sorted({phrase for phrase in cleaned if any(map(str.isalnum, phrase))})
        _, _, hits = self.read(distinct, count)
        rankings = dict(zip(distinct, self.candidates(hits, count), strict=True))
        return [list(rankings.get(phrase, ())) for phrase in cleaned]

    def read(self, phrases: Sequence[str], count: int = 1) -> tuple[list[str], np.ndarray, Hits]:
        """Each phrase as written or as corrected, whichever comes closer to a concept, with its vector and hits."""
        if self.index.wordings:
            phrases = list(map(with_changes_named, phrases))
        corrected = list(map(self.speller.correct, phrases)) if self.speller else phrases
        numbers = {text: number for number, text in enumerate(dict.fromkeys([*phrases, *corrected]))}
        texts = list(numbers)
        vectors = self.encoder.encode(texts)
        hits = self.index.search(vectors, count)
        written, other = (np.array([numbers[text] for text in some], int) for some in (phrases, corrected))
        chosen = np.where(hits.scores[other, 0] > hits.scores[written, 0], other, written)
        readings = [texts[number] for number in chosen]
        return readings, vectors[chosen], self._ruled(readings, Hits(*(column[chosen] for column in hits)))

    def _ruled(self, phrases: Sequence[str], hits: Hits) -> Hits:
        keys = list(map(phrase_key, phrases))
        favoured = [self._favoured(key, rows) for key, rows in zip(keys, hits.rows.tolist(), strict=True)]
        exact = [-1 if key in self.overruled else min(self.exact[key], default=-1) for key in keys]
        return promoted(promoted(hits, favoured, exact=False), exact, exact=True)

    def _favoured(self, key: str, rows: list[int]) -> int:
        if self.nearly_named and (named := self.nearly_named(key)):
            for row in rows[:_CLOSE_BEHIND]:
                if row in named:
                    return row
        return -1

    def candidates(self, hits: Hits, count: int) -> list[list[Candidate]]:
        scores = (
            self.calibration.probabilities(hits.scores) if self.calibration else np.minimum(hits.scores, 1)
        )
        rounded = scores[:, :count].astype(np.float64).round(_SCORE_DECIMALS).tolist()
        catalog = self.catalog
        return [
            [
                Candidate(catalog.concept_id(row), catalog.name(row), score)
                for row, score in zip(rows, own, strict=True)
                if row >= 0
            ]
            for rows, own in zip(hits.rows[:, :count].tolist(), rounded, strict=True)
        ]


def promoted(hits: Hits, wanted: Sequence[int], *, exact: bool) -> Hits:
    """Puts each phrase's wanted concept first, with a full score if `exact`. Below zero, none is wanted."""
    for phrase in np.flatnonzero(np.array(wanted) >= 0):
        rows, scores, cosines = (column[phrase] for column in hits)
        place = next(iter(np.flatnonzero(rows == wanted[phrase])), len(rows) - 1)
        score = scores[0] + _LEAD * (place > 0)
        first = (wanted[phrase], max(score, 1.0), 1.0) if exact else (wanted[phrase], score, cosines[place])
        for column, value in zip((rows, scores, cosines), first, strict=True):
            column[: place + 1] = [value, *column[:place]]
    return hits
