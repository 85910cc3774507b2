"""HPO, and the model-written concepts that drug safety needs beside it."""

from dataclasses import replace
from importlib import resources

from mcn_lib.terminology.concepts import Concept, Terminology
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import loose_key

NAME = "hpo-plus"


def with_own_concepts(hpo: Terminology) -> Terminology:
    """Their synonyms are their entry's formal names, less any that HPO uses. No concept of HPO changes."""
    taken = {loose_key(term) for concept in hpo.concepts for term in concept.terms}
    own = []
    for line in resources.files(__package__).joinpath("hpo_plus.tsv").read_text("utf-8").splitlines()[1:]:
        concept_id, name, parents = line.split("\t")
        names = entries()[name].names[1:] if name in entries() else ()
        synonyms = tuple(other for other in names if loose_key(other) not in taken)
        own.append(Concept(concept_id, name, synonyms, tuple(parents.split("|")), hpo.clinical_types))
    return replace(hpo, name=NAME, concepts=(*hpo.concepts, *own))
