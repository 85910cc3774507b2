"""The places of a text that may matter, each with its appraisal and its odds of being a mention."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple

import numpy as np

from mcn_lib.linking.index import Hits
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.tagging.appraisal import Appraiser, log_odds
from mcn_lib.tagging.mention_spans import Place, Shape, is_a_thing, stretches
from mcn_lib.tagging.phrase_table import Features, PhraseTable
from mcn_lib.tagging.screen import FEWEST_WORDS, Screen
from mcn_lib.tagging.tagger import Tagger
from mcn_lib.text.dictionary import TermMatcher
from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.spans import Span
from mcn_lib.text.spelling import english_words
from mcn_lib.text.stems import content_stems
from mcn_lib.text.tokens import Token, tokenize

SURROUNDINGS = ("word_before", "word_after", "coordinated")
READS_AS_A_FINDING = 2.5

_REMEMBERED_PHRASES = 300_000
_FINDING, _TOPIC = map(Features._fields.index, ("finding", "topic"))


class Appraisal(NamedTuple):
    table: PhraseTable
    row: int
    features: Features
    log_odds: float
    """Before its surroundings count."""

    @property
    def hits(self) -> Hits:
        return Hits(*(column[self.row : self.row + 1] for column in self.table.hits))


class Option(NamedTuple):
    place: Place
    phrase: str
    appraisal: Appraisal
    surroundings: tuple[bool, bool, bool]
    log_odds: float
    term_of: int | None
    """The concept's row, if the place is one of its terms."""


class Text(NamedTuple):
    text: str
    tokens: list[Token]
    terms: dict[Span, int]
    phrases: list[str]
    """Of its places, whose shapes and starts are in the next two lists."""
    shapes: list[Shape]
    starts: list[int]


class OptionFinder:
    """What it remembers saves time, and never changes a result."""

    def __init__(
        self, linker: PhraseLinker, tagger: Tagger, settings: NormalizerSettings, *, table_holds: bool
    ) -> None:
        self._linker, self._tagger, self._table_holds = linker, tagger, table_holds
        self._appraiser = Appraiser(linker, tagger.probe, settings)
        self.ranker = self._appraiser.ranker
        self._matcher = TermMatcher(linker.terms.lexicon.dictionary)
        self._stopped = set(map(content_stems, linker.terms.lexicon.stop_terms))
        self._stopped_words = frozenset().union(*(stems for stems in self._stopped if len(stems) == 1))
        is_screened = settings.screen and tagger.sketcher and len(linker.evidence.words) >= FEWEST_WORDS
        self._screen = Screen(linker, tagger, self._appraiser, settings.screen) if is_screened else None
        weights = tagger.weights
        self._bonuses = [weights[name] for name in SURROUNDINGS]
        self.least_odds = math.log(settings.min_mention_confidence / (1 - settings.min_mention_confidence))
        self._lay: dict[str, Appraisal | None] = {}
        """None for a phrase that is no mention and no abstention, wherever it stands."""
        self._past_screen: list[str] = []
        self._of_terms: dict[str, Appraisal] = {}
        self._findings: set[str] = set()

    def _forget(self) -> None:
        """What the screen dropped goes first, since it is cheap to drop again."""
        if len(self._past_screen) > _REMEMBERED_PHRASES // 2:
            self._past_screen, self._of_terms = [], {}
        self._lay = {phrase: self._lay[phrase] for phrase in self._past_screen}
        self._findings &= self._lay.keys()

    def find(self, texts: Sequence[str]) -> Iterator[tuple[Text, list[Option]]]:
        """Each distinct phrase of all the texts is appraised once."""
        if len(self._lay) > _REMEMBERED_PHRASES:
            self._forget()
        parsed = list(map(self._parse, texts))
        distinct = dict.fromkeys(chain.from_iterable(text.phrases for text in parsed))
        self._learn_lay(list(filterfalse(self._lay.__contains__, distinct)))
        terms = {span.phrase(text.tokens) for text in parsed for span in text.terms}.difference(
            self._of_terms
        )
        for table, rows in self._appraised(sorted(terms)):
            self._of_terms |= self._appraisals(table, rows)
        return ((text, [*self._term_options(text), *self._lay_options(text)]) for text in parsed)

    def is_a_finding(self, span: Span, text: Text) -> bool:
        phrase = span.phrase(text.tokens)
        return phrase in self._findings and phrase in text.phrases and not self._is_ruled_out(phrase)

    def _parse(self, text: str) -> Text:
        if not text:  # as most titles are
            return Text(text, [], {}, [], [], [])
        tokens = tokenize(without_quotes(text))
        parsed = Text(text, tokens, dict(self._matcher.find_rows(text, tokens)), [], [], [])
        for start, words, shapes in stretches(tokens):
            parsed.phrases.extend([" ".join(shape.spelled(words)) for shape in shapes])
            parsed.shapes.extend(shapes)
            parsed.starts.extend([start] * len(shapes))
        return parsed

    def _learn_lay(self, phrases: list[str]) -> None:
        learned: dict[str, Appraisal | None] = dict.fromkeys(phrases)
        written: dict[str, list[str]] = defaultdict(list)
        readings = self._screen.readings(phrases) if self._screen else {phrase: phrase for phrase in phrases}
        for phrase, reading in readings.items():
            written[reading].append(phrase)
        lowest = self.least_odds - sum(max(bonus, 0) for bonus in self._bonuses)
        for table, rows in self._appraised(list(written)):
            finding, topic = table.features[rows, _FINDING], table.features[rows, _TOPIC]
            for row in rows[(finding > 0) & (topic == 0)].tolist():
                self._findings.update(written[table.phrases[row]])
            matters = (log_odds(self._linker, self._tagger, table, rows) >= lowest) | (
                finding >= READS_AS_A_FINDING
            )
            for reading, appraisal in self._appraisals(table, rows[matters]):
                if not self._says_too_little(reading, appraisal):
                    learned |= {
                        phrase: appraisal for phrase in written[reading] if not self._is_ruled_out(phrase)
                    }
        # Last, so that a call which is interrupted leaves no phrase marked as no mention.
        self._lay |= learned
        self._past_screen += readings

    def _appraised(self, phrases: Sequence[str]) -> Iterator[tuple[PhraseTable, np.ndarray]]:
        table = self._tagger.table
        if table and self._table_holds:
            rows = table.rows
            yield table, np.array([rows[phrase] for phrase in phrases if phrase in rows], int)
            phrases = [phrase for phrase in phrases if phrase not in rows]
        if phrases:
            yield self._appraiser.appraise(phrases), np.arange(len(phrases))

    def _appraisals(self, table: PhraseTable, rows: np.ndarray) -> Iterable[tuple[str, Appraisal]]:
        columns = (
            rows.tolist(),
            table.features[rows].tolist(),
            log_odds(self._linker, self._tagger, table, rows).tolist(),
        )
        return [
            (table.phrases[row], Appraisal(table, row, Features(*features), odds))
            for row, features, odds in zip(*columns, strict=True)
        ]

    def _is_ruled_out(self, phrase: str) -> bool:
        if " " not in phrase and (
            len(phrase) < 2 or (self._matcher.rules_out(phrase) and phrase in english_words())
        ):
            return True
        return content_stems(phrase) in self._stopped

    def _says_too_little(self, phrase: str, appraisal: Appraisal) -> bool:
        """ "Heart rate" names no change in it, and "real symptoms" shares only a stopped word with any "X symptom"."""
        speller, features = self.ranker.speller, appraisal.features
        stems = content_stems(speller.correct(phrase) if speller else phrase)
        if features.topic or stems in self._stopped:
            return True
        shared = stems & self._appraiser.wording(int(appraisal.hits.rows[0, 0])).all_stems
        return bool(shared) and shared <= self._stopped_words and not features.same_words

    def _term_options(self, text: Text) -> Iterator[Option]:
        for span, row in text.terms.items():
            if span.last == len(text.tokens) or not is_a_thing(text.tokens[span.last].text):
                phrase = span.phrase(text.tokens)
                yield Option(Place(span, span), phrase, self._of_terms[phrase], (False,) * 3, math.inf, row)

    def _lay_options(self, text: Text) -> Iterator[Option]:
        before, after, coordinated = self._bonuses
        for number, appraisal in enumerate(map(self._lay.__getitem__, text.phrases)):
            if appraisal:
                shape = text.shapes[number]
                place = shape.at(text.starts[number])
                if place.leans_on or place.span not in text.terms:
                    around = (shape.word_before, shape.word_after, place.leans_on is not None)
                    bonus = before * around[0] + after * around[1] + coordinated * around[2]
                    yield Option(
                        place, text.phrases[number], appraisal, around, appraisal.log_odds + bonus, None
                    )
