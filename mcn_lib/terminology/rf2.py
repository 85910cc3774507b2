"""SNOMED CT in Release Format 2.

A concept's name is its preferred term, or else its fully specified name without the tag. Every other active
synonym is kept, of any dialect. Packages that are unzipped side by side are merged as extensions are.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcn_lib.errors import InputError
from mcn_lib.files.source import Source
from mcn_lib.terminology.concepts import Concept, Retired, Terminology, other_terms
from mcn_lib.terminology.delimited import NUMBER, Layout, among, keep, rows, scan
from mcn_lib.terminology.notes import Notes, listing
from mcn_lib.terminology.release import Release
from mcn_lib.terminology.settings import DIALECTS, TerminologySettings

FULLY_SPECIFIED_NAME = "900000000000003001"
SYNONYM = "900000000000013009"
PREFERRED = "900000000000548007"
IS_A = "116680003"
INFERRED = "900000000000011006"
SAME_AS_OR_REPLACED_BY = ("900000000000527005", "900000000000526001")
POSSIBLY_EQUIVALENT = "900000000000523009"
CLINICAL_TYPES = ("disorder", "event", "finding")

# Editions put their own name around the view, as in `IPSSnapshot` and `MONOSnapshot`. A leading `x` marks
# a preview. The underscore after `Relationship` keeps out the stated and concrete-value files.
FILE_NAME = (
    r"x?(?:sct2_(Concept|Description|TextDefinition|Relationship)_|der2_cRefset_\w*?(Language|Association))"
    r"\w*?(Snapshot|Full|Delta)[\w-]*?(?:_(\d{8})\w*)?\.txt"
)
_VIEW_FOLDER = re.compile(r".*(?=/(?:Snapshot|Full|Delta)/)", re.IGNORECASE)
_TAG = re.compile(r"(.*\S)\s+\(([^()]+)\)")
_LAYOUT = Layout(
    "\t",
    patterns={
        # A refset member's id is a UUID. Rows that are not yet published have no date.
        "id": rf"{NUMBER}|[\w-]{{32,36}}",
        "effectiveTime": r"(\d{8})?",
        "active": "[01]",
        **dict.fromkeys(["conceptId", "sourceId", "destinationId", "typeId", "refsetId"], NUMBER),
        **dict.fromkeys(["characteristicTypeId", "acceptabilityId", "referencedComponentId"], NUMBER),
    },
)


class _Files:
    """One view of each package: Snapshot where there is one, else Full, else Delta."""

    def __init__(self, releases: Sequence[Release]) -> None:
        self._by_kind: dict[str, list[Source]] = defaultdict(list)
        self.dates: set[str] = set()
        self.ignored: list[str] = []
        for number, release in enumerate(releases):
            views = self._add(release)
            if not views:
                raise InputError(f"terminology.extensions: {release.path} holds no RF2 files.")
            if number == 0 and views == {"delta"}:
                raise InputError(
                    f"{release.path} is an RF2 Delta, which holds only the changes since the release before. "
                    "Name a Snapshot or Full release; terminology.extensions can lay a Delta on top of it."
                )
        for kind in ("Concept", "Description"):
            if not self._by_kind[kind.lower()]:
                raise InputError(
                    f"{releases[0].path} has no sct2_{kind} file. Name the whole release's folder or zip."
                )

    def _add(self, release: Release) -> set[str]:
        packages: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
        for member in release.members:
            if match := re.fullmatch(FILE_NAME, member.name, re.IGNORECASE):
                package = _VIEW_FOLDER.match(str(member), len(str(release.path)))
                packages[package[0] if package else ""][match[3].lower()].append((member, match))
            elif re.match(r"(?i)x?sct2_(Concept|Description|Relationship)_", member.name):
                self.ignored.append(member.name)
        chosen: set[str] = set()
        for views in packages.values():
            view = next(view for view in ("snapshot", "full", "delta") if view in views)
            chosen.add(view)
            for member, match in views[view]:
                self._by_kind[(match[1] or match[2]).lower()].append(member)
                self.dates.update(filter(None, [match[4]]))
        return chosen

    def latest(self, kind: str, *columns: str) -> pa.Table:
        """Each id's newest row, active or not. On the same date, the extension's wins."""
        names = ["id", "effectiveTime", "active", *columns]
        parts = [part for member in self._by_kind[kind] for part in scan(member, _LAYOUT, names)]
        table = pa.concat_tables([pa.schema(dict.fromkeys(names, pa.string())).empty_table(), *parts])
        dates = pc.if_else(pc.equal(table["effectiveTime"], ""), "99999999", table["effectiveTime"])
        order = np.argsort(pc.cast(dates, pa.int32()).to_numpy(), kind="stable")
        ranks = pa.table({"id": table["id"], "rank": np.argsort(order, kind="stable")})
        newest = ranks.group_by("id", use_threads=False).aggregate([("rank", "max")])["rank_max"]
        mask = np.zeros(len(table), bool)
        mask[order[newest.to_numpy()]] = True
        return table.drop_columns(["effectiveTime"]).filter(mask)


def read_rf2(releases: Sequence[Release], settings: TerminologySettings) -> Terminology:
    """The first release, with the others laid on top."""
    files = _Files(releases)
    notes = Notes()
    notes.add("problem", "files not read, because their names are not of RF2's form", files.ignored)
    states = {sys.intern(id_): active == "1" for id_, active in rows(files.latest("concept"), "id", "active")}
    withdrawn = [id_ for id_, active in states.items() if not active]
    notes.add("left out", "retired concepts", withdrawn)
    terms = _terms(files, states, settings, notes)
    definitions = dict(rows(_english(files, "textdefinition", Notes()), "conceptId", "term"))
    parents, attributes = _relationships(files, states, notes)
    concepts = []
    for id_ in (id_ for id_, active in states.items() if active):
        name, synonyms, tags = terms.get(id_, ("", (), ()))
        edges = (
            (terms[kind][0] if kind in terms else kind, target)
            for kind, target in dict.fromkeys(attributes.pop(id_, ()))
        )
        concepts.append(
            Concept(
                id_,
                name,
                synonyms,
                tuple(dict.fromkeys(parents.pop(id_, ()))),
                tags,
                definitions.get(id_),
                attributes=tuple(edges),
                vocabulary="SNOMED",
                code=id_,
            )
        )
    return Terminology(
        "SNOMED CT",
        " + ".join(sorted(files.dates)) or None,
        tuple(concepts),
        CLINICAL_TYPES,
        retired=_retired(files, withdrawn),
        notes=notes.all(),
    )


def _english(files: _Files, kind: str, notes: Notes) -> pa.Table:
    table = files.latest(kind, "conceptId", "languageCode", "typeId", "term")
    table = keep(table, pc.equal(table["active"], "1"), notes, "inactive descriptions")
    return keep(table, pc.starts_with(table["languageCode"], "en"), notes, "descriptions not in English")


def _preferences(files: _Files, settings: TerminologySettings) -> pa.Array:
    """The ids of the preferred descriptions, those of the first choice of refset first."""
    table = files.latest("language", "refsetId", "referencedComponentId", "acceptabilityId")
    present = sorted(pc.unique(table["refsetId"]).to_pylist())
    table = table.filter(
        pc.and_(pc.equal(table["active"], "1"), pc.equal(table["acceptabilityId"], PREFERRED))
    )
    chunks = []
    for name in settings.language_refsets:
        refset = DIALECTS.get(name.lower(), name)
        if refset not in present and settings.language_refsets != list(DIALECTS):
            raise InputError(
                f"terminology.language_refsets: the release has no language refset {name}. "
                f"It has {listing(present, 20)}."
            )
        chunks += table.filter(pc.equal(table["refsetId"], refset))["referencedComponentId"].chunks
    return pa.chunked_array(chunks, pa.string()).combine_chunks()


def _terms(
    files: _Files, states: dict[str, bool], settings: TerminologySettings, notes: Notes
) -> dict[str, tuple[str, tuple[str, ...], tuple[str, ...]]]:
    """Each active concept's name, synonyms and semantic tag."""
    preferences = _preferences(files, settings)
    table = _english(files, "description", notes)
    table = keep(table, among(table, "typeId", [FULLY_SPECIFIED_NAME, SYNONYM]), notes, "other descriptions")
    table = table.append_column("rank", pc.index_in(table["id"], preferences)).sort_by("rank")
    synonyms, full_names, named = defaultdict(list), defaultdict(list), set()
    of_retired, of_unknown = 0, []
    for id_, kind, term, rank in rows(table, "conceptId", "typeId", "term", "rank"):
        if id_ not in states:
            of_unknown.append(id_)
        elif not states[id_]:
            of_retired += 1
        elif kind == FULLY_SPECIFIED_NAME:
            full_names[id_].append(term)
        else:
            synonyms[id_].append(term)
            if rank is not None:
                named.add(id_)
    notes.count("left out", "descriptions of retired concepts", of_retired)
    notes.add("problem", "descriptions of unknown concepts (an extension needs its base release)", of_unknown)
    terms = {}
    for id_ in synonyms.keys() | full_names.keys():
        tagged = [(name, _TAG.fullmatch(name)) for name in full_names.pop(id_, ())]
        bare = [match[1] if match else name for name, match in tagged]
        own = synonyms.pop(id_, [])
        name, *others = own + bare if id_ in named else bare + own
        tags = tuple(sys.intern(match[2]) for _, match in tagged[:1] if match)
        terms[id_] = (name, other_terms(name, others), tags)
    notes.add(
        "changed", "concepts with no preferred term, named by another description", terms.keys() - named
    )
    return terms


def _relationships(
    files: _Files, states: dict[str, bool], notes: Notes
) -> tuple[dict[str, list[str]], dict[str, list[tuple[str, str]]]]:
    table = files.latest("relationship", "sourceId", "destinationId", "typeId", "characteristicTypeId")
    if not len(table):
        notes.count("problem", "missing sct2_Relationship file, so there is no hierarchy")
    table = keep(table, pc.equal(table["active"], "1"), notes, "inactive relationships")
    table = keep(
        table, pc.equal(table["characteristicTypeId"], INFERRED), notes, "relationships not inferred"
    )
    parents, attributes, stray = defaultdict(list), defaultdict(list), []
    for source, kind, target in rows(table, "sourceId", "typeId", "destinationId"):
        if not states.get(source):
            stray.append(source)
        elif kind == IS_A:
            parents[source].append(sys.intern(target))
        else:
            attributes[source].append((sys.intern(kind), sys.intern(target)))
    notes.add("problem", "edges from retired or unknown concepts, dropped", stray)
    return parents, attributes


def _retired(files: _Files, withdrawn: list[str]) -> tuple[Retired, ...]:
    table = files.latest("association", "refsetId", "referencedComponentId", "targetComponentId")
    table = table.filter(pc.equal(table["active"], "1"))
    sure, unsure = defaultdict(set), defaultdict(set)
    for refset, id_, target in rows(table, "refsetId", "referencedComponentId", "targetComponentId"):
        if refset in SAME_AS_OR_REPLACED_BY:
            sure[id_].add(target)
        elif refset == POSSIBLY_EQUIVALENT:
            unsure[id_].add(target)
    return tuple(Retired(id_, tuple(sorted(sure[id_])), tuple(sorted(unsure[id_]))) for id_ in withdrawn)
