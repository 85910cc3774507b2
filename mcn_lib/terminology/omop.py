"""OMOP vocabularies, as Athena delivers them or a database exports them."""

import sys
from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from mcn_lib.terminology.concepts import Concept, Retired, Terminology, other_terms
from mcn_lib.terminology.delimited import NUMBER, Layout, among, keep, rows, scan, scan_rows
from mcn_lib.terminology.edges import Edges
from mcn_lib.terminology.notes import Notes
from mcn_lib.terminology.release import Release
from mcn_lib.terminology.settings import TerminologySettings
from mcn_lib.terminology.vocabularies import Vocabularies

ENGLISH = "4180186"
# OMOP files many symptoms under the domain Observation, where only their class tells them apart.
CLINICAL_TYPES = ("Clinical Finding", "Condition", "Disorder", "Event")

_LAYOUT = Layout(
    "\t,;",
    patterns={
        **dict.fromkeys(["concept_id", "concept_id_1", "concept_id_2"], NUMBER),
        # Anything but a spreadsheet's rounded number.
        "concept_code": r"[^+]*|[^\d].*|.*[^Ee]\+.*|.*\D",
        "standard_concept": r"[SC]?|NULL|NA|\\N",
        "invalid_reason": r"[DU]?|NULL|NA|\\N",
    },
)
_REPLACED_BY = ("Concept replaced by", "Concept same_as to")
_CONSIDER = ("Concept poss_eq to", "Concept alt_to to")
_MAPS_TO = "Maps to"
_HISTORY_AND_MAPPING = ("Concept ", "Maps to", "Mapped from", "Value mapped from")


@dataclass
class _Concepts:
    """Every key is an OMOP `concept_id`."""

    kept: dict[str, tuple[str, ...]] = field(default_factory=dict)
    retired: list[str] = field(default_factory=list)
    ids: dict[str, str] = field(default_factory=dict)
    """The id that each kept or retired concept goes by."""
    in_file: list[pa.Array] = field(default_factory=list)


def read_omop(release: Release, settings: TerminologySettings) -> Terminology:
    notes = Notes()
    vocabularies = Vocabularies(settings, str(release.path))
    found = _concepts(release, settings, vocabularies, notes)
    synonyms = _synonyms(release, found, notes)
    edges, links = _relationships(release, found, notes)

    def linked(omop_id: str, *kinds: str) -> tuple[str, ...]:
        targets = {target for kind in kinds for target in links[kind].get(omop_id, ())} - {omop_id}
        return tuple(sorted(found.ids[target] for target in targets if target in found.ids))

    concepts = tuple(
        Concept(
            found.ids[omop_id],
            name,
            other_terms(name, synonyms.get(omop_id, ())),
            edges.parents(found.ids[omop_id]),
            tuple(dict.fromkeys(filter(None, (domain, concept_class)))),
            attributes=edges.attributes(found.ids[omop_id]),
            vocabulary=vocabulary,
            code=code,
            omop_id=omop_id,
            omop_standard_ids=(omop_id,) if standard == "S" else tuple(links[_MAPS_TO].get(omop_id, ())),
        )
        for omop_id, (name, code, domain, concept_class, vocabulary, standard) in found.kept.items()
    )
    retired = tuple(
        Retired(found.ids[id_], linked(id_, *_REPLACED_BY) or linked(id_, _MAPS_TO), linked(id_, *_CONSIDER))
        for id_ in found.retired
    )
    versions = scan_rows(
        release.optional("VOCABULARY.csv"), _LAYOUT, ["vocabulary_id", "vocabulary_version"], notes
    )
    # Athena keeps the version of the whole download in the row named None.
    version = dict(versions).get("None")
    return Terminology(
        vocabularies.title("OMOP"), version, concepts, CLINICAL_TYPES, retired=retired, notes=notes.all()
    )


def _concepts(
    release: Release, settings: TerminologySettings, vocabularies: Vocabularies, notes: Notes
) -> _Concepts:
    found = _Concepts()
    columns = ["concept_id", "concept_name", "concept_code"]
    columns += ["domain_id", "concept_class_id", "vocabulary_id", "standard_concept"]
    id_column = "concept_code" if settings.source_codes else "concept_id"
    for table in scan(release.required("CONCEPT.csv"), _LAYOUT, [*columns, "invalid_reason"], notes):
        found.in_file += table["concept_id"].chunks
        table = vocabularies.select(table, "vocabulary_id", notes, "concepts of other vocabularies")
        invalid = among(table, "invalid_reason", ["D", "U"])
        for omop_id, id_ in rows(table.filter(invalid), "concept_id", id_column):
            found.retired.append(omop_id)
            found.ids[omop_id] = id_
        table = keep(table, pc.invert(invalid), notes, "retired concepts")
        if not settings.vocabularies:
            reason = "non-standard concepts (terminology.vocabularies keeps those of the sources it names)"
            table = keep(table, pc.equal(table["standard_concept"], "S"), notes, reason)
        for omop_id, name, code, *labels in rows(table, *columns):
            if omop_id in found.kept:
                notes.count("problem", "repeated rows of CONCEPT.csv, dropped", 1, [omop_id])
                continue
            found.kept[omop_id] = (name, code, *map(sys.intern, labels))
            found.ids[omop_id] = code if settings.source_codes else omop_id
    vocabularies.check_all_met()
    return found


def _synonyms(release: Release, found: _Concepts, notes: Notes) -> dict[str, list[str]]:
    synonyms, foreign = defaultdict(list), 0
    columns = ["concept_id", "concept_synonym_name", "language_concept_id"]
    for omop_id, term, language in scan_rows(
        release.optional("CONCEPT_SYNONYM.csv"), _LAYOUT, columns, notes
    ):
        if omop_id in found.kept and language == ENGLISH:
            synonyms[omop_id].append(term)
        elif omop_id in found.kept:
            foreign += 1
    notes.count("left out", "synonyms not in English", foreign)
    return synonyms


def _relationships(
    release: Release, found: _Concepts, notes: Notes
) -> tuple[Edges, dict[str, dict[str, list[str]]]]:
    """The edges between kept concepts, and by kind the links that map or replace one."""
    edges = Edges()
    links: dict[str, dict[str, list[str]]] = {kind: {} for kind in (*_REPLACED_BY, *_CONSIDER, _MAPS_TO)}
    loose = set()
    columns = ["concept_id_1", "relationship_id", "concept_id_2"]
    member = release.optional("CONCEPT_RELATIONSHIP.csv")
    if not member:
        notes.count("problem", "missing CONCEPT_RELATIONSHIP.csv, so there is no hierarchy")
    for table in scan(member, _LAYOUT, [*columns, "invalid_reason"], notes) if member else ():
        table = keep(
            table, pc.invert(among(table, "invalid_reason", ["D", "U"])), notes, "retired relationships"
        )
        for source, kind, target in rows(table, *columns):
            if kind == "Subsumes":
                source, kind, target = target, "Is a", source
            if kind in links and source in found.ids:
                links[kind].setdefault(source, []).append(target)
            elif source not in found.kept or kind.startswith(_HISTORY_AND_MAPPING):
                continue
            elif target not in found.kept:
                loose.add((source, target))
            elif kind == "Is a":
                edges.add_parent(found.ids[source], found.ids[target])
            else:
                edges.add_attribute(
                    found.ids[source], kind, found.ids[target], forward=kind.startswith("Has ")
                )
    pairs = list(loose)
    in_file = pa.chunked_array(found.in_file, pa.string())
    exists = pc.is_in(pa.array([target for _, target in pairs], pa.string()), in_file).to_pylist()
    notes.count("left out", "edges to concepts that were left out", sum(exists))
    unknown = (f"{source} -> {target}" for (source, target), ok in zip(pairs, exists, strict=True) if not ok)
    notes.add("problem", "edges to unknown concepts, dropped", unknown)
    return edges, links
