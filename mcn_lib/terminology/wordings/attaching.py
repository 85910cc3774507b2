"""Which concept of a terminology each entry of the lay vocabulary is. Only names decide, never a similarity."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mcn_lib.terminology.concepts import Concept, Terminology
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.terminology.wordings import Entry, entries, lineage

_TRAILING_TAG = re.compile(r"\s*\((?:disorder|finding|event|situation)\)$")
_WORD = re.compile(r"[a-z0-9]+")
_FILLERS = frozenset(("finding", "in", "nos", "of", "symptom", "symptoms", "the"))


def name_key(term: str) -> str:
    return " ".join(_WORD.findall(_TRAILING_TAG.sub("", term.lower()).replace("'", "")))


def loose_key(term: str) -> str:
    """The same in either spelling, either number and any order of words."""
    american = name_key(term).replace("ae", "e").replace("oe", "e").replace("our", "or")
    words = (word for word in american.split() if word not in _FILLERS)
    return " ".join(sorted(word.removesuffix("s") if len(word) > 3 else word for word in words))


@dataclass(frozen=True)
class Attachment:
    """With no arguments, it is that of a vocabulary that is switched off."""

    concept_ids: Mapping[str, str] = field(default_factory=dict)
    """By entry, the concept that is that very problem."""
    offered: Sequence[str] = ()
    """The entries in use."""

    @cached_property
    def entries_of(self) -> dict[str, list[Entry]]:
        """An entry with no concept of its own goes one step up, as a coder would.

        Two steps would make Stevens-Johnson syndrome a skin rash.
        """
        by_concept = defaultdict(list)
        for name in self.offered:
            entry = entries()[name]
            if owner := self.concept_ids.get(name) or self.concept_ids.get(entry.broader):
                by_concept[owner].append(entry)
        return dict(by_concept)

    @cached_property
    def sides(self) -> dict[str, Entry]:
        """For a concept that has a direction, the entry that states it: its own, or else a broader one."""
        return {
            concept_id: side
            for name, concept_id in reversed(list(self.concept_ids.items()))
            if (side := next((entry for entry in lineage(name) if entry.opposites), None))
            and concept_id not in map(self.concept_ids.get, side.opposites)
        }

    def wordings(self, concept_id: str) -> list[str]:
        """Formal names too, since a terminology has few of them."""
        return texts(self.entries_of.get(concept_id, ()))

    def around(self, concepts: Iterable[Concept]) -> "Attachment":
        """With only the entries of these concepts, and their opposites."""
        own = (entry for concept in concepts for entry in self.entries_of.get(concept.concept_id, ()))
        names = list(dict.fromkeys(name for entry in own for name in (entry.names[0], *entry.opposites)))
        return Attachment({name: self.concept_ids[name] for name in names if name in self.concept_ids}, names)

    def opposite_rows(self, concepts: Sequence[Concept]) -> dict[int, list[int]]:
        rows = {concept.concept_id: row for row, concept in enumerate(concepts)}
        found = {
            rows[id_]: [
                rows[other] for name in side.opposites if (other := self.concept_ids.get(name)) in rows
            ]
            for id_, side in self.sides.items()
            if id_ in rows
        }
        return {row: others for row, others in found.items() if others}


def texts(some: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(text.lower() for entry in some for text in (*entry.names, *entry.wordings)))


def attach(terminology: Terminology, offered: Sequence[str] | None = None) -> Attachment:
    """A concept's name has a better claim than its synonyms, and the same words than a loose match."""
    offered = list(entries()) if offered is None else offered
    concepts, attached = linkable_concepts(terminology, None), dict[str, str]()
    for key in (name_key, loose_key):
        wanted = {name: list(map(key, entries()[name].names)) for name in offered if name not in attached}
        for owners in _owners(concepts, key, {own for keys in wanted.values() for own in keys}):
            for name, keys in wanted.items():
                # A name that several concepts share says nothing of which is meant.
                sole = (id_ for own in keys if len(ids := owners.get(own, ())) == 1 for id_ in ids)
                if name not in attached and (found := next(sole, None)):
                    attached[name] = found
    return Attachment({name: attached[name] for name in offered if name in attached}, offered)


def _owners(
    concepts: Sequence[Concept], key: Callable[[str], str], wanted: set[str]
) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    by_name, by_synonym = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for concept in concepts:
        for term in concept.terms:
            if (own := key(term)) in wanted:
                (by_name if term == concept.name else by_synonym)[own].add(concept.concept_id)
    return by_name, by_synonym
