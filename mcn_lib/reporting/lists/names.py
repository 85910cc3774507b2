"""The concepts that a medical name stands for in any terminology."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from mcn_lib.terminology import Terminology
from mcn_lib.terminology.hierarchy import reachable
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import loose_key

ALONE = "="
"""Before a name, it leaves out what is below."""


class ConceptNames:
    """The lay vocabulary lends each problem's other formal names, and its kinds, which MedDRA's terms lack."""

    def __init__(self, terminology: Terminology) -> None:
        self._by_name, self._by_synonym = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        self._terminology = terminology
        for id_, node in terminology.nodes.items():
            self._by_name[loose_key(node.name)].add(id_)
            for synonym in node.synonyms:
                self._by_synonym[loose_key(synonym)].add(id_)

    def called(self, name: str) -> set[str]:
        """By a concept's name, or else by a synonym that just one has."""
        key = loose_key(name)
        keys = [own for own in (key, *_other_keys().get(key, ())) if own]
        if named := {id_ for own in keys for id_ in self._by_name.get(own, ())}:
            return named
        return next((set(ids) for own in keys if len(ids := self._by_synonym.get(own, ())) == 1), set())

    def all_called(self, names: Iterable[str]) -> set[str]:
        return {id_ for name in names for id_ in self.called(name.removeprefix(ALONE))}

    def under(self, names: list[str], exceptions: list[str]) -> set[str]:
        """These and all below them. The way down ends at an exception."""
        barred, barred_entries = self.all_called(exceptions), set(exceptions)
        tops = [name for name in names if not name.startswith(ALONE)]
        kinds = reachable(tops, lambda name: _kinds().get(name, set()) - barred_entries)
        below = self._terminology.descendants(self.all_called(tops) - barred, barred)
        # A kind comes alone: HPO calls its branch of all skin growths, warts too, "Skin cancer".
        return below | (self.all_called((*names, *kinds)) - barred)


@lru_cache(maxsize=1)
def concept_names(terminology: Terminology) -> ConceptNames:
    return ConceptNames(terminology)


def is_in_vocabulary(name: str) -> bool:
    return loose_key(name) in _other_keys()


@cache
def _other_keys() -> dict[str, list[str]]:
    keys = ([loose_key(name) for name in entry.names] for entry in entries().values())
    return {key: own for own in keys for key in own}


@cache
def _kinds() -> dict[str, set[str]]:
    kinds = defaultdict(set)
    for name, entry in entries().items():
        kinds[entry.broader].add(name)
    return kinds
