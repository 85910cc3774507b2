"""All that is looked up by a term's words. It is compiled with the model, so that loading one parses no term."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mcn_lib.files.arrays import mapped_arrays, save_arrays
from mcn_lib.terminology import Concept, Terminology
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.text.abbreviations import guessed
from mcn_lib.text.dictionary import compile_terms, default_stop_terms, term_spellings
from mcn_lib.text.lookup import Lookup
from mcn_lib.text.rewording import Statement, lay_statements, statement_of
from mcn_lib.text.spelling import words_of_terms
from mcn_lib.text.stems import content_stems
from mcn_lib.text.tokens import phrase_key

_LOOKUPS = ("exact", "dictionary", "wordings")
_LISTS = ("words", "abbreviations")
_LISTS_FILE, _MENTIONABLE_FILE = "lexicon.json", "lexicon.safetensors"


@dataclass(frozen=True)
class Lexicon:
    exact: Lookup
    """The one concept of a phrase's key."""
    dictionary: Lookup
    wordings: Lookup
    """Concepts by the stems of a term or a near synonym, or by the statement that a term makes."""
    words: list[str]
    abbreviations: dict[str, str]
    mentionable: np.ndarray
    """For each concept, whether the linker's semantic types allow it."""

    @classmethod
    def of(
        cls,
        terminology: Terminology,
        semantic_types: list[str] | None,
        stop_terms: Sequence[str],
        lay: Mapping[int, Sequence[str]],
    ) -> "Lexicon":
        concepts, stopped = terminology.concepts, [*default_stop_terms(), *stop_terms]
        ids = {concept.concept_id for concept in linkable_concepts(terminology, semantic_types)}
        linkable = {row: concept for row, concept in enumerate(concepts) if concept.concept_id in ids}
        return cls(
            Lookup(_unambiguous_terms(concepts)),
            compile_terms(linkable, stopped),
            Lookup(
                entry
                for row, concept in linkable.items()
                for entry in _wordings(row, concept, lay.get(row, ()))
            ),
            sorted(words_of_terms(term for concept in concepts for term in concept.terms)),
            guessed(concepts),
            np.array([concept.concept_id in ids for concept in concepts]),
        )

    def with_same_words(self, phrase: str) -> set[int]:
        """The concepts with a term of the phrase's stems, in any order, or that says the same in other grammar.

        Failing those, the concepts with a lay wording of its stems.
        """
        stems = content_stems(phrase)
        rows = set(self.wordings[_stems_key(stems)]) if stems else set()
        for statement in lay_statements(phrase):
            # "No sweating" denies one finding, and does not report another.
            if not self.wordings[_stems_key(content_stems(statement.subject))]:
                rows.update(self.wordings[_statement_key(statement)])
        return rows or set(self.wordings[_lay_key(stems)] if stems else ())

    def nearly_named(self, phrase: str) -> list[int]:
        """The concepts with a near synonym of the phrase's stems, unless some concept has a term of them."""
        stems = content_stems(phrase)
        rows = self.wordings[_near_key(stems)] if stems else []
        return [] if rows and self.wordings[_stems_key(stems)] else rows

    def save(self, folder: Path) -> None:
        for name in _LOOKUPS:
            getattr(self, name).save(folder / f"{name}.marisa")
        (folder / _LISTS_FILE).write_text(json.dumps({name: getattr(self, name) for name in _LISTS}))
        save_arrays({"mentionable": self.mentionable}, folder / _MENTIONABLE_FILE)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        lists = json.loads((folder / _LISTS_FILE).read_text())
        parts: dict[str, Any] = {name: lists[name] for name in _LISTS}
        parts |= {name: Lookup.load(folder / f"{name}.marisa") for name in _LOOKUPS}
        return cls(**parts, mentionable=mapped_arrays(folder / _MENTIONABLE_FILE)["mentionable"])


def _unambiguous_terms(concepts: Sequence[Concept]) -> Iterator[tuple[str, int]]:
    """A name has a better claim to a key than a synonym, and either than a derived spelling."""
    claims: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for row, concept in enumerate(concepts):
        for term in concept.terms:
            for spelling in term_spellings(term):
                claims[phrase_key(spelling)].add((2 * (spelling != term) + (term != concept.name), row))
    for key, own in claims.items():
        best = [row for rank, row in own if rank == min(own)[0]]
        if key and len(best) == 1:
            yield key, best[0]


def _wordings(row: int, concept: Concept, lay: Sequence[str]) -> Iterator[tuple[str, int]]:
    yield from ((_lay_key(content_stems(wording)), row) for wording in lay)
    yield from ((_near_key(content_stems(wording)), row) for wording in concept.near_synonyms)
    for term in concept.terms:
        yield _stems_key(content_stems(term)), row
        if statement := statement_of(phrase_key(term)):
            yield _statement_key(statement), row


def _stems_key(stems: frozenset[str]) -> str:
    return " ".join(sorted(stems))


def _statement_key(statement: Statement) -> str:
    return f"#{statement.rule} {statement.subject}"


def _near_key(stems: frozenset[str]) -> str:
    return f"#near {_stems_key(stems)}"


def _lay_key(stems: frozenset[str]) -> str:
    return f"#lay {_stems_key(stems)}"
