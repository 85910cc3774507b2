"""Events that are serious in themselves, whatever came of them."""

from typing import NamedTuple

from mcn_lib.reporting.lists import ListSettings, shipped_rows
from mcn_lib.reporting.lists.names import concept_names
from mcn_lib.reporting.lists.own import ListedConcepts, listed_lines
from mcn_lib.terminology import Terminology


class SeriousSettings(ListSettings):
    serious_file: str | None = None
    """A text file that replaces the built-in list of events that are serious in themselves. Give one concept's
    name or id on each line."""


class SeriousEvents(NamedTuple):
    listed: frozenset[str]
    """Those that the list names."""
    concepts: frozenset[str]
    """With those below them."""


def serious_concepts(terminology: Terminology, settings: SeriousSettings) -> frozenset[str]:
    return serious_events(terminology, settings).concepts


def serious_events(terminology: Terminology, settings: SeriousSettings) -> SeriousEvents:
    if settings.serious_file is None:
        rows, index = shipped_rows("serious.tsv"), concept_names(terminology)
        names = [name for _, own, _ in rows for name in own]
        listed = index.all_called(names)
        below = index.under(names, [name for _, _, exceptions in rows for name in exceptions])
    else:
        lines = listed_lines(settings.serious_file, "The list of serious events", settings.encoding)
        concepts_of = ListedConcepts(terminology).of
        listed = {id_ for place, line in lines for id_ in concepts_of(line, place)}
        below = terminology.descendants(listed)
    concepts = frozenset(id_ for id_ in below if id_ in terminology.by_id)
    return SeriousEvents(concepts & listed, concepts)
