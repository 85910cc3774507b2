"""RxNorm's ingredients and brands, from its own release, the UMLS or OMOP's vocabularies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

import pyarrow.compute as pc

from mcn_lib.errors import InputError
from mcn_lib.files.source import Source
from mcn_lib.files.storage import locate
from mcn_lib.reporting.drugs.entries import capitalized, joined, name_key, name_words
from mcn_lib.reporting.drugs.forms import SALTS, without_salts
from mcn_lib.reporting.drugs.shipped import shipped_entries
from mcn_lib.terminology.delimited import NUMBER, Layout, among, rows, scan
from mcn_lib.terminology.notes import Notes
from mcn_lib.terminology.release import Release, find_release
from mcn_lib.terminology.settings import TerminologySettings
from mcn_lib.terminology.umls import CUI, MRCONSO

_SETTING = "report.rxnorm"
_ATOMS = Layout("|", MRCONSO.names, {"CUI": f"{CUI}|{NUMBER}", "SUPPRESS": "[NOEY]?"})
_RELATIONS = Layout(
    "|", ["CUI1", "AUI1", "STYPE1", "REL", "CUI2", "AUI2", "STYPE2", "RELA", "RUI", "SRUI", "SAB"]
)
_OMOP = Layout("\t,;", patterns=dict.fromkeys(["concept_id", "concept_id_1", "concept_id_2"], NUMBER))
_TYPE_OF_CLASS = {
    "Ingredient": "IN",
    "Precise Ingredient": "PIN",
    "Brand Name": "BN",
    "Branded Drug": "SBD",
    "Branded Pack": "BPCK",
}
_RRF_LINKS = ("tradename_of", "has_tradename", "form_of", "has_form")
_OMOP_LINKS = ("Brand name of", "Has brand name", "Tradename of", "Has tradename", "Form of", "Has form")

# A product is named as in "24 HR metformin 500 MG / sitagliptin 50 MG Oral Tablet [Janumet]".
_PRODUCT = re.compile(r"(.+) \[(.+?)(?: \d+ Day)?\]")
_STRENGTH = re.compile(r" [\d.]+ (?!HR|ML|ACTUAT)[A-Z%]")
_LONGEST_PRODUCT = 3000

# Its id, its term type and its name.
_Term = tuple[str, str, str]


def read_rxnorm(location: str) -> dict[str, str]:
    """Each name's drug. Obsolete names are kept, since old posts have them."""
    release = find_release(locate(location), TerminologySettings(), _SETTING)
    terms, links = _terms_and_links(release)
    ingredient_of = {id_: _ingredient(name) for id_, kind, name in terms if kind == "IN"}
    linked = defaultdict(set)
    for pair in links:
        for one, other in (pair, pair[::-1]):
            if other in ingredient_of:
                linked[one].add(ingredient_of[other])
    drugs = {name_key(name): joined(linked[id_]) for id_, kind, name in terms if kind == "PIN"}
    drugs |= {name_key(name): ingredient_of[id_] for id_, kind, name in terms if kind == "IN"}
    brands = _brands_of_products([name for _, kind, name in terms if kind in ("SBD", "BPCK")], drugs)
    brands |= {
        name_key(name): joined(linked[id_]) for id_, kind, name in terms if kind == "BN" and linked[id_]
    }
    names = {key: drug for key, drug in (brands | drugs).items() if key and drug}
    if not names:
        raise InputError(f"{_SETTING}: {release.path} holds no ingredient or brand of RxNorm.")
    return names


def _terms_and_links(release: Release) -> tuple[list[_Term], Iterator[tuple[str, ...]]]:
    # RxNorm's full release has a part of itself again, in `prescribe`.
    whole = tuple(member for member in release.members if not _is_in_the_subset(member))
    files = Release(release.path, whole)
    if not files.matching(r"RXNCONSO\.RRF"):
        files = release
    for prefix in ("RXN", "MR"):
        if atoms := files.optional(f"{prefix}CONSO.RRF"):
            return list(_rrf_terms(atoms)), _rrf_links(files.required(f"{prefix}REL.RRF"))
    if concepts := release.optional("CONCEPT.csv"):
        return list(_omop_terms(concepts)), _omop_links(release.required("CONCEPT_RELATIONSHIP.csv"))
    raise InputError(
        f"{_SETTING}: {release.path} has no RXNCONSO.RRF, MRCONSO.RRF or CONCEPT.csv. "
        "Name the whole release, as a folder or a zip."
    )


def _is_in_the_subset(member: Source) -> bool:
    return "prescribe" in PurePosixPath(member.member or str(member.path)).parts[-3:-1]


def _rrf_terms(member: Source) -> Iterator[_Term]:
    for table in scan(member, _ATOMS, ["CUI", "TTY", "STR", "SAB"]):
        wanted = pc.and_(among(table, "SAB", ["RXNORM"]), among(table, "TTY", _TYPE_OF_CLASS.values()))
        yield from rows(table.filter(wanted), "CUI", "TTY", "STR")


def _rrf_links(member: Source) -> Iterator[tuple[str, ...]]:
    for table in scan(member, _RELATIONS, ["CUI1", "CUI2", "RELA", "SAB"]):
        wanted = pc.and_(among(table, "SAB", ["RXNORM"]), among(table, "RELA", _RRF_LINKS))
        yield from rows(table.filter(wanted), "CUI1", "CUI2")


def _omop_terms(member: Source) -> Iterator[_Term]:
    """Not RxNorm Extension, where one brand can stand for other ingredients in each country."""
    columns = ["concept_id", "concept_class_id", "concept_name"]
    for table in scan(member, _OMOP, [*columns, "vocabulary_id"], Notes()):
        wanted = among(table, "concept_class_id", _TYPE_OF_CLASS)
        table = table.filter(pc.and_(wanted, among(table, "vocabulary_id", ["RxNorm"])))
        yield from ((id_, _TYPE_OF_CLASS[kind], name) for id_, kind, name in rows(table, *columns))


def _omop_links(member: Source) -> Iterator[tuple[str, ...]]:
    ends = ["concept_id_1", "concept_id_2"]
    for table in scan(member, _OMOP, [*ends, "relationship_id", "invalid_reason"], Notes()):
        valid = pc.invert(among(table, "invalid_reason", ["D", "U"]))
        yield from rows(table.filter(pc.and_(valid, among(table, "relationship_id", _OMOP_LINKS))), *ends)


def _brands_of_products(products: list[str], drugs: dict[str, str | None]) -> dict[str, str | None]:
    """Packs, as most contraceptives are, have their brand nowhere but in their name."""
    meanings = defaultdict(set)
    for product in products:
        if len(product) <= _LONGEST_PRODUCT and (match := _PRODUCT.fullmatch(product)):
            parts = [name_words(part) for part in _STRENGTH.split(match[1])[:-1]]
            found = [_ending(part, drugs) for part in parts if part[-2:] != ["inert", "ingredients"]]
            meanings[name_key(match[2])].add(joined(found) if all(found) else None)
    return {brand: found.pop() for brand, found in meanings.items() if len(found) == 1}


def _ending(spelled: list[str], drugs: dict[str, str | None]) -> str | None:
    """The ingredient that these words end in."""
    for name in (spelled, without_salts(spelled)):
        for key in (" ".join(name[first:]) for first in range(len(name))):
            known = shipped_entries().get(key)
            if key not in SALTS and (drug := drugs.get(key) or (known and known.drug)):
                return drug
    return None


def _ingredient(name: str) -> str:
    """Under the shipped list's name, so that one drug does not get two."""
    spelled = name_words(name)
    for key in (" ".join(spelled), " ".join(without_salts(spelled))):
        if known := shipped_entries().get(key):
            return known.drug or name
    return capitalized(name)
