"""Phrases that read as a broad concept, but that patients use for one of its kinds.

"Can't sleep" is closest to the terms of a concept for any trouble with sleep. Its posts, far above chance, name
insomnia instead. Co-occurrence alone finds topics rather than meanings, so it may only move a phrase down the
hierarchy, and only among the concepts that are close to it already.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.terminology import Terminology
from mcn_lib.text.rewording import lay_statements
from mcn_lib.text.stems import content_stems

_CLOSE_TO_BROAD, _CLOSE_TO_NARROW = 0.8, 0.6
_RIVALS = 8
_TIMES_AS_OFTEN = 3


class Narrowing(NamedTuple):
    phrase: str
    broad_row: int
    narrow_row: int


def find_narrowings(terminology: Terminology, index: ConceptIndex, evidence: Evidence) -> Iterator[Narrowing]:
    places = [
        place
        for place, phrase in enumerate(evidence.phrases)
        if phrase in evidence.companions and _is_definite(phrase)
    ]
    hits, concepts = index.search(evidence.phrase_vectors[places]), terminology.concepts
    for place, (broad, *rivals), (closest, *cosines) in zip(
        places, hits.rows[:, :_RIVALS], hits.cosines, strict=True
    ):
        phrase, broad_id = evidence.phrases[place], concepts[broad].concept_id
        shared, stems = evidence.companions[phrase], content_stems(phrase)
        if closest < _CLOSE_TO_BROAD:
            continue
        posts, narrow = max(
            (
                (shared.get(concepts[row].concept_id, 0), row)
                for row, cosine in zip(rivals, cosines, strict=False)
                if cosine >= _CLOSE_TO_NARROW and broad_id in terminology.ancestors(concepts[row].concept_id)
            ),
            default=(0, broad),
        )
        # A term that has the phrase's words and more, as "small cell lung cancer" has, says what the phrase does not.
        says_more = any(len(stems & content_stems(term)) >= 2 for term in concepts[narrow].terms)
        if posts >= _TIMES_AS_OFTEN * (shared.get(broad_id, 0) + 1) and not says_more:
            yield Narrowing(phrase, int(broad), int(narrow))


def _is_definite(phrase: str) -> bool:
    """A vague phrase, such as "heart problems", does mean the broad concept, and "no X" may deny one."""
    return not phrase.startswith("no ") and any(
        statement.is_of_amount for statement in lay_statements(phrase)
    )
