"""The places of a text that state a problem, each with the phrases that it may be read as."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mcn_lib.tagging.coordination import conjuncts
from mcn_lib.tagging.phrases import Phrase
from mcn_lib.tagging.tagged import TaggedText
from mcn_lib.text.dictionary import TermMatcher
from mcn_lib.text.lookup import Lookup
from mcn_lib.text.matching import PhraseFinder
from mcn_lib.text.spans import Span, covered, span_of
from mcn_lib.text.stems import content_stems

# An exact term stands unless the tagger is all but sure that it names no problem there.
_LEAST_FOR_A_TERM = 0.05
_LEAST_FOR_A_WORDING, _REACH = 0.2, 6
# Words that only say that there is a problem. The tagger seldom marks them, but some concept would take them.
_TOO_GENERAL = content_stems(
    "side adverse effect affect reaction symptom problem issue complaint condition disease illness sign syndrome"
) | content_stems("bad negative severe serious terrible horrible major no other")
# The tagger is unsure of these, and a false death is the worst of errors.
_FEELINGS = PhraseFinder(
    [
        *(
            f"{feeling} to death"
            for feeling in ("bored", "frightened", "scared", "scares me", "sick", "worried")
        ),
        "like death",
    ]
)
# Pain dies down, but a person may die away from home.
_FADINGS, _LEAST_FOR_A_DEATH = PhraseFinder(f"died {way}" for way in ("away", "down", "off", "out")), 0.5


class Option(NamedTuple):
    span: Span
    phrase: Phrase


class Place(NamedTuple):
    whole: Option
    confidence: float
    conjuncts: Sequence[Sequence[Option]] = ()
    """The readings of each."""
    parts: Sequence[Option] = ()
    """The longest terms and lay wordings inside it."""

    def options(self) -> Iterator[Option]:
        yield self.whole
        for readings in self.conjuncts:
            yield from readings
        yield from self.parts


class PlaceFinder:
    def __init__(self, dictionary: Lookup, stop_terms: Sequence[str]) -> None:
        self._matcher = TermMatcher(dictionary)
        self._stopped = set(map(content_stems, stop_terms))

    def of(self, text: TaggedText) -> list[Place]:
        """In order, and none overlaps another."""
        possible = {n for n, chance in enumerate(text.inside) if chance >= _LEAST_FOR_A_TERM}
        if not possible:
            return []
        terms = {
            span: row
            for span, row in self._matcher.find_rows(text.text, text.tokens, range(max(possible) + 1))
            if not possible.isdisjoint(range(*span))
        }
        problems = list(text.problems())
        spans = _joined([*problems, *terms, *self._cut_short(text, problems)], terms)
        figurative = {n for idiom in _idioms_of_death(text) for n in range(*idiom)}
        places = (
            self._place(text, span, inner, terms)
            for span, inner in spans
            if not figurative.issuperset(range(*span))
        )
        return [place for place in places if self._is_allowed(place.whole)]

    def _cut_short(self, text: TaggedText, problems: list[Span]) -> Iterator[Span]:
        """The likely lay wordings of which the tagger marked only a part."""
        for problem in problems:
            for first, last in _starting(text, problem.first - _REACH, problem.first + 1):
                wording = Span(first, last)
                if (
                    problem.last <= last <= problem.last + _REACH
                    and text.confidence(wording) >= _LEAST_FOR_A_WORDING
                ):
                    yield wording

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
        parts = (option(part, part.phrase(text.tokens)) for part in self._parts(text, span, inner))
        return Place(whole, confidence, readings, [part for part in parts if self._is_allowed(part)])

    def _parts(self, text: TaggedText, span: Span, terms: list[Span]) -> list[Span]:
        parts, taken = [], set[int]()
        wordings = [Span(first, last) for first, last in _starting(text, *span) if last <= span.last]
        for part in sorted([*terms, *wordings], key=lambda part: part.first - part.last):
            if part != span and taken.isdisjoint(range(*part)):
                parts.append(part)
                taken.update(range(*part))
        return sorted(parts)

    def _is_allowed(self, option: Option) -> bool:
        stems = content_stems(option.phrase.words)
        # "Feel terrible" has no other stems, and is a complaint.
        is_general = stems <= _TOO_GENERAL and not re.search("fe(el|lt)", option.phrase.words)
        return (option.phrase.term_of is not None or not is_general) and stems not in self._stopped


def _idioms_of_death(text: TaggedText) -> Iterator[Span]:
    yield from (span for span, _ in _FEELINGS.find(text.tokens))
    if fadings := [span for span, _ in _FADINGS.find(text.tokens)]:
        deaths = (f for f in text.facts("text") if f.kind == "death" and f.confidence >= _LEAST_FOR_A_DEATH)
        stating = covered(span_of(text.tokens, fact.start, fact.end) for fact in deaths)
        yield from (span for span in fadings if span.first not in stating)


def _starting(text: TaggedText, first: int, last: int) -> list[list[int]]:
    """The lay wordings that start between these positions."""
    return text.wordings[bisect_left(text.wordings, [first]) : bisect_left(text.wordings, [last])]


def _joined(spans: list[Span], terms: dict[Span, int]) -> list[tuple[Span, list[Span]]]:
    """Spans that overlap as one, with the terms among them."""
    joined: list[tuple[Span, list[Span]]] = []
    for span in sorted(set(spans)):
        whole, inner = joined.pop() if joined and span.first < joined[-1][0].last else (span, [])
        if span in terms:
            inner.append(span)
        joined.append((Span(whole.first, max(whole.last, span.last)), inner))
    return joined
