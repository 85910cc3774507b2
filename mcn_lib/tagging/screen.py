"""A cheap guess at whether encoding a new phrase would add a concept to its post.

Most would not: they are everyday words, or a known phrase with a word to spare. The guess reads only the model,
so it is the same for a phrase wherever and whenever that is met. Its trees, in `screen.json`, are fitted by
benchmarks/fit_screen.py. No feature names a word or a concept, so they serve any terminology.
"""

import json
import math
from collections.abc import Sequence
from importlib import resources
from itertools import combinations
from typing import Any

import numpy as np

from mcn_lib.encoders.grid import widened
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.tagging.appraisal import Appraiser, log_odds
from mcn_lib.tagging.phrase_table import Features
from mcn_lib.tagging.sketch import LONGEST_PHRASE, Sketcher, word_ids
from mcn_lib.tagging.tagger import Tagger
from mcn_lib.tagging.trees import Trees
from mcn_lib.text.spans import word_class
from mcn_lib.text.stems import content_stems

FEWEST_WORDS = 10_000
"""With a smaller table too many ordinary words are unknown, and nothing is screened."""

Columns = dict[str, np.ndarray]

_LOWEST_ODDS = -8.0
_OF_NO_WORD = {"finding": -3.0, "cosine": 0.3}
_TELLING_PARTS, _CONCEPTS_PER_PART = 4, 3
_RUNS = [[slice(*ends) for ends in combinations(range(size + 1), 2)] for size in range(LONGEST_PHRASE + 1)]
_AT_ONCE = 192
# The words alone decide where they give less than this share of the least chance.
_HOPELESS = 0.06


def fitted_trees() -> dict[str, Any]:
    """A model keeps a copy of its own."""
    return json.loads(resources.files(__package__).joinpath("screen.json").read_text())


class Screen:
    def __init__(
        self, linker: PhraseLinker, tagger: Tagger, appraiser: Appraiser, least_chance: float
    ) -> None:
        assert tagger.table is not None
        assert tagger.sketcher is not None
        self._linker, self._lexicon = linker, linker.terms.lexicon
        self._table, self._appraiser = tagger.table, appraiser
        self._least_chance = least_chance
        # Widened once, rather than at each product.
        self._sketcher = Sketcher(*(part.astype(np.float64) for part in tagger.sketcher))
        self._trees = {stage: Trees(stored) for stage, stored in tagger.screen_trees.items()}
        # Each array has one row more, which the id -1 reads, for no phrase or no word.
        odds = log_odds(linker, tagger, tagger.table, np.arange(len(tagger.table.phrases)))
        self._odds = np.append(np.maximum(odds, _LOWEST_ODDS), _LOWEST_ODDS)
        self._odds_of = self._odds.tolist().__getitem__
        words = linker.evidence.words
        self._ids = {word: number for number, word in enumerate(words)}
        classes = np.array([*map(word_class, words), "."])
        self._denies = classes == "N"
        self._rows = np.where(classes == "W", [*map(tagger.table.rows.__getitem__, words), -1], -1)
        self._findings, self._cosines = (
            np.where(self._rows < 0, floor, tagger.table.features[self._rows, Features._fields.index(name)])
            for name, floor in _OF_NO_WORD.items()
        )
        self._posts = np.log1p([*map(linker.evidence.word_posts.__getitem__, words), np.inf])
        self._stems_of_terms = {stem for word in self._lexicon.words for stem in content_stems(word)}
        self._is_in_terms = np.array([*map(self._in_terms, words), True])

    def readings(self, phrases: Sequence[str]) -> dict[str, str]:
        """The phrases that are worth appraising, each with the phrase to appraise: itself, or a known spelling."""
        known, speller = self._table.rows, self._appraiser.ranker.speller
        passed = {phrase: phrase for phrase in phrases if phrase in known}
        new = [phrase for phrase in phrases if phrase not in known]
        spelled = list(zip(new, map(speller.correct, new) if speller else new, strict=True))
        passed |= {phrase: reading for phrase, reading in spelled if reading in known}
        if spelled := [(phrase, reading) for phrase, reading in spelled if reading not in known]:
            of_words = self.word_features(spelled)
            if len(hopeful := np.flatnonzero(self._passes(of_words, "words", _HOPELESS))):
                every = {name: column[hopeful] for name, column in of_words.items()}
                every |= self.phrase_features([spelled[row][1] for row in hopeful])
                passed |= {
                    spelled[row][0]: spelled[row][0] for row in hopeful[self._passes(every, "phrase", 1)]
                }
        return passed

    def word_features(self, spelled: Sequence[tuple[str, str]]) -> Columns:
        """For phrases, each with its corrected spelling."""
        split = [reading.split() for _, reading in spelled]
        ids, counts = word_ids(split, self._ids).T, np.array(list(map(len, split)))
        unknown, all_in_terms = counts - (ids >= 0).sum(axis=0), self._is_in_terms[ids].all(axis=0)
        for row in np.flatnonzero(all_in_terms & (unknown > 0)):
            all_in_terms[row] = self._in_terms(spelled[row][1])
        odds, cosines = self._odds[self._rows[ids]], self._cosines[ids]
        is_leading = np.arange(LONGEST_PHRASE)[:, None] == odds.argmax(axis=0)
        return {
            "words": counts,
            "unknown_words": unknown,
            "corrected": np.array([phrase != reading for phrase, reading in spelled]),
            "denial": self._denies[ids].any(axis=0),
            "all_in_terms": all_in_terms,
            "fewest_posts": np.minimum(self._posts[ids].min(axis=0), self._posts[0]) / self._posts[0],
            "most_finding": self._findings[ids].max(axis=0),
            "best_cosine": cosines.max(axis=0),
            "best_odds": odds.max(axis=0),
            "next_cosine": np.where(is_leading, _OF_NO_WORD["cosine"], cosines).max(axis=0),
            "next_odds": np.where(is_leading, _LOWEST_ODDS, odds).max(axis=0),
        }

    def phrase_features(self, readings: Sequence[str]) -> Columns:
        """A sketch stands in for the phrase's vector, among the concepts of its words and of its best known part."""
        split = [reading.split() for reading in readings]
        ids, parts = word_ids(split, self._ids), np.array(list(map(self._best_part, split)))
        starts = range(0, len(ids), _AT_ONCE)
        sketched = [self._sketched(ids[n : n + _AT_ONCE], parts[n : n + _AT_ONCE]) for n in starts]
        best, cosine, over_part, finding = map(np.concatenate, zip(*sketched, strict=True))
        of_part = np.where(parts < 0, -1, self._table.hits.rows[parts, 0])
        worded = map(self._worded, readings, best.tolist(), of_part.tolist())
        same_words, other_words, phrase_covered, term_covered = np.array(list(worded)).T
        return {
            "part_odds": self._odds[parts],
            "part_agrees": best == of_part,
            "over_part": over_part,
            "cosine": cosine,
            "finding": finding,
            "rarity": self._appraiser.rarities[best],
            "mentionable": self._lexicon.mentionable[best],
            "same_words": same_words,
            "words_of_another": other_words,
            "phrase_covered": phrase_covered,
            "term_covered": term_covered,
        }

    def _sketched(self, ids: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, ...]:
        """The nearest concept, its cosine, its lead over the part's concept, and the probe's odds."""
        linker, every = self._linker, np.arange(len(ids))
        assert linker.usage.centers is not None
        sketches = self._sketcher.sketch(ids, linker.evidence.word_vectors)
        words = np.sort(self._rows[ids])[:, 1 - _TELLING_PARTS :]
        rows = np.column_stack([parts, words])
        concepts = self._table.hits.rows[
            np.where(rows < 0, rows.max(axis=1)[:, None], rows), :_CONCEPTS_PER_PART
        ]
        concepts = concepts.reshape(len(ids), -1)
        distinct, numbers = np.unique(concepts, return_inverse=True)
        centers = widened(linker.usage.centers[distinct])[numbers.reshape(concepts.shape)]
        cosines = np.einsum("pd,pcd->pc", sketches, centers)
        best = cosines.argmax(axis=1)
        closest = cosines[every, best]
        return concepts[every, best], closest, closest - cosines[:, 0], self._appraiser.findings(sketches)

    def _worded(self, reading: str, concept: int, of_part: int) -> tuple[float, float, float, float]:
        same, stems = self._lexicon.with_same_words(reading), content_stems(reading)
        wording = self._appraiser.wording(concept)
        shared = stems & wording.all_stems
        return (
            bool(same),
            bool(same) and of_part not in same,
            len(shared) / max(len(stems), 1),
            max([len(shared & term) / max(len(term), 1) for term in wording.stems]) if shared else 0,
        )

    def _in_terms(self, phrase: str) -> bool:
        return self._stems_of_terms.issuperset(content_stems(phrase))

    def _best_part(self, words: list[str]) -> int:
        """The table's row for the run of these words that is likeliest a mention, or -1."""
        known = self._table.rows
        rows = [known.get(" ".join(words[run]), -1) for run in _RUNS[min(len(words), LONGEST_PHRASE)]]
        return max(rows, key=self._odds_of, default=-1)

    def _passes(self, features: Columns, stage: str, share: float) -> np.ndarray:
        chance = share * self._least_chance
        return self._trees[stage].log_odds(features) >= math.log(chance / (1 - chance))
