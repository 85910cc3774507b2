"""Mentions in whole texts: the tagger's spans and the terminology's own terms, linked to concepts."""

import math
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.tagging.odds import log_odds
from mcn_lib.tagging.phrases import Meaning, Phrase, PhraseMeanings
from mcn_lib.tagging.places import Option, Place, PlaceFinder
from mcn_lib.tagging.results import Fact, Field, Mention
from mcn_lib.tagging.tagged import TaggedText
from mcn_lib.tagging.tagger import shipped_tagger
from mcn_lib.text.spans import Span


class Found(NamedTuple):
    mentions: list[Mention]
    abstentions: list[str]
    facts: list[Fact]


class _Link(NamedTuple):
    span: Span
    meaning: Meaning
    log_odds: float


class MentionFinder:
    def __init__(
        self,
        linker: PhraseLinker,
        settings: NormalizerSettings,
        min_score: float,
        stop_terms: Sequence[str],
        model_id: str,
    ) -> None:
        self._tagger, self._model_id = shipped_tagger(), model_id
        self._places = PlaceFinder(linker.terms.lexicon.dictionary, stop_terms)
        self._meanings = PhraseMeanings(linker, settings, min_score)
        self._least_odds = math.log(settings.min_mention_confidence / (1 - settings.min_mention_confidence))

    def find(self, texts: Sequence[str], field: Field) -> list[Found]:
        tagged, places, meanings = self.candidates(texts)
        return [self._found(text, own, meanings, field) for text, own in zip(tagged, places, strict=True)]

    def candidates(
        self, texts: Sequence[str]
    ) -> tuple[list[TaggedText], list[list[Place]], dict[Phrase, Meaning]]:
        """The new phrases of all the texts are encoded together."""
        tagged = list(self._tagger.tag_all(texts))
        places = list(map(self._places.of, tagged))
        return (
            tagged,
            places,
            self._meanings.of(o.phrase for place in chain(*places) for o in place.options()),
        )

    def _found(
        self, text: TaggedText, places: list[Place], meanings: dict[Phrase, Meaning], field: Field
    ) -> Found:
        mentions, abstentions = [], set()
        for place in places:
            if not (links := self._links(place, meanings)):
                abstentions.add(place.whole.phrase.words)
                continue
            status = text.status(place.whole.span)._asdict()
            for span, (candidates, _), _ in links:
                start, end, best = (
                    text.tokens[span.first].start,
                    text.tokens[span.last - 1].end,
                    candidates[0],
                )
                where = (field, start, end, text.text[start:end])
                concept = (best.concept_id, best.name, best.score, candidates)
                mentions.append(Mention(*where, *concept, **status, model_id=self._model_id))
        return Found(mentions, sorted(abstentions), text.facts(field))

    def _links(self, place: Place, meanings: dict[Phrase, Meaning]) -> list[_Link]:
        """Of its conjuncts if they name several concepts, else of the whole, else of its parts."""

        def linked(options: Sequence[Option]) -> list[_Link]:
            links = []
            for span, phrase in options:
                if fit := meanings[phrase].fit:
                    odds = log_odds(place.confidence, fit)
                    if phrase.term_of is not None or odds >= self._least_odds:
                        links.append(_Link(span, meanings[phrase], odds))
            return links

        readings = (links for options in place.conjuncts if (links := linked(options)))
        halves = _one_for_each_concept([max(links, key=_merit) for links in readings])
        if len(halves) > 1:
            return halves
        whole, parts = linked([place.whole]), _one_for_each_concept(linked(place.parts))
        return whole if whole and not _is_a_list(whole[0], parts) else parts or halves


def _is_a_list(whole: _Link, parts: list[_Link]) -> bool:
    """With no commas, one may be taken for a single problem."""
    has_nothing_else = sum(len(range(*part.span)) for part in parts) == len(range(*whole.span))
    return has_nothing_else and not (whole.meaning.fit and whole.meaning.fit.known)


def _merit(link: _Link) -> tuple[float, int]:
    """Of two readings that fit as well, the one with the shared words."""
    return round(link.log_odds, 1), link.span.last - link.span.first


def _one_for_each_concept(links: list[_Link]) -> list[_Link]:
    """The shortest, in order of position."""
    longest_first = sorted(links, key=lambda link: link.span.first - link.span.last)
    return sorted(
        {link.meaning.candidates[0].concept_id: link for link in longest_first}.values(),
        key=attrgetter("span"),
    )
