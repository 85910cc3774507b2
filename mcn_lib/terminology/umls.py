"""The UMLS Metathesaurus in Rich Release Format.

The installer's .nlm files must go through MetamorphoSys first. That MedDRA's SDUI holds the preferred term's
code has not been checked against a real release.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from mcn_lib.terminology.concepts import Concept, Retired, Terminology, other_terms
from mcn_lib.terminology.delimited import Layout, among, keep, rows, scan, scan_rows
from mcn_lib.terminology.edges import Edges
from mcn_lib.terminology.notes import Notes
from mcn_lib.terminology.release import Release
from mcn_lib.terminology.settings import TerminologySettings
from mcn_lib.terminology.vocabularies import Vocabularies

CUI = r"C[A-Z\d]\d{6}"

# This project's own choice: what patients report about their health. The paper does not list its 18.
CLINICAL_TYPES = (
    "Acquired Abnormality",
    "Anatomical Abnormality",
    "Cell or Molecular Dysfunction",
    "Congenital Abnormality",
    "Disease or Syndrome",
    "Finding",
    "Injury or Poisoning",
    "Laboratory or Test Result",
    "Mental Process",
    "Mental or Behavioral Dysfunction",
    "Neoplastic Process",
    "Pathologic Function",
    "Sign or Symptom",
)
# The term types by which sources name their own codes, best first.
_NAMING_TYPES = {tty: rank for rank, tty in enumerate(["PT", "MH", "NM", "HT", "HG", "OS", "LC", "IN", "PN"])}


def _layout(names: str) -> Layout:
    return Layout("|", names.split(), {"CUI": CUI, "CUI1": CUI, "SUPPRESS": "[NOEY]?", "SRL": r"\d{1,3}"})


MRCONSO = _layout("CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS")
_MRSTY = _layout("CUI TUI STN STY")
_MRREL = _layout("CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS")
_MRDEF = _layout("CUI AUI ATUI SATUI SAB DEF SUPPRESS")
_MRCUI = _layout("CUI1 VER REL RELA MAPREASON CUI2")
_MRDOC = _layout("DOCKEY VALUE TYPE EXPL")


@dataclass(slots=True)
class _Entry:
    name: str
    rank: tuple[int, bool, bool, bool]
    terms: list[str] = field(default_factory=list)
    xrefs: dict[str, None] = field(default_factory=dict)


def read_umls(release: Release, settings: TerminologySettings) -> Terminology:
    notes = Notes()
    vocabularies = Vocabularies(settings, str(release.path))
    entries, code_of_atom, sources = _atoms(release, settings, vocabularies, notes)
    by_code = settings.source_codes
    types = defaultdict(list)
    for cui, semantic_type in scan_rows(release.optional("MRSTY.RRF"), _MRSTY, ["CUI", "STY"]):
        types[cui].append(sys.intern(semantic_type))
    definitions: dict[str, str] = {}
    columns = ["CUI", "AUI", "SAB", "DEF", "SUPPRESS"]
    for cui, atom, source, text, suppress in scan_rows(release.optional("MRDEF.RRF"), _MRDEF, columns):
        # MRDEF has no language column, but a translation is a source of its own.
        if source in sources and suppress in ("N", ""):
            definitions.setdefault(code_of_atom.get(atom, "") if by_code else cui, text)
    edges = _edges(release, entries, code_of_atom if by_code else None, sources, notes)
    for name, lacking in (("MRSTY.RRF", "are no semantic types"), ("MRREL.RRF", "is no hierarchy")):
        if not release.optional(name):
            notes.count("problem", f"missing {name}, so there {lacking}")

    vocabulary = next(iter(sources), None) if by_code else "UMLS"
    concepts = []
    for id_, entry in entries.items():
        cuis = [xref.removeprefix("UMLS:") for xref in entry.xrefs] if by_code else [id_]
        concepts.append(
            Concept(
                id_,
                entry.name,
                other_terms(entry.name, entry.terms),
                edges.parents(id_),
                tuple(sorted({name for cui in cuis for name in types.get(cui, ())})),
                definitions.get(id_),
                tuple(entry.xrefs),
                edges.attributes(id_),
                vocabulary,
                id_,
            )
        )
    return Terminology(
        vocabularies.title("UMLS"),
        _version(release),
        tuple(concepts),
        CLINICAL_TYPES,
        retired=() if by_code else _retired(release),
        notes=notes.all(),
    )


def _atoms(
    release: Release, settings: TerminologySettings, vocabularies: Vocabularies, notes: Notes
) -> tuple[dict[str, _Entry], dict[str, str], set[str]]:
    """The concepts, the code of each atom if codes are the ids, and the sources that gave a term."""
    entries: dict[str, _Entry] = {}
    code_of_atom: dict[str, str] = {}
    sources: set[str] = set()
    columns = ["CUI", "AUI", "SAB", "TTY", "CODE", "STR", "TS", "STT", "ISPREF"]
    for table in scan(release.required("MRCONSO.RRF"), MRCONSO, [*columns, "LAT", "SDUI", "SRL", "SUPPRESS"]):
        table = vocabularies.select(table, "SAB", notes, "terms of other sources")
        table = keep(table, pc.equal(table["LAT"], "ENG"), notes, "terms not in English")
        if settings.umls_max_restriction is not None:
            allowed = pc.less_equal(pc.cast(table["SRL"], pa.int64()), settings.umls_max_restriction)
            table = keep(table, allowed, notes, "terms of sources above terminology.umls_max_restriction")
        if settings.source_codes:
            # MedDRA's CODE is the lowest-level term's, and its SDUI the preferred term's.
            lowest = pc.and_(pc.equal(table["SAB"], "MDR"), pc.not_equal(table["SDUI"], ""))
            codes = pc.if_else(lowest, table["SDUI"], table["CODE"])
            table = table.drop_columns(["CODE"]).append_column("CODE", codes)
            table = keep(table, pc.invert(among(table, "CODE", ["", "NOCODE"])), notes, "terms with no code")
            # An edge may hang on a suppressed atom of a code that is still in use.
            code_of_atom.update(rows(table, "AUI", "CODE"))
        table = keep(table, among(table, "SUPPRESS", ["N", ""]), notes, "suppressed or obsolete terms")
        sources.update(pc.unique(table["SAB"]).to_pylist())
        for cui, _, source, term_type, code, term, status, form, preferred in rows(table, *columns):
            id_, xref = (code, f"UMLS:{cui}") if settings.source_codes else (cui, f"{source}:{code}")
            type_rank = _NAMING_TYPES.get(term_type, len(_NAMING_TYPES)) if settings.source_codes else 0
            rank = (type_rank, status != "P", form != "PF", preferred != "Y")
            entry = entries.get(id_) or entries.setdefault(id_, _Entry(term, rank))
            if rank < entry.rank:
                entry.name, entry.rank = term, rank
            entry.terms.append(term)
            if code not in ("", "NOCODE"):
                entry.xrefs[xref] = None
    vocabularies.check_all_met()
    return entries, code_of_atom, sources


def _edges(
    release: Release,
    known: Collection[str],
    code_of_atom: dict[str, str] | None,
    sources: set[str],
    notes: Notes,
) -> Edges:
    """REL and RELA say what the second concept is to the first."""
    edges = Edges()
    member = release.optional("MRREL.RRF")
    ends = ["CUI1", "CUI2"] if code_of_atom is None else ["AUI1", "AUI2"]
    for table in scan(member, _MRREL, [*ends, "REL", "RELA", "DIR", "SAB", "SUPPRESS"]) if member else ():
        table = keep(table, among(table, "SAB", sources), notes, "relationships of other sources")
        table = keep(table, among(table, "SUPPRESS", ["N", ""]), notes, "suppressed relationships")
        useful = among(table, "REL", ["PAR", "CHD", "RB", "RN", "RO"])
        table = keep(table, useful, notes, "sibling, synonym and qualifier relationships")
        for first, second, relation, label, direction in rows(table, *ends, "REL", "RELA", "DIR"):
            if code_of_atom is not None:
                first, second = code_of_atom.get(first, first), code_of_atom.get(second, second)
            if first == second:
                continue  # two atoms of one concept
            if relation == "PAR" and first in known:
                edges.add_parent(first, second)
            elif relation == "CHD" and second in known:
                edges.add_parent(second, first)
            elif relation not in ("PAR", "CHD") and second in known:
                edges.add_attribute(second, label or relation, first, forward=direction == "Y")
    return edges


def _retired(release: Release) -> tuple[Retired, ...]:
    found: dict[str, tuple[list[str], list[str]]] = {}
    for old, relation, new in scan_rows(release.optional("MRCUI.RRF"), _MRCUI, ["CUI1", "REL", "CUI2"]):
        merged_into, related = found.setdefault(old, ([], []))
        if new:
            (merged_into if relation == "SY" else related).append(new)
    return tuple(Retired(old, tuple(merged), tuple(related)) for old, (merged, related) in found.items())


def _version(release: Release) -> str | None:
    for key, value in scan_rows(release.optional("MRDOC.RRF"), _MRDOC, ["VALUE", "EXPL"]):
        if key == "umls.release.name":
            return value
    in_path = re.findall(r"(?<!\d)20\d\dA[A-D](?![A-Z])", str(release.required("MRCONSO.RRF")))
    return in_path[-1] if in_path else None
