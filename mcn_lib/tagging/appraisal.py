"""What bears on whether a phrase in a post is a mention of its best concept.

The weights in `appraisal.json` are logistic regressions, fitted by benchmarks/fit_mentions.py.
No feature names a word or a concept, so they serve any terminology.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from mcn_lib.encoders.phrase_encoder import Encodes
from mcn_lib.linking.calibration import CALIBRATED_CANDIDATES
from mcn_lib.linking.index import Hits
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.ranker import promoted
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.linking.usage import priors
from mcn_lib.tagging.phrase_table import Features, PhraseTable
from mcn_lib.tagging.tagger import Tagger
from mcn_lib.text.stems import content_stems, shared_share

_REMEMBERED_CONCEPTS = 20_000
_PROBE_LIMIT = 3
_A_KNOWN_PHRASE = 0.998
# A near synonym is not indexed, so its phrase counts as this close to a term if the encoder agrees with it.
_OF_A_NEAR_SYNONYM, _AGREES = 0.95, 0.7
_TIE, _CLEAR_LEAD = 0.0002, 0.2


class _Wording(NamedTuple):
    stems: list[frozenset[str]]
    all_stems: frozenset[str]


class Appraiser:
    def __init__(
        self,
        linker: PhraseLinker,
        probe: np.ndarray,
        settings: NormalizerSettings,
        encoder: Encodes | None = None,
    ) -> None:
        speller = linker.speller if settings.spelling else None
        self.ranker = replace(
            linker.ranker(settings), speller=speller, encoder=encoder or linker.terms.encoder
        )
        self._linker, self._lexicon, self._probe = linker, linker.terms.lexicon, probe
        self._count = max(settings.candidates, CALIBRATED_CANDIDATES)
        posts = linker.usage.posts
        self.rarities = np.zeros(len(linker.terms.catalog)) if posts is None else priors(posts, 1)
        self.wording = lru_cache(_REMEMBERED_CONCEPTS)(self._wording_of)

    def appraise(self, phrases: Sequence[str]) -> PhraseTable:
        readings, vectors, hits = self.ranker.read(phrases, self._count)
        same_words = list(map(self._lexicon.with_same_words, readings))
        # "Felt faint" has only the words of a term for fainting, but is itself a wording of another concept.
        for phrase in (
            np.flatnonzero(hits.cosines[:, 0] >= _A_KNOWN_PHRASE) if self._linker.terms.wordings else ()
        ):
            same_words[phrase] = {int(hits.rows[phrase, 0])}
        # A term's own words beat a higher score, unless people's labels have taught the scores.
        if not self._linker.teaching:
            wanted = [
                next((row for row in rows if row in same), -1) if same else -1
                for rows, same in zip(hits.rows.tolist(), same_words, strict=True)
            ]
            hits = promoted(hits, wanted, exact=False)
        kept = Hits(*(column[:, : self._count].copy() for column in hits))
        best = zip(*(column[:, :3].tolist() for column in kept), strict=True)
        features = map(self._features, best, readings, self.findings(vectors).tolist(), same_words)
        return PhraseTable(list(phrases), kept, np.array(list(features)).reshape(-1, len(Features._fields)))

    def findings(self, vectors: np.ndarray) -> np.ndarray:
        """The probe's log-odds. A matrix product's last digits would depend on the batch."""
        probe = self._probe
        return np.clip((vectors * probe[:-1]).sum(axis=1) + probe[-1], -_PROBE_LIMIT, _PROBE_LIMIT)

    def _features(
        self, best: tuple[list, ...], reading: str, finding: float, same_words: set[int]
    ) -> Features:
        (row, *_), scores, cosines = best
        stems, wording = content_stems(reading), self.wording(row)
        # Two concepts that tie are near synonyms, or the first was put in the other's place. They stand together.
        tied = 1 + (len(scores) > 1 and scores[0] - scores[1] < _TIE)
        features = Features(
            cosine=max(cosines[:tied]),
            lead=min(scores[0] - scores[tied], _CLEAR_LEAD) if len(scores) > tied else 0.0,
            finding=finding,
            same_words=row in same_words,
            term_covered=max(shared_share(term, stems) for term in wording.stems),
            phrase_covered=1.0 if row in same_words else shared_share(stems, wording.all_stems),
            one_word=len(stems) <= 1,
            topic=not same_words and self._lexicon.is_topic(stems),
            rarity=self.rarities[row],
        )
        if self.ranker.nearly_named and row in self.ranker.nearly_named(reading) and cosines[0] >= _AGREES:
            cosine = max(features.cosine, _OF_A_NEAR_SYNONYM)
            return features._replace(cosine=cosine, term_covered=1.0, phrase_covered=1.0, topic=False)
        return features

    def _wording_of(self, row: int) -> _Wording:
        stems = list(map(content_stems, self._linker.terms.catalog.terms(row)))
        return _Wording(stems, frozenset().union(*stems))


def log_odds(linker: PhraseLinker, tagger: Tagger, table: PhraseTable, rows: np.ndarray) -> np.ndarray:
    """That each of these phrases is a mention, before its surroundings count."""
    weights = tagger.weights
    odds = (table.features[rows] * [weights[name] for name in Features._fields]).sum(axis=1) + weights["bias"]
    return np.where(linker.terms.lexicon.mentionable[table.hits.rows[rows, 0]], odds, -np.inf)


def fitted_weights(name: str) -> dict[str, float]:
    """Training changes the scale of cosines, so `trained` and `untrained` differ. A model keeps a copy of its own."""
    return json.loads(resources.files(__package__).joinpath("appraisal.json").read_text())[name]
