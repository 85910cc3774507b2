"""MedDRA's ASCII distribution. The concepts are its preferred terms, and the levels above are groups."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator

from mcn_lib.files.source import Source
from mcn_lib.terminology.concepts import Concept, Retired, Smq, Terminology, other_terms
from mcn_lib.terminology.delimited import NUMBER, Layout, scan_rows
from mcn_lib.terminology.notes import Notes
from mcn_lib.terminology.release import Release
from mcn_lib.terminology.settings import TerminologySettings
from mcn_lib.terminology.smqs import flattened_smqs

# Social circumstances, Surgical and medical procedures, and Product issues, by code to suit any language.
_NOT_CLINICAL = {"10041244", "10042613", "10077536"}
_LAYOUT = Layout(
    "$",
    patterns={
        **dict.fromkeys(["llt_code", "pt_code", "hlt_code", "hlgt_code", "soc_code"], NUMBER),
        **dict.fromkeys(["smq_code", "term_code"], NUMBER),
        "llt_currency": "[YN]",
        "term_level": "[045]",
        "term_scope": "[012]",
        "status": "[A-Z]",
    },
)


def read_meddra(release: Release, settings: TerminologySettings) -> Terminology:
    def read(member: Source | None, fields: str) -> Iterator[tuple[str, ...]]:
        """`fields` names the leading ones, with a dash for each that is of no use."""
        names = [f"-{number}" if name == "-" else name for number, name in enumerate(fields.split())]
        if member:
            setting = "terminology.meddra_encoding"
            member = dataclasses.replace(member, encoding=settings.meddra_encoding, encoding_setting=setting)
        layout = dataclasses.replace(_LAYOUT, names=names)
        return scan_rows(member, layout, [name for name in names if not name.startswith("-")])

    notes = Notes()
    preferred = list(read(release.required("pt.asc"), "pt_code pt_name - pt_soc_code"))
    known = {code for code, _, _ in preferred}

    synonyms, aliases, outdated, strays = defaultdict(list), [], [], []
    lowest = read(release.required("llt.asc"), "llt_code llt_name pt_code - - - - - - llt_currency")
    for code, name, term, currency in lowest:
        if term not in known:
            strays.append(code)
            continue
        if currency == "Y":
            synonyms[term].append(name)
        else:
            outdated.append(code)
        # A preferred term that is demoted keeps its code as a lowest-level term, and so can be followed.
        if code != term:
            aliases.append(Retired(code, (term,)))
    notes.add("problem", "preferred terms that llt.asc lacks", known - synonyms.keys())
    notes.add("left out", "non-current lowest-level terms", outdated)
    notes.add("problem", "lowest-level terms of unknown preferred terms, dropped", strays)

    parents: dict[str, dict[str, None]] = defaultdict(dict)
    groups, primary, unknown = {}, {}, []
    fields = "pt_code hlt_code hlgt_code soc_code - hlt_name hlgt_name soc_name - - - primary_soc_fg"
    for term, hlt, hlgt, soc, *names, flag in read(release.required("mdhier.asc"), fields):
        if term not in known:
            unknown.append(term)
            continue
        levels = zip((term, hlt, hlgt), (hlt, hlgt, soc), names, ("HLT", "HLGT", "SOC"), strict=True)
        for child, code, name, level in levels:
            parents[child][code] = None
            groups[code] = (name, level)
        if flag == "Y":
            primary[term] = soc
    notes.add("problem", "hierarchy paths of unknown preferred terms, dropped", unknown)

    concepts = []
    for code, name, stated in preferred:
        organ_class = stated if stated in groups else primary.get(code)
        concepts.append(
            Concept(
                code,
                name,
                other_terms(name, synonyms[code]),
                tuple(parents[code]),
                (groups[organ_class][0],) if organ_class else (),
                vocabulary="MedDRA",
                code=code,
                primary_soc=organ_class,
            )
        )
    lacking = (concept.concept_id for concept in concepts if not concept.primary_soc)
    notes.add("problem", "preferred terms with no primary system organ class", lacking)
    smqs: tuple[Smq, ...] = ()
    if release.optional("smq_list.asc") or release.optional("smq_content.asc"):
        smqs = flattened_smqs(
            read(release.required("smq_list.asc"), "smq_code smq_name - - - - - status"),
            read(release.required("smq_content.asc"), "smq_code term_code term_level term_scope - - status"),
            {alias.concept_id: alias.replaced_by[0] for alias in aliases} | {code: code for code in known},
            notes,
        )
    versions = [version for (version,) in read(release.optional("meddra_release.asc"), "version")]
    return Terminology(
        "MedDRA",
        versions[0] if versions else None,
        tuple(concepts),
        tuple(
            sorted(n for code, (n, level) in groups.items() if level == "SOC" and code not in _NOT_CLINICAL)
        ),
        tuple(
            Concept(code, name, (), tuple(parents[code]), (level,), vocabulary="MedDRA", code=code)
            for code, (name, level) in groups.items()
        ),
        tuple(aliases),
        notes.all(),
        smqs,
    )
