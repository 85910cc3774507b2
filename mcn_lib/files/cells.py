"""Terms and ids, as typed or as a spreadsheet left them."""

import re
import unicodedata
from collections.abc import Iterable

# A decimal mark or a plus sign is required, since 1e5 is a valid id on Reddit.
_ROUNDED = re.compile(r"\d[.,]\d+e\+?\d+|\de\+\d+", re.IGNORECASE)

ROUNDED_ADVICE = "The lost digits cannot be recovered: export it again with the id column formatted as text."
ZEROED_IDS = f"has long ids whose last digits a spreadsheet has turned to zeros. {ROUNDED_ADVICE}"
_KEPT_DIGITS = 15

# What is left of a cell that Excel took for a formula, such as one that starts with a dash.
FORMULA_ERRORS = frozenset(
    ("#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A", "#SPILL!", "#ERROR!")
)

# pandas writes 932006.0 in a column that has gaps, and a spreadsheet's number format 932006.00 or 932006,00.
_WHOLE_FLOAT = re.compile(r"(\d+)(?:\.0+|,00?)")
_THOUSANDS = re.compile(r"\d{1,3}([, '’]\d{3})+(\.0+|,00?)?|\d{1,3}(\.\d{3})+,00?")
_THOUSANDS_POINTS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_DOTTED = re.compile(r"\d+(\.\d+)+")


class BadCell(ValueError):
    """The message continues a sentence that starts with the file and line."""


def is_rounded_id(value: str) -> bool:
    """Whether it is in scientific notation, such as 1.23E+17."""
    return _ROUNDED.fullmatch(value) is not None


def zeroed_digits(ids: Iterable[str]) -> int:
    """How many digits the ids have past those that a spreadsheet keeps, if all are zeros. Else 0."""
    long = {id_ for id_ in map(str.strip, ids) if len(id_) > _KEPT_DIGITS and id_.isdigit()}
    # One that was round already, such as the first of a block, shows nothing.
    ends = "".join(id_[_KEPT_DIGITS:] for id_ in long if id_[_KEPT_DIGITS - 3 :].strip("0"))
    return 0 if ends.strip("0") else len(ends)


def number_text(number: float) -> str:
    """A float as text: whole ones with no decimals, and those with more digits than it keeps as 1.23E+17."""
    if abs(number) >= 1e15:
        return f"{number:.14E}"
    return str(int(number)) if number == int(number) else repr(number)


def term_of(cell: str) -> str:
    """With single plain spaces and composed accents, which a paste or a Mac may have changed."""
    term = unicodedata.normalize("NFC", " ".join(cell.split()))
    if term in FORMULA_ERRORS:
        raise BadCell(f"has the spreadsheet error {term}. Format its column as text.")
    return term


def terms_of(cell: str) -> list[str]:
    """A cell lists terms between bars, or one a line."""
    return list(filter(None, map(term_of, re.split(r"[|\r\n]", cell))))


def without_decimals(value: str, min_digits: int = 5) -> str:
    """The whole number, if that is what was written. A short one, such as ICD-9's 250.0, is a real code."""
    match = _WHOLE_FLOAT.fullmatch(value)
    if not match or len(match[1]) < min_digits:
        return value
    # Having been a float, a long one has lost digits, which its scientific form shows.
    digits = match[1]
    return digits if len(digits) <= 15 else f"{digits[0]}.{digits[1:15]}E+{len(digits) - 1}"


def concept_id_of(cell: str) -> str:
    written = term_of(cell)
    if is_rounded_id(value := without_decimals(written)):
        raise BadCell(f"has the id {written}, which a spreadsheet has rounded. {ROUNDED_ADVICE}")
    if _THOUSANDS.fullmatch(value):
        raise BadCell(f"has the id {value}, with thousands separators. Format its column as text.")
    return value


def with_thousands_points(ids: Iterable[str]) -> str | None:
    """An id such as 932.006, unless another, such as 250.01, shows that points belong in these ids."""
    dotted = list(filter(_DOTTED.fullmatch, ids))
    return dotted[0] if dotted and all(map(_THOUSANDS_POINTS.fullmatch, dotted)) else None
