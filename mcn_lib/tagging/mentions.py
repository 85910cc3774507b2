"""Mentions in whole posts: which places are confident enough, and which of those that overlap stand."""

import threading
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from mcn_lib.linking.index import Hits
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.ranker import Candidate, promoted
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.tagging.assertion import judge
from mcn_lib.tagging.options import READS_AS_A_FINDING, Option, OptionFinder, Text
from mcn_lib.tagging.results import Mention
from mcn_lib.tagging.tagger import Tagger
from mcn_lib.text.matching import PhraseFinder
from mcn_lib.text.spans import Span
from mcn_lib.text.stems import content_stems
from mcn_lib.text.tokens import word_set

Field = Literal["title", "text"]
Ranking = tuple[Candidate, ...]

_REMEMBERED_RANKINGS = 20_000
# Past these log-odds a place is sure, and among sure ones the more specific wins.
_SURE = 1.5
_WORTH_OF_A_WORD = 2.0
_DENIALS = word_set("no not never without don't dont didn't didnt doesn't doesnt")
_IDIOMS = PhraseFinder(
    [
        *(
            f"{feeling} to death"
            for feeling in ("bored", "frightened", "scared", "scares me", "sick", "worried")
        ),
        *(f"died {way}" for way in ("away", "down", "off", "out")),
        "like death",
    ]
)


class Found(NamedTuple):
    mentions: list[Mention]
    abstentions: list[str]


class MentionFinder:
    def __init__(
        self,
        linker: PhraseLinker,
        tagger: Tagger,
        settings: NormalizerSettings,
        model_id: str,
        *,
        table_holds: bool,
    ) -> None:
        """`table_holds` is whether the model's phrase table was made with these settings."""
        self._lexicon, self._count, self._model_id = linker.terms.lexicon, settings.candidates, model_id
        self._options = OptionFinder(linker, tagger, settings, table_holds=table_holds)
        self._has_wordings = linker.terms.wordings is not None
        self._rankings: dict[tuple[str, int | None], Ranking] = {}
        self._one_at_a_time = threading.Lock()

    def find(self, texts: Sequence[str], field: Field) -> list[Found]:
        with self._one_at_a_time:
            if len(self._rankings) > _REMEMBERED_RANKINGS:
                self._rankings = {}
            return [self._found(text, options, field) for text, options in self._options.find(texts)]

    def chosen(self, text: Text, options: list[Option], taken: set[int]) -> list[tuple[Option, Ranking]]:
        """In order of position. Their tokens are added to `taken`."""
        for idiom, _ in _IDIOMS.find(text.tokens):
            taken.update(range(*idiom))
        confident = [
            option
            for option in options
            if option.log_odds >= self._options.least_odds and not self._swallows_a_denial(option, text)
        ]
        plain = {option.place.span for option in confident if not option.place.leans_on}
        confident = [o for o in confident if o.place.leans_on is None or o.place.leans_on in plain]
        apart = sorted(
            _apart(sorted(confident, key=_precedence), taken), key=lambda option: option.place.span
        )
        return _without_repeats([(option, self._ranking(option)) for option in apart])

    def _found(self, text: Text, options: list[Option], field: Field) -> Found:
        if not options:
            return Found([], [])
        taken: set[int] = set()
        chosen, mentions = self.chosen(text, options, taken), []
        assertions = judge(text.text, text.tokens, [option.place.span for option, _ in chosen])
        for (option, ranking), assertion in zip(chosen, assertions, strict=True):
            first, last = option.place.span
            start, end, best = text.tokens[first].start, text.tokens[last - 1].end, ranking[0]
            where = (field, start, end, text.text[start:end])
            mentions.append(
                Mention(*where, best.concept_id, best.name, best.score, ranking, *assertion, self._model_id)
            )
        medical = [
            o for o in options if o.appraisal.features.finding >= READS_AS_A_FINDING and not o.place.leans_on
        ]
        medical.sort(key=lambda option: (-option.appraisal.features.cosine, option.place.span))
        return Found(mentions, sorted({option.phrase for option in _apart(medical, taken)}))

    def _ranking(self, option: Option) -> Ranking:
        if (ranking := self._rankings.get(key := (option.phrase, option.term_of))) is None:
            hits = Hits(*map(np.copy, option.appraisal.hits))
            # Where people have labelled phrases, their choice of concept outranks a term's words.
            overruled = (
                option.phrase in self._options.ranker.overruled and self._lexicon.mentionable[hits.rows[0, 0]]
            )
            if option.term_of is not None and not overruled:
                hits = promoted(hits, [option.term_of], exact=True)
            ranking = self._rankings[key] = tuple(self._options.ranker.candidates(hits, self._count)[0])
        return ranking

    def _swallows_a_denial(self, option: Option, text: Text) -> bool:
        """ "No appetite" is a finding. "No rash" denies one, so its "no" must stay outside the span."""
        first, last = option.place.span
        if option.term_of is not None:
            return False
        # Any denial reads like some lay wording, as "no side effects" does like "no effect". Only a known one stands.
        if (
            self._has_wordings
            and not option.appraisal.features.same_words
            and _DENIALS & set(option.phrase.split())
        ):
            return True
        if text.tokens[first].text not in _DENIALS:
            return False
        inner = (Span(*ends) for ends in combinations(range(first + 1, last + 1), 2))
        return any(span in text.terms or self._is_a_finding(span, text) for span in inner)

    def _is_a_finding(self, span: Span, text: Text) -> bool:
        """A topic is none, though "appetite" has all the words that count in "Appetite disorder"."""
        is_topic = self._has_wordings and self._lexicon.is_topic(content_stems(span.phrase(text.tokens)))
        return not is_topic and self._options.is_a_finding(span, text)


def _precedence(option: Option) -> tuple[float, float, int, Span]:
    """The place whose concept explains the most words comes first: "back pain" before "pain"."""
    first, last = option.place.span
    explained: float = len(content_stems(option.phrase))
    if option.term_of is None:
        explained *= option.appraisal.features.phrase_covered
    merit = min(option.log_odds, _SURE) + _WORTH_OF_A_WORD * explained
    return -round(merit, 2), -round(option.log_odds, 2), last - first, option.place.span


def _apart(options: Sequence[Option], taken: set[int]) -> Iterator[Option]:
    for option in options:
        if taken.isdisjoint(own := range(*option.place.own)):
            taken.update(own)
            yield option


def _without_repeats(chosen: list[tuple[Option, Ranking]]) -> list[tuple[Option, Ranking]]:
    """Two halves of a coordination that give one concept are one mention, the shorter."""
    covered: set[tuple[str, int]] = set()
    kept = []
    for row in sorted(range(len(chosen)), key=lambda row: chosen[row][0].place.leans_on is not None):
        option, (best, *_) = chosen[row]
        if covered.isdisjoint(own := {(best.concept_id, position) for position in range(*option.place.span)}):
            covered.update(own)
            kept.append(row)
    return [chosen[row] for row in sorted(kept)]
