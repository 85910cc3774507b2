"""The concept of a phrase that the tagger marked, and how well it fits."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mcn_lib.linking.calibration import CALIBRATED_CANDIDATES
from mcn_lib.linking.index import Hits
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.ranker import Candidate, promoted
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.text.stems import content_stems, shared_share

_REMEMBERED_PHRASES, _REMEMBERED_CONCEPTS = 100_000, 20_000
_A_KNOWN_PHRASE = 0.998


class Phrase(NamedTuple):
    words: str
    term_of: int | None = None
    """The concept's row, if the words are one of its terms."""


class Fit(NamedTuple):
    """Of a phrase to its best concept. None of these names a word or a concept, so they serve any terminology."""

    score: float
    """From 0 where `normalize` abstains, to 1 for a term."""
    known: float
    """Whether it has the words of a term, a near synonym or a lay wording, in any order or grammar."""
    term_covered: float
    """For any other phrase, the largest share of one term's words that it has."""
    length: float
    """The log of its number of words, since a clause scores lower than a name."""
    unspoken: float
    """For a concept with no lay wordings, how usual that is. In a large terminology, few patients speak of those."""


class Meaning(NamedTuple):
    candidates: tuple[Candidate, ...]
    fit: Fit | None
    """None if the best concept is of a type that posts are not searched for."""


class PhraseMeanings:
    """What it remembers saves time, and never changes a result."""

    def __init__(self, linker: PhraseLinker, settings: NormalizerSettings, min_score: float) -> None:
        self._linker, self._lexicon, self._count = linker, linker.terms.lexicon, settings.candidates
        self._ranker = replace(linker.ranker(settings), speller=linker.speller if settings.spelling else None)
        self._min_score = min_score
        self._unspoken = _unspoken(linker)
        self._known: dict[Phrase, Meaning] = {}
        self._stems_of_terms = lru_cache(_REMEMBERED_CONCEPTS)(
            lambda row: list(map(content_stems, linker.terms.catalog.terms(row)))
        )

    def of(self, phrases: Iterable[Phrase]) -> dict[Phrase, Meaning]:
        """Holds at least these."""
        if len(known := self._known) > _REMEMBERED_PHRASES:
            known = self._known = {}
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]:
            known.update(zip(new, self._ranked(new), strict=True))
        return known

    def _ranked(self, phrases: Sequence[Phrase]) -> list[Meaning]:
        count = max(self._count, CALIBRATED_CANDIDATES)
        readings, _, hits = self._ranker.read([phrase.words for phrase in phrases], count)
        # "Felt faint" has only the words of a term for fainting, but is itself a wording of another concept.
        same_words = [
            {row} if cosine >= _A_KNOWN_PHRASE else self._lexicon.with_same_words(reading)
            for reading, row, cosine in zip(
                readings, hits.rows[:, 0].tolist(), hits.cosines[:, 0], strict=True
            )
        ]
        hits = self._with_terms_first(phrases, self._with_same_words_first(same_words, hits))
        columns = (self._ranker.candidates(hits, self._count), readings, hits.rows[:, 0].tolist(), same_words)
        return [
            Meaning(tuple(candidates), self._fit(reading, row, candidates[0].score, known=row in same))
            for candidates, reading, row, same in zip(*columns, strict=True)
        ]

    def _with_same_words_first(self, same_words: list[set[int]], hits: Hits) -> Hits:
        """A term's own words beat a higher score, unless people's labels have taught the scores."""
        if self._linker.teaching:
            return hits
        ranked = zip(hits.rows.tolist(), same_words, strict=True)
        return promoted(
            hits, [next(filter(same.__contains__, rows), -1) for rows, same in ranked], exact=False
        )

    def _with_terms_first(self, phrases: Sequence[Phrase], hits: Hits) -> Hits:
        """Where people have labelled a term as another concept, their choice stands."""
        wanted = [
            -1 if term_of is None or (words in self._ranker.overruled and may_be_mentioned) else term_of
            for (words, term_of), may_be_mentioned in zip(
                phrases, self._lexicon.mentionable[hits.rows[:, 0]], strict=True
            )
        ]
        return promoted(hits, wanted, exact=True)

    def _fit(self, reading: str, row: int, score: float, *, known: bool) -> Fit | None:
        if not self._lexicon.mentionable[row]:
            return None
        stems, nearly_named = content_stems(reading), self._ranker.nearly_named
        known = known or bool(nearly_named and row in nearly_named(reading))
        covered = 0 if known else max(shared_share(term, stems) for term in self._stems_of_terms(row))
        margin = max((score - self._min_score) / (1 - self._min_score), -1)
        return Fit(margin, known, covered, math.log(len(stems) or 1), self._unspoken[row])


def _unspoken(linker: PhraseLinker) -> np.ndarray:
    rows, wordings = np.arange(len(linker.terms.catalog)), linker.terms.wordings
    has_none = wordings.places(rows) < 0 if wordings else np.zeros(len(rows))
    return has_none * has_none.mean() ** 2
