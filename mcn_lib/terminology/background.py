"""HPO as the background: what teaches an encoder medical wording in general, whatever the terminology."""

from functools import cache

from mcn_lib.terminology import Concept, Terminology, load_terminology
from mcn_lib.terminology.linkable import linkable_concepts


@cache
def background_ontology() -> Terminology:
    return load_terminology("hpo-plus")


def background_findings() -> list[Concept]:
    return linkable_concepts(background_ontology(), None)


def with_neighbours(concepts: list[Concept], most: int) -> list[Concept]:
    """The concepts, then their parents and children, which are the hardest to tell from them."""
    ontology = background_ontology()
    ids = {concept.concept_id for concept in concepts}
    parents = {parent for concept in concepts for parent in concept.parents}
    near = [
        concept
        for concept in ontology.concepts
        if concept.concept_id not in ids
        and (concept.concept_id in parents or not ids.isdisjoint(concept.parents))
    ]
    return concepts + sorted(near, key=lambda concept: len(concept.name))[:most]
