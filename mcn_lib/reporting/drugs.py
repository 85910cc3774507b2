"""Drug names, in a post's `drug` column or in its text, as their ingredients."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from mcn_lib.text.spans import Span, covered
from mcn_lib.text.spelling import english_words
from mcn_lib.text.tokens import Token, phrase_key, word_set, words

_JOINER = " + "
_SEVERAL_DRUGS = re.compile(r"[;|\n]")
_SEVERAL_INGREDIENTS = re.compile(r",(?!\d)|[/+&]|\b(?:and|with)\b", re.IGNORECASE)
_BRACKETS = re.compile(r"\([^()]*\)")
_DOSE = re.compile(
    r"\b\d[\d.,]*\s?(?:(?:mg|mcg|g|ml|iu|units?)\b|%)(?:\s?/\s?[\d.]*\s?(?:ml|g|hr?|dose)\b)?", re.I
)
_FORMS = word_set(
    """oral topical cream gel ointment injection syringe tablet tablets capsule capsules solution suspension patch
    extended delayed release er xr xl sr cr hr sublingual buccal"""
)
_NO_DRUG = word_set("na none null nan unknown other") | {"", "n a"}
_NOT_IN_TEXT = word_set("generics generic cortisol hana armour whey sulfur")
_OF_THE_BODY = word_set("deficiency deficient level levels resistance resistant")
_PATIENT_PAGES = ("medline_plus_id", "nhs_url", "wikipedia_url")
_CLASSES_OF_DRUG = ("D26", "D27")
_LONGEST_NAME = 200


class Named(NamedTuple):
    span: Span
    drug: str


class DrugNames:
    """A drug is its ingredients in alphabetical order, or where the library lacks it, its name as given."""

    def __init__(self, own_names: Mapping[str, str | None]) -> None:
        self._own = {phrase_key(name): drug and _drug_of(drug) for name, drug in own_names.items()}
        self._own_lengths = sorted({len(name.split()) for name in self._own}, reverse=True)

    def of_column(self, value: str | None) -> list[str]:
        drugs = (self.of_name(name) for name in _SEVERAL_DRUGS.split(value or ""))
        return sorted({drug for drug in drugs if drug})

    def of_name(self, name: str) -> str | None:
        spelled = words(name[:_LONGEST_NAME])
        if " ".join(spelled) in _NO_DRUG:
            return None
        if self._own and (own := list(self._own_names_in(spelled))):
            known = [self._own[key] for _, key in own]
            rest = [word for i, word in enumerate(spelled) if not any(s.first <= i < s.last for s, _ in own)]
            known += [_drug_of(entry["name"]) for entry, _, _ in _find(rest)]
            return _JOINER.join(sorted({i for drug in known if drug for i in ingredients(drug)})) or None
        return _drug_of(name[:_LONGEST_NAME])

    def in_text(self, tokens: Sequence[Token]) -> list[Named]:
        spelled = [token.text for token in tokens]
        own = list(self._own_names_in(spelled))
        found = {span: drug for span, key in own if (drug := self._own[key])}
        taken = covered(span for span, _ in own)
        for entry, first, last in _find(spelled):
            is_free = taken.isdisjoint(range(first, last))
            is_measured = not _OF_THE_BODY.isdisjoint(spelled[last : last + 1])
            if is_free and not is_measured and _names_a_drug(spelled[first:last], entry):
                found.setdefault(Span(first, last), _drug_of(entry["name"]))
        return [Named(*item) for item in sorted(found.items())]

    def _own_names_in(self, spelled: Sequence[str]) -> Iterator[tuple[Span, str]]:
        for length in self._own_lengths:
            for first in range(len(spelled) - length + 1):
                if (key := " ".join(spelled[first : first + length])) in self._own:
                    yield Span(first, first + length), key


def ingredients(drug: str) -> set[str]:
    return set(drug.split(_JOINER))


@cache
def _drug_of(name: str) -> str:
    """Twice, since the library's own name for a brand can be a mixture, or hold a route."""
    return _JOINER.join(
        sorted({inner for outer in _ingredients_in(name) for inner in _ingredients_in(outer)})
    )


def _ingredients_in(name: str) -> list[str]:
    plain = _DOSE.sub(" ", _BRACKETS.sub(" ", name))
    parts = [_without_forms(part) for part in _SEVERAL_INGREDIENTS.split(plain)]
    known = [_library_names(part) for part in parts]
    if not any(known):
        # As in "Sprix (ketorolac)".
        in_brackets = [found for inner in _BRACKETS.findall(name) for found in _library_names(words(inner))]
        return in_brackets or [string.capwords(" ".join(_without_forms(plain) or words(name)))]
    unknown = [" ".join(part) for part, names in zip(parts, known, strict=True) if not names]
    others = (string.capwords(part) for part in unknown if any(map(str.isalpha, part)))
    return [*(name for names in known for name in names), *others]


def _without_forms(name: str) -> list[str]:
    return [word for word in words(name) if word not in _FORMS]


def _library_names(spelled: list[str]) -> list[str]:
    """One for each place, where a name has several meanings."""
    at_place: dict[int, str] = {}
    for entry, first, _ in _find(spelled):
        if not _is_a_class(entry):
            at_place.setdefault(first, entry["name"])
    return list(at_place.values())


def _names_a_drug(spelled: Sequence[str], entry: Mapping[str, Any]) -> bool:
    """The library also lists classes of drug, foods and laboratory chemicals, some as everyday words: "at 10"."""
    if _is_a_class(entry) or " ".join(spelled) in _NOT_IN_TEXT:
        return False
    is_everyday = all(word in english_words() or word.isdigit() or len(word) < 4 for word in spelled)
    return not is_everyday or any(page in entry for page in _PATIENT_PAGES)


def _is_a_class(entry: Mapping[str, Any]) -> bool:
    trees = entry.get("mesh_tree") or ()
    return "drugbank_id" not in entry and any(tree.startswith(_CLASSES_OF_DRUG) for tree in trees)


def _find(spelled: list[str]) -> list[tuple[dict[str, Any], int, int]]:
    """By exact spelling, in the library's own dictionary. Its fuzzy and online look-ups stay off."""
    from drug_named_entity_recognition import find_drugs  # takes seconds

    return [match for match in find_drugs(spelled) if "name" in match[0]]
