"""The cells of a case that a reviewer may change, and the check that tells which of them were."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from mcn_lib.files import storage
from mcn_lib.files.cells import BadCell, term_of
from mcn_lib.posts.values import as_flag
from mcn_lib.reporting.cases.reading import GROUNDS, LACK_OF_EFFECT, OUTCOMES, UNCERTAIN
from mcn_lib.reporting.patients import sex_of
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.choosing import ConceptChooser

FLAGS = ("serious", "pregnancy", "overdose", "misuse", "carer", "stopped", "lack_of_effect")
FREE_TEXT = ("age", "dose", "onset")
_LISTS = ("reactions", "why_serious", "other_drugs", "stop_reason")
CORRECTABLE = (*FLAGS, *_LISTS, *FREE_TEXT, "sex", "outcome")

_WORDS_OF = {"why_serious": (*GROUNDS.values(), "other"), "stop_reason": (LACK_OF_EFFECT, "Cost", "Other")}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]?"
_DATE = re.compile(rf"\d+[-. ]+{_MONTH}|{_MONTH}[- ]\d+|\d+([-/.])\d+\1\d+(?:[ T][\d:]+)?", re.IGNORECASE)
_OF_A_CELL = 4
_CHECK = re.compile(rf"k([0-9a-f]+)-(\d+)-([0-9a-f]{{{_OF_A_CELL * len(CORRECTABLE)}}})")
# A spreadsheet saves TRUE and FALSE in its own language.
_TRUTHS = dict.fromkeys(("wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"), True)
_TRUTHS |= dict.fromkeys(("falsch", "faux", "falso", "onwaar"), False)


class Check(NamedTuple):
    wording: str
    """Of the post that was reviewed."""
    decisions: int
    """How many the case had had when the sheet was written."""
    changed: list[str]


def check_of(wording: str, decisions: int, row: Mapping[str, Any]) -> str:
    return f"k{wording}-{decisions}-{''.join(_mark(name, row[name]) for name in CORRECTABLE)}"


def read_check(row: Mapping[str, str]) -> Check:
    if not (found := _CHECK.fullmatch(term_of(row["check"]))):
        raise BadCell("has lost its `check`. Leave that column as mcn review wrote it.")
    marks = dict(zip(CORRECTABLE, re.findall("." * _OF_A_CELL, found[3]), strict=True))
    changed = [name for name in CORRECTABLE if name in row and _mark(name, row[name]) != marks[name]]
    return Check(found[1], int(found[2]), changed)


def is_a_date(name: str, row: Mapping[str, str]) -> bool:
    """A spreadsheet that opens a CSV makes one of an age of 7-12, or a dose of 1/2."""
    return name in FREE_TEXT and bool(_DATE.fullmatch(term_of(row[name])))


class CellReader:
    """Only age, dose, onset and drugs are free text, so that no reviewer's words reach a file made for sharing."""

    def __init__(self, terminology: Terminology) -> None:
        self._concepts, self._chooser = terminology.by_id, ConceptChooser(terminology)

    def value(self, name: str, row: Mapping[str, str]) -> Any:
        cell = _plain(name, row[name])
        items = [item.strip() for item in cell.split(";") if item.strip()]
        if name in FLAGS:
            flag = _one_of(name, cell, {"true": "True", "false": "False"}, "yes, no")
            return flag == "True" if flag or name == "serious" else None
        if name == "sex":
            return sex_of(cell) or _one_of(name, cell, {}, "female, male")
        if name == "outcome":
            return _one_of(
                name, cell, {word: word for word in OUTCOMES.values()}, ", ".join(OUTCOMES.values())
            )
        if name == "reactions":
            return [self._id_of(item, row) for item in items]
        if name in _WORDS_OF:
            return [self._reason(name, item, row) for item in items]
        return items if name in _LISTS else cell or None

    def _id_of(self, item: str, row: Mapping[str, str]) -> str:
        """One of the row's own comes first, since several concepts may have its name."""
        ids = (written.strip() for written in row.get("concept_ids", "").split(";"))
        own = (id_ for id_ in ids if id_ in self._concepts and self._concepts[id_].name == item)
        return next(own, None) or self._chooser.one_of(item)

    def _reason(self, name: str, item: str, row: Mapping[str, str]) -> str:
        known = {word.casefold(): word for word in _WORDS_OF[name]}
        if item.casefold() in known:
            return known[item.casefold()]
        try:
            concept = self._concepts[self._id_of(item.removesuffix(UNCERTAIN), row)]
        except BadCell:
            raise BadCell(
                f"has {item[:40]!r} for {name}. Write a concept's name, or {', '.join(known.values())}."
            ) from None
        return concept.name + UNCERTAIN * item.endswith(UNCERTAIN)


def _one_of(name: str, cell: str, allowed: Mapping[str, str], advice: str) -> str | None:
    if cell and cell.casefold() not in allowed:
        raise BadCell(f"has {cell[:40]!r} for {name}. Write {advice}, or nothing.")
    return allowed.get(cell.casefold())


def _mark(name: str, value: Any) -> str:
    return storage.digest(_plain(name, value).casefold())[:_OF_A_CELL]


def _plain(name: str, value: Any) -> str:
    written = "" if value is None else str(value)
    cell = term_of(re.sub(r"\s*\n\s*", "; ", written.strip()) if name in _LISTS else written).removeprefix(
        "'"
    )
    flag = _TRUTHS.get(cell.lower(), as_flag(cell)) if name in FLAGS else None
    return cell if flag is None else str(flag)
