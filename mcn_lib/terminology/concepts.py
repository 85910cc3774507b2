"""Concepts, and the terminology that holds them."""

import dataclasses
import hashlib
import json
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa
from upath import UPath

from mcn_lib.collector import collector_paused
from mcn_lib.files import storage
from mcn_lib.terminology.cells import cells
from mcn_lib.terminology.hierarchy import reachable
from mcn_lib.terminology.notes import Note

_STRINGS = pa.list_(pa.string())
SCHEMA = pa.schema(
    {
        "concept_id": pa.string(),
        "name": pa.string(),
        "synonyms": _STRINGS,
        "parents": _STRINGS,
        "semantic_types": _STRINGS,
        "definition": pa.string(),
        "xrefs": _STRINGS,
        "attributes": pa.map_(pa.string(), pa.string()),
        "vocabulary": pa.string(),
        "code": pa.string(),
        "omop_id": pa.string(),
        "omop_standard_ids": _STRINGS,
        "primary_soc": pa.string(),
        "near_synonyms": _STRINGS,
    }
)
_values = attrgetter(*SCHEMA.names)


@dataclass(frozen=True, slots=True)
class Concept:
    concept_id: str
    name: str
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    """Ids of concepts or of groups."""
    semantic_types: tuple[str, ...] = ()
    definition: str | None = None
    xrefs: tuple[str, ...] = ()
    """The same thing elsewhere, as `PREFIX:code`. A CUI always has the prefix `UMLS`."""
    attributes: tuple[tuple[str, str], ...] = ()
    """Edges other than is-a, each as its kind and the id it leads to."""
    vocabulary: str | None = None
    code: str | None = None
    """The concept's code in `vocabulary`, which OMOP calls `concept_code`."""
    omop_id: str | None = None
    omop_standard_ids: tuple[str, ...] = ()
    """The standard OMOP concepts that this one maps to: itself, if it is standard."""
    primary_soc: str | None = None
    """The id of the group that is a MedDRA term's primary system organ class."""
    near_synonyms: tuple[str, ...] = ()
    """Related, broader or narrower wordings. They are no terms, and count only where the encoder agrees."""

    @property
    def terms(self) -> tuple[str, ...]:
        return (self.name, *self.synonyms)

    @property
    def related(self) -> tuple[str, ...]:
        """The ids that its is-a and attribute edges lead to."""
        return (*self.parents, *[target for _, target in self.attributes])


@dataclass(frozen=True, slots=True)
class Retired:
    """An id that is no concept's own: a withdrawn one, or an alias."""

    concept_id: str
    replaced_by: tuple[str, ...] = ()
    """Safe to follow."""
    consider: tuple[str, ...] = ()
    """A person has to choose among these."""


class Smq(NamedTuple):
    """A standardised MedDRA query, with the preferred terms of its sub-queries. It is no part of the hierarchy."""

    smq_id: str
    name: str
    narrow: tuple[str, ...]
    broad: tuple[str, ...]
    """What a broad search adds."""


@dataclass(frozen=True)
class Terminology:
    """At least one concept, with distinct ids, in order of id."""

    name: str
    release: str | None
    concepts: tuple[Concept, ...]
    clinical_types: tuple[str, ...] = ()
    """The semantic types that the linker keeps unless told otherwise. Empty means all."""
    groups: tuple[Concept, ...] = ()
    """Ancestors that counts roll up to but phrases never map to: MedDRA's upper levels, or what
    narrowing left out above the concepts that it kept."""
    retired: tuple[Retired, ...] = ()
    notes: tuple[Note, ...] = ()
    smqs: tuple[Smq, ...] = ()

    @cached_property
    def by_id(self) -> dict[str, Concept]:
        """The concepts, without the groups."""
        return {concept.concept_id: concept for concept in self.concepts}

    @cached_property
    def nodes(self) -> dict[str, Concept]:
        """The concepts and the groups."""
        return {node.concept_id: node for node in (*self.concepts, *self.groups)}

    def edges(self, *, groups: bool = False) -> Iterator[tuple[str, str]]:
        """Distinct pairs of concepts of this terminology, and of its groups too if asked, that are
        related by is-a (child first) or by an attribute."""
        known = self.nodes if groups else self.by_id
        for source, node in known.items():
            targets = dict.fromkeys(node.related)
            yield from ((source, target) for target in targets if target in known and target != source)

    def ancestors(self, concept_id: str) -> set[str]:
        """The ids of every concept and group above this one."""
        nodes = self.nodes
        above = reachable([concept_id], lambda id_: (p for p in nodes[id_].parents if p in nodes))
        return above - {concept_id}

    def descendants(self, ids: Iterable[str], barred: Container[str] = ()) -> set[str]:
        """These ids, and those of everything below them. The way down ends before one that is barred."""
        return reachable(ids, lambda id_: (c for c in self._children.get(id_, ()) if c not in barred))

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for node in self.nodes.values():
            for parent in node.parents:
                children[parent].append(node.concept_id)
        return children

    @cached_property
    def retired_by_id(self) -> dict[str, Retired]:
        return {entry.concept_id: entry for entry in self.retired}

    def current(self, concept_id: str) -> tuple[str, ...]:
        """The concepts that an id stands for today: itself, its replacements, or none."""
        if concept_id in self.by_id:
            return (concept_id,)
        retired = self.retired_by_id
        chain = reachable([concept_id], lambda id_: retired[id_].replaced_by if id_ in retired else ())
        return tuple(sorted(id_ for id_ in chain if id_ in self.by_id))

    @cached_property
    def fingerprint(self) -> str:
        """Covers everything but the notes, which change no result."""
        hasher = hashlib.sha256(json.dumps([self.name, self.release, self.clinical_types]).encode())
        hasher.update(json.dumps(self._retired_rows()).encode())
        for nodes in (self.concepts, self.groups):
            hasher.update(b"\n")
            for node in nodes:
                hasher.update(json.dumps(_values(node)).encode())
        for smq in self.smqs:
            hasher.update(json.dumps(smq).encode())
        return hasher.hexdigest()[:16]

    def _retired_rows(self) -> list[tuple[object, ...]]:
        return [(entry.concept_id, entry.replaced_by, entry.consider) for entry in self.retired]

    def save(self, path: UPath) -> None:
        """Write one Parquet file, with a row for each concept, group and retired id."""
        header = {
            "name": self.name,
            "release": self.release,
            "clinical_types": self.clinical_types,
            "notes": [dataclasses.astuple(note) for note in self.notes],
            # The file's bytes are part of a model's id.
            **({"smqs": self.smqs} if self.smqs else {}),
        }
        schema = pa.schema(
            [("kind", pa.string()), *SCHEMA, ("replaced_by", _STRINGS), ("consider", _STRINGS)],
            metadata={"mcn": json.dumps(header)},
        )
        rows = (*self.concepts, *self.groups, *self.retired)
        kinds = ["concept"] * len(self.concepts) + ["group"] * len(self.groups)
        columns = [pa.array(kinds + ["retired"] * len(self.retired))]
        columns += [pa.array([getattr(row, f.name, None) for row in rows], f.type) for f in list(schema)[1:]]
        storage.write_table(path, pa.table(columns, schema=schema), compression="zstd")

    @classmethod
    @collector_paused()
    def load(cls, path: UPath) -> "Terminology":
        import pyarrow.compute as pc

        table = storage.read_table(path)
        header = json.loads(table.schema.metadata[b"mcn"])

        def rows(kind: str, names: Iterable[str]) -> Iterator[tuple]:
            for batch in table.filter(pc.equal(table["kind"], kind)).to_batches():
                yield from zip(*(cells(batch[name]) for name in names), strict=True)

        return cls(
            header["name"],
            header["release"],
            tuple(Concept(*row) for row in rows("concept", SCHEMA.names)),
            tuple(header["clinical_types"]),
            tuple(Concept(*row) for row in rows("group", SCHEMA.names)),
            tuple(Retired(*row) for row in rows("retired", ["concept_id", "replaced_by", "consider"])),
            tuple(
                Note(kind, what, count, tuple(examples)) for kind, what, count, examples in header["notes"]
            ),
            tuple(Smq(id_, name, *map(tuple, scopes)) for id_, name, *scopes in header.get("smqs", ())),
        )


def other_terms(name: str, terms: Iterable[str]) -> tuple[str, ...]:
    """The terms in order, without blanks, repeats or the name, whatever their letter case."""
    seen = {name.casefold(): name, "": ""}
    for term in map(str.strip, terms):
        seen.setdefault(term.casefold(), term)
    return tuple(term for term in seen.values() if term and term != name)
