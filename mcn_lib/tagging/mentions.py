"""Mentions in whole texts: the tagger's spans and the terminology's own terms, linked to concepts."""

import math
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter, mul
from typing import Literal, NamedTuple

from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.tagging.phrases import Fit, Meaning, Phrase, PhraseMeanings
from mcn_lib.tagging.places import Option, Place, PlaceFinder
from mcn_lib.tagging.results import Mention
from mcn_lib.tagging.tagger import TaggedText, shipped_tagger
from mcn_lib.text.spans import Span

Field = Literal["title", "text"]

W = dict(bias=-3.0, tag=0.7, fit=(3, 1, 1, -1), longer=0.1, knownwhole=1)


class Found(NamedTuple):
    mentions: list[Mention]
    abstentions: list[str]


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
        """The new phrases of all the texts are encoded together."""
        tagged = list(map(self._tagger.tag, texts))
        places = list(map(self._places.of, tagged))
        meanings = self._meanings.of(option.phrase for place in chain(*places) for option in place.options())
        return [self._found(text, own, meanings, field) for text, own in zip(tagged, places, strict=True)]

    def _found(
        self, text: TaggedText, places: list[Place], meanings: dict[Phrase, Meaning], field: Field
    ) -> Found:
        mentions, abstentions = [], set()
        for place in places:
            if not (links := self._links(place, meanings)):
                abstentions.add(place.whole.phrase.words)
                continue
            status = text.status(place.whole.span)
            for span, (candidates, _), _ in links:
                start, end, best = (
                    text.tokens[span.first].start,
                    text.tokens[span.last - 1].end,
                    candidates[0],
                )
                where, concept = (
                    (field, start, end, text.text[start:end]),
                    (best.concept_id, best.name, best.score),
                )
                mentions.append(Mention(*where, *concept, candidates, *status, self._model_id))
        return Found(mentions, sorted(abstentions))

    def _links(self, place: Place, meanings: dict[Phrase, Meaning]) -> list[_Link]:
        """Of its conjuncts if they name several concepts, else of the whole, else of the terms in it."""

        def linked(options: Sequence[Option]) -> list[_Link]:
            links = (
                _Link(o.span, meanings[o.phrase], log_odds(place, o, meanings[o.phrase])) for o in options
            )
            return [link for link in links if link.log_odds >= self._least_odds]

        def merit(link: _Link) -> float:
            assert link.meaning.fit
            return phrase_odds(link.meaning.fit) + W["longer"] * min(link.span.last - link.span.first, 3)

        whole, terms = linked([place.whole]), linked(place.terms)
        halves = _one_for_each_concept(
            [max(links, key=merit) for links in map(linked, place.conjuncts) if links]
        )
        is_known = whole and whole[0].meaning.fit and whole[0].meaning.fit.known
        if len(halves) > 1 and not (is_known and W["knownwhole"]):
            return halves
        # A list with no commas may be taken for one problem.
        if len(terms) > 1 and not is_known:
            return terms
        return whole or halves or terms


def log_odds(place: Place, option: Option, meaning: Meaning) -> float:
    """That the option is a mention of its best concept. benchmarks/fit_mentions.py fits the weights."""
    if option.phrase.term_of is not None:
        return math.inf
    if meaning.fit is None:
        return -math.inf
    return W["bias"] + W["tag"] * tagger_odds(place) + phrase_odds(meaning.fit)


def tagger_odds(place: Place) -> float:
    return math.log((place.confidence + 0.01) / (1.01 - place.confidence))


def phrase_odds(fit: Fit) -> float:
    return sum(map(mul, fit, W["fit"]))


def _one_for_each_concept(links: list[_Link]) -> list[_Link]:
    """The shortest, in order of position."""
    longest_first = sorted(links, key=lambda link: link.span.first - link.span.last)
    return sorted(
        {link.meaning.candidates[0].concept_id: link for link in longest_first}.values(),
        key=attrgetter("span"),
    )
