"""The dictionary of drug-named-entity-recognition, with its drugs as ingredients."""

import bz2
import pickle
import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from typing import Any

from mcn_lib.reporting.drugs.entries import Entry, InText, capitalized, is_everyday, joined, name_key
from mcn_lib.reporting.drugs.forms import FORMS, SALTS, without_salts
from mcn_lib.reporting.drugs.shipped import shipped_entries
from mcn_lib.text.tokens import word_set

_DICTIONARY = "drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2"
# The rest are chemical formulas and catalogue entries, which nobody types.
_TYPABLE = re.compile(r"[a-z0-9]+(?:[ -][a-z0-9]+){0,2}")
_BRACKETS = re.compile(r"\([^()]*\)")
_SEVERAL = re.compile(r", |/| and | with |-(?=.* combination$)")
_BIOLOGIC_SUFFIX = re.compile(r"(?<=mab|ept|ase|usp)-[a-z]{4}$")
_SEVERAL_DRUGS = re.compile(r"(?:[elnrtcd]s|therapy|, combined)$")
# Words that the library has by accident, and substances that posts name as the body's own.
_NO_NAMES = word_set("generic generics spansule aromatase phospholipids") | {"vitamin b"}
_PRESCRIBED = ("medline_plus_id", "nhs_url")
_CLASSES_OF_DRUG = ("D26", "D27")


@cache
def library_entries() -> dict[str, Entry]:
    # Importing the library would take seconds more, to index what is not used here.
    with bz2.open(str(distribution("drug-named-entity-recognition").locate_file(_DICTIONARY))) as stream:
        dictionary = pickle.load(stream)
    facts = dictionary["drug_canonical_to_data"]
    meant = {name: meanings[0] for name, meanings in dictionary["drug_variant_to_canonical"].items()}
    drugs = {name: _drug(name, meant) for name, known in facts.items() if _is_a_drug(known)}
    entries, unwanted = {}, FORMS | SALTS | _NO_NAMES
    for name, meaning in meant.items():
        key = name.replace("-", " ")
        if not _TYPABLE.fullmatch(name) or key in unwanted or _hides_a_shipped(key, name == meaning):
            continue
        if drug := drugs.get(meaning):
            is_prescribed = any(page in facts[meaning] for page in _PRESCRIBED)
            in_text = _in_text(key, is_prescribed or "wikipedia_url" in facts[meaning])
            is_common = is_prescribed and in_text == "always" and name == meaning
            entries[key] = Entry(drug, "library", in_text, is_common)
        elif key.isalpha():
            # Known, so that it is not taken for a misspelling.
            entries[key] = Entry(capitalized(key), "as given", "never")
    return entries


def _hides_a_shipped(key: str, is_own_name: bool) -> bool:
    """A longer name wins, and the library gives a brand's other products the brand's one ingredient."""
    shipped, spelled = shipped_entries(), key.split()
    if not any(word in shipped and shipped[word].in_text == "always" for word in spelled):
        return False
    return not is_own_name or " ".join(without_salts([w for w in spelled if w not in FORMS])) in shipped


def _is_a_drug(facts: Mapping[str, Any]) -> bool:
    is_a_class = "drugbank_id" not in facts and any(
        tree.startswith(_CLASSES_OF_DRUG) for tree in facts.get("mesh_tree") or ()
    )
    return "name" in facts and not is_a_class and not _SEVERAL_DRUGS.search(facts["name"].lower())


def _in_text(key: str, is_well_known: bool) -> InText:
    """The library also lists foods, the body's own substances and laboratory chemicals."""
    if is_everyday(key):
        return "if taken" if is_well_known and len(key) > 5 else "never"
    return "always" if is_well_known and len(key) > 5 else "if taken"


def _drug(name: str, meant: Mapping[str, str]) -> str | None:
    """The library's own name for a drug can be a mixture, or hold a salt or a route."""
    if known := shipped_entries().get(name if name.isalpha() else name_key(name)):
        return known.drug
    plain = _BRACKETS.sub(" ", name).strip(" ,")
    named = [part for part in _SEVERAL.split(plain) if not FORMS.issuperset(part.split())]
    parts = [_ingredient(part.removeprefix("and "), meant) for part in named]
    return joined(parts) if parts and all(parts) else capitalized(" ".join(plain.split()) or name)


def _ingredient(part: str, meant: Mapping[str, str]) -> str | None:
    spelled = [word for word in _BIOLOGIC_SUFFIX.sub("", part.strip()).split() if word not in FORMS]
    whole, bare = " ".join(spelled), " ".join(without_salts(spelled))
    for name in (whole, bare):
        if known := shipped_entries().get(name if name.isalpha() else name_key(name)):
            return known.drug
    return next((capitalized(name) for name in (bare, whole) if name in meant), None)
