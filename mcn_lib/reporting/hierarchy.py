"""The concepts that each mention counts for, and those that are watched."""

from mcn_lib.errors import InputError
from mcn_lib.files.cells import BadCell
from mcn_lib.reporting.lists.own import listed_lines
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.scoring.manifest import Manifest
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.choosing import ConceptChooser
from mcn_lib.terminology.hierarchy import reachable
from mcn_lib.terminology.linkable import linkable_concepts


def rolls_up_to(terminology: Terminology, concept_id: str) -> set[str]:
    """Itself too. A MedDRA term counts along its primary path alone, as regulators' tables have it."""
    above = terminology.ancestors(concept_id)
    if primary := terminology.by_id[concept_id].primary_soc:
        # MedDRA gives a term one path to each of its system organ classes.
        above = {primary, *(id_ for id_ in above if primary in terminology.ancestors(id_))}
    return {concept_id, *above}


def organ_class(terminology: Terminology, concept_id: str) -> str | None:
    primary = terminology.nodes[concept_id].primary_soc
    return terminology.nodes[primary].name if primary else None


def watch_list(manifest: Manifest, terminology: Terminology, settings: ReportSettings) -> list[str]:
    """A concept that the model never looks for is refused, since "no posts" would read as reassurance."""
    entries = [("report.watch", entry) for entry in settings.watch]
    if settings.watch_file is not None:
        entries += listed_lines(settings.watch_file, "The watch list", settings.encoding)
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
