"""The concepts that each mention counts for, and those that are watched."""

from collections.abc import Iterable

from mcn_lib.errors import InputError
from mcn_lib.files import read_phrases
from mcn_lib.files.cells import BadCell
from mcn_lib.files.rows import column_key
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.scoring.manifest import Manifest
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.choosing import ConceptChooser
from mcn_lib.terminology.hierarchy import reachable
from mcn_lib.terminology.linkable import linkable_concepts

_HEADINGS = {"conceptid", "concept", "id", "code", "name", "term", "watchlist"}


def rolls_up_to(terminology: Terminology, concept_id: str) -> set[str]:
    """Itself too. A MedDRA term counts in its primary system organ class alone, as regulators' tables have it."""
    primary = terminology.by_id[concept_id].primary_soc
    return {concept_id, *([primary] if primary else terminology.ancestors(concept_id))}


def organ_class(terminology: Terminology, concept_id: str) -> str | None:
    primary = terminology.nodes[concept_id].primary_soc
    return terminology.nodes[primary].name if primary else None


def watch_list(manifest: Manifest, terminology: Terminology, settings: ReportSettings) -> list[str]:
    """A concept that the model never looks for is refused, since "no posts" would read as reassurance."""
    entries = [("report.watch", entry) for entry in settings.watch]
    if settings.watch_file is not None:
        entries += _entries_of(settings.watch_file, read_phrases(settings.watch_file, settings.encoding))
    chooser, watched = ConceptChooser(terminology, groups=True), set[str]()
    findable = _findable(terminology, manifest.searched_types or []) if entries else set()
    for place, entry in entries:
        try:
            ids = chooser.all_of(entry)
        except BadCell as error:
            raise InputError(f"{place} {error}") from None
        if findable.isdisjoint(ids):
            raise InputError(
                f"{place} has {terminology.nodes[ids[0]].name}, which the model that scored these posts does not "
                "look for. Run `mcn update` on it, with linker.semantic_types to include that type if needed, "
                "and score again with scoring.rescore=true."
            )
        watched.update(ids)
    return sorted(watched)


def _findable(terminology: Terminology, types: list[str]) -> set[str]:
    """The concepts that may be mentioned, and all that is above them."""
    ids, nodes = (c.concept_id for c in linkable_concepts(terminology, types)), terminology.nodes
    return reachable(ids, lambda id_: (parent for parent in nodes[id_].parents if parent in nodes))


def _entries_of(file: str, lines: Iterable[str]) -> list[tuple[str, str]]:
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip(" \t,;\xa0")]
    listed = [(number, line) for number, line in filled if not line.startswith("# ") and line != "#"]
    if listed and column_key(listed[0][1]) in _HEADINGS:
        del listed[0]
    if not listed:
        raise InputError(f"The watch list {file} names no concepts.")
    return [(f"The watch list {file}, line {number},", line) for number, line in listed]
