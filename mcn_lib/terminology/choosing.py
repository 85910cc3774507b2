"""The concept that a person means by an id, a name, or `id |name|`."""

from collections import defaultdict
from functools import cached_property

from mcn_lib.files.cells import BadCell, concept_id_of, term_of
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.notes import listing


def labelled(concept_id: str, name: str) -> str:
    """As SNOMED CT's browsers write a concept. No spreadsheet takes it for a number."""
    return f"{concept_id} |{name}|"


class ConceptChooser:
    def __init__(self, terminology: Terminology, groups: bool = False) -> None:
        self._terminology = terminology
        self._allowed = terminology.nodes if groups else terminology.by_id

    def all_of(self, cell: str) -> tuple[str, ...]:
        """Several where a retired id was split. Raises BadCell."""
        written = concept_id_of(cell.partition("|")[0])
        for id_ in (written, written.upper()):
            if ids := (id_,) if id_ in self._allowed else self._terminology.current(id_):
                return ids
        by_name, by_synonym = self._by_term
        term = term_of(cell).casefold()
        named = sorted(by_name.get(term) or by_synonym.get(term, set()))
        if len(named) > 1:
            raise BadCell(
                f"has {written}, which several concepts are called. Give one id of {listing(named)}."
            )
        if not named:
            example = self._terminology.concepts[0].concept_id
            raise BadCell(
                f"has {written}, which is no id or name of a concept in {self._terminology.name}. "
                f"Its ids look like {example}."
            )
        return (named[0],)

    def one_of(self, cell: str) -> str:
        if len(ids := self.all_of(cell)) > 1:
            raise BadCell(f"has {term_of(cell)}, which has been split. Give one id of {listing(ids)}.")
        return ids[0]

    @cached_property
    def _by_term(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        by_name, by_synonym = defaultdict(set), defaultdict(set)
        for id_, concept in self._allowed.items():
            by_name[concept.name.casefold()].add(id_)
            for synonym in concept.synonyms:
                by_synonym[synonym.casefold()].add(id_)
        return by_name, by_synonym
