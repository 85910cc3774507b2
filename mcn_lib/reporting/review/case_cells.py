"""The cells of a case that a reviewer may change, and the check that tells which of them were."""

import re
from collections.abc import Mapping
from typing import Any

from mcn_lib.files import storage
from mcn_lib.files.cells import BadCell, term_of
from mcn_lib.posts.values import as_flag
from mcn_lib.reporting.patients import sex_of
from mcn_lib.terminology.choosing import ConceptChooser

FLAGS = ("serious", "pregnancy", "overdose", "misuse", "carer", "stopped", "lack_of_effect")
FREE_TEXT = ("age", "dose", "onset")
_LISTS = ("reactions", "why_serious", "other_drugs", "stop_reason")
CORRECTABLE = (*FLAGS, *_LISTS, *FREE_TEXT, "sex", "outcome")

_OF_A_CELL = 4
_CHECK = re.compile(rf"k([0-9a-f]+)-([0-9a-f]{{{_OF_A_CELL * len(CORRECTABLE)}}})")
# A spreadsheet saves TRUE and FALSE in its own language.
_TRUTHS = dict.fromkeys(("wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"), True)
_TRUTHS |= dict.fromkeys(("falsch", "faux", "falso", "onwaar"), False)


def check_of(wording: str, row: Mapping[str, Any]) -> str:
    return f"k{wording}-{''.join(_mark(name, row[name]) for name in CORRECTABLE)}"


def read_check(row: Mapping[str, str]) -> tuple[str, list[str]]:
    """The wording of the post that was reviewed, and the cells that were changed."""
    if not (found := _CHECK.fullmatch(term_of(row["check"]))):
        raise BadCell("has lost its `check`. Leave that column as mcn review wrote it.")
    marks = dict(zip(CORRECTABLE, re.findall("." * _OF_A_CELL, found[2]), strict=True))
    return found[1], [name for name in CORRECTABLE if name in row and _mark(name, row[name]) != marks[name]]


def corrected(name: str, row: Mapping[str, str], chooser: ConceptChooser, names: Mapping[str, str]) -> Any:
    """`names` has the ids of the reactions that were there, by name, since a name may have several."""
    cell = _plain(name, row[name])
    items = [item.strip() for item in cell.split(";") if item.strip()]
    if name in FLAGS:
        if cell not in ("", "True", "False"):
            raise BadCell(f"has {cell[:40]!r} for {name}. Write yes, no, or nothing.")
        return cell == "True" if cell or name == "serious" else None
    if name == "reactions":
        return [names.get(item.casefold()) or chooser.one_of(item) for item in items]
    if name == "sex" and cell and not sex_of(cell):
        raise BadCell(f"has {cell[:40]!r} for sex. Write female, male, or nothing.")
    return items if name in _LISTS else sex_of(cell) if name == "sex" else cell or None


def _mark(name: str, value: Any) -> str:
    return storage.digest(_plain(name, value).casefold())[:_OF_A_CELL]


def _plain(name: str, value: Any) -> str:
    written = "" if value is None else str(value)
    cell = term_of(re.sub(r"\s*\n\s*", "; ", written.strip()) if name in _LISTS else written).removeprefix(
        "'"
    )
    flag = _TRUTHS.get(cell.lower(), as_flag(cell)) if name in FLAGS else None
    return cell if flag is None else str(flag)
