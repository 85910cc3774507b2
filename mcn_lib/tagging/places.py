"""The places of a text that state a problem, each with the phrases that it may be read as."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mcn_lib.tagging.coordination import conjuncts
from mcn_lib.tagging.phrases import Phrase
from mcn_lib.tagging.tagger import TaggedText
from mcn_lib.text.dictionary import TermMatcher
from mcn_lib.text.lookup import Lookup
from mcn_lib.text.spans import Span
from mcn_lib.text.stems import content_stems

_LEAST_FOR_A_TERM = 0.05
# Words that only say that there is a problem. The tagger seldom marks them, but some concept would take them.
_TOO_GENERAL = content_stems(
    "side adverse effect affect reaction symptom problem issue complaint condition disease illness sign syndrome"
) | content_stems("bad negative severe serious terrible horrible major no other")


class Option(NamedTuple):
    span: Span
    phrase: Phrase


class Place(NamedTuple):
    whole: Option
    confidence: float
    conjuncts: Sequence[Sequence[Option]] = ()
    """The readings of each."""
    terms: Sequence[Option] = ()
    """Those inside it."""

    def options(self) -> Iterator[Option]:
        yield self.whole
        for readings in self.conjuncts:
            yield from readings
        yield from self.terms


class PlaceFinder:
    def __init__(self, dictionary: Lookup, stop_terms: Sequence[str]) -> None:
        self._matcher = TermMatcher(dictionary)
        self._stopped = set(map(content_stems, stop_terms))

    def of(self, text: TaggedText) -> list[Place]:
        """In order, and none overlaps another."""
        terms = {
            span: row
            for span, row in self._matcher.find_rows(text.text, text.tokens)
            if text.inside[span.first : span.last].max() >= _LEAST_FOR_A_TERM
        }
        places = (
            self._place(text, span, inner, terms)
            for span, inner in _joined([*text.problems(), *terms], terms)
        )
        return [place for place in places if self._is_allowed(place.whole)]

    def _place(self, text: TaggedText, span: Span, inner: list[Span], terms: dict[Span, int]) -> Place:
        def option(span: Span, words: str) -> Option:
            return Option(span, Phrase(words, terms.get(span)))

        whole, confidence = option(span, span.phrase(text.tokens)), text.confidence(span)
        if span in terms:
            return Place(whole, confidence)
        readings = [
            list(filter(self._is_allowed, (option(*wording) for wording in wordings)))
            for wordings in conjuncts(text.tokens, span)
        ]
        return Place(whole, confidence, readings, [option(term, term.phrase(text.tokens)) for term in inner])

    def _is_allowed(self, option: Option) -> bool:
        stems = content_stems(option.phrase.words)
        is_general = (
            option.phrase.term_of is None and stems <= _TOO_GENERAL and "feel" not in option.phrase.words
        )
        return not is_general and stems not in self._stopped


def _joined(spans: list[Span], terms: dict[Span, int]) -> list[tuple[Span, list[Span]]]:
    """Spans that overlap as one, with the terms among them."""
    joined: list[tuple[Span, list[Span]]] = []
    for span in sorted(set(spans)):
        whole, inner = joined.pop() if joined and span.first < joined[-1][0].last else (span, [])
        if span in terms:
            inner.append(span)
        joined.append((Span(whole.first, max(whole.last, span.last)), inner))
    return joined
