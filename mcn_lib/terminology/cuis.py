"""From UMLS concept identifiers to a terminology's own ids."""

import re
from collections import defaultdict

from mcn_lib.errors import InputError
from mcn_lib.files.storage import Location, locate
from mcn_lib.terminology.concepts import Terminology
from mcn_lib.terminology.delimited import among, rows, scan
from mcn_lib.terminology.notes import listing
from mcn_lib.terminology.release import find_release, is_packed
from mcn_lib.terminology.settings import TerminologySettings
from mcn_lib.terminology.umls import CUI, MRCONSO

# What UMLS calls the vocabularies that RF2, MedDRA and OMOP releases call something else.
_SOURCES = {
    "SNOMED": ("SNOMEDCT_US", "SNOMEDCT_VET", "SNOMEDCT"),
    "MEDDRA": ("MDR",),
    "MESH": ("MSH",),
    "LOINC": ("LNC",),
    "NCIT": ("NCI",),
    "CPT4": ("CPT",),
}


def cui_pairs(terminology: Terminology, mrconso: Location | None = None) -> set[tuple[str, str]]:
    """Each (CUI, concept id) known from the concepts' own ids, their cross-references, or MRCONSO."""
    pairs = {
        (xref.removeprefix("UMLS:"), concept.concept_id)
        for concept in terminology.concepts
        for xref in concept.xrefs
        if xref.startswith("UMLS:")
    }
    for id_ in (*terminology.by_id, *terminology.retired_by_id):
        if match := re.fullmatch(f"(?:UMLS:)?({CUI})", id_):
            pairs.update((match[1], current) for current in terminology.current(id_))
    return pairs if mrconso is None else pairs | _through_mrconso(terminology, mrconso)


def _through_mrconso(terminology: Terminology, location: Location) -> set[tuple[str, str]]:
    """Codes repeat across sources, so a code counts only in the concept's own vocabulary."""
    owners: dict[str, list[tuple[str | None, str]]] = defaultdict(list)
    for concept in terminology.concepts:
        owners[concept.code or concept.concept_id].append((concept.vocabulary, concept.concept_id))
    for id_ in terminology.retired_by_id:
        for concept in (terminology.by_id[current] for current in terminology.current(id_)):
            # Where ids are not codes, as in OMOP, a retired id is not one either.
            if concept.code in (None, concept.concept_id):
                owners[id_].append((concept.vocabulary, concept.concept_id))

    path = locate(location)
    release = find_release(path, TerminologySettings(), "linker.mrconso")
    pairs, unlabelled = set(), defaultdict(set)
    member = release.required("MRCONSO.RRF") if is_packed(path) else release.members[0]
    for table in scan(member, MRCONSO, ["CUI", "SAB", "CODE", "LAT", "SUPPRESS"]):
        table = table.filter(among(table, "LAT", ["ENG"]))
        for cui, source, code in rows(
            table.filter(among(table, "SUPPRESS", ["N", ""])), "CUI", "SAB", "CODE"
        ):
            for vocabulary, id_ in owners.get(code, ()):
                if vocabulary is None:
                    unlabelled[source].add((cui, id_))
                elif source in _SOURCES.get(vocabulary.upper(), (vocabulary.upper(),)):
                    pairs.add((cui, id_))
    if len(unlabelled) > 1:
        ranked = sorted(unlabelled, key=lambda source: (-len(unlabelled[source]), source))
        raise InputError(
            f"The ids of {terminology.name} are codes of several sources in {path}; "
            f"most match {listing(ranked)}. Name the right one in terminology.vocabularies."
        )
    return pairs.union(*unlabelled.values())
