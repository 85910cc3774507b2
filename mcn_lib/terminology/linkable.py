"""Which concepts may be found in posts."""

from mcn_lib.errors import InputError
from mcn_lib.terminology import Concept, Terminology


def linkable_concepts(terminology: Terminology, semantic_types: list[str] | None) -> list[Concept]:
    present = {kind.casefold(): kind for concept in terminology.concepts for kind in concept.semantic_types}
    if semantic_types is None:
        wanted = {kind.casefold() for kind in terminology.clinical_types}
    else:
        wanted = {kind.casefold() for kind in semantic_types}
        if unknown := [kind for kind in semantic_types if kind.casefold() not in present]:
            raise InputError(
                f"linker.semantic_types: no concept of {terminology.name} has the type {', '.join(unknown)}. "
                f"Its types are: {', '.join(sorted(present.values())) or 'none'}."
            )
    return [
        concept
        for concept in terminology.concepts
        if not wanted or not wanted.isdisjoint(kind.casefold() for kind in concept.semantic_types)
    ]
