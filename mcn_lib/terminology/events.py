"""What can happen to a patient, but is filed outside a terminology's findings, as deaths and pregnancies often are."""

from dataclasses import replace

from mcn_lib.terminology.concepts import Terminology
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import attach, name_key

PATIENT_EVENT = "Patient event"

# Pregnancy history, and Mortality/Aging.
_HPO_BRANCHES = ("HP:0002686", "HP:0040006")


def with_patient_events(terminology: Terminology) -> Terminology:
    """They get a clinical type. In any format, they are those named as a problem of the lay vocabulary is."""
    if not terminology.clinical_types:
        return terminology
    found = {concept.concept_id for concept in linkable_concepts(terminology, None)}
    entry_of = {name_key(name): first for first, entry in entries().items() for name in entry.names}
    named = {
        concept.concept_id: entry
        for concept in terminology.concepts
        if concept.concept_id not in found and (entry := entry_of.get(name_key(concept.name)))
    }
    # A finding of that name comes first: SNOMED CT has many an abnormal structure that is called as its disorder is.
    taken = attach(terminology).concept_ids if named else {}
    events = {id_ for id_, entry in named.items() if entry not in taken}
    if branches := [id_ for id_ in _HPO_BRANCHES if id_ in terminology.nodes]:
        events |= terminology.descendants(branches) - found
    if not events:
        return terminology
    concepts = (
        replace(c, semantic_types=(*c.semantic_types, PATIENT_EVENT)) if c.concept_id in events else c
        for c in terminology.concepts
    )
    types = dict.fromkeys((*terminology.clinical_types, PATIENT_EVENT))
    return replace(terminology, concepts=tuple(concepts), clinical_types=tuple(types))
