"""Rows as CSV or xlsx, in which text stays text."""

import csv
import io
import logging
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from upath import UPath

from mcn_lib.files import storage

log = logging.getLogger("mcn")

MOST_XLSX_ROWS = 1_048_575

_MOST_XLSX_CHARS = 32_767
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# XML cannot hold these, so the format spells them as _x0001_, and must then escape that spelling too.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = {
    **dict.fromkeys(("sentence", "example"), 90),
    **dict.fromkeys(
        ("name", "groups", "reason", "reactions", "reaction_words", "suggestion", "correction"), 36
    ),
    **dict.fromkeys(("phrase", "text", "why_serious", "serious_words", "unlabelled", "stop_reason"), 30),
    **dict.fromkeys(
        ("drug", "case_id", "condition", "dose", "onset", "other_drugs", "title", "url", "status"), 24
    ),
    **{f"candidate_{number}": 36 for number in range(2, 6)},
}
_WIDTH_OF_A_POST = 100


def write_rows(
    path: UPath,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    guard_formulas: bool = True,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """`choices` names the columns that a person fills in, each with the values to offer."""
    storage.make_folder(path.parent)
    with storage.replacing(path) as stream:
        if path.suffix.lower() == ".csv":
            _write_csv(stream, columns, rows, guard_formulas)
        else:
            _write_workbook(stream, columns, rows, choices or {})


def _write_csv(stream: IO[bytes], columns: Sequence[str], rows: Iterable[Sequence[Any]], guard: bool) -> None:
    def guarded(value: Any) -> Any:
        return f"'{value}" if guard and isinstance(value, str) and _FORMULA.match(value) else value

    # Excel takes a file with no byte order mark for the local code page.
    with io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(map(guarded, columns))
        writer.writerows(map(guarded, row) for row in rows)


def _write_workbook(
    stream: IO[bytes],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    choices: Mapping[str, Sequence[str]],
) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("mcn")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(columns, 1):
        letter = get_column_letter(number)
        is_a_post = name == "text" and "title" in columns
        width = _WIDTH_OF_A_POST if is_a_post else _WIDTHS.get(name, max(len(name) + 4, 12))
        sheet.column_dimensions[letter].width = width
        if offered := choices.get(name):
            cells = f"{letter}2:{letter}{MOST_XLSX_ROWS}"
            sheet.data_validations.append(DataValidation("list", f'"{",".join(offered)}"', sqref=cells))
    cut, at_the_top, wrapped = 0, Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)

    def cell(value: Any, font: Font | None = None) -> Any:
        nonlocal cut
        if isinstance(value, int) and abs(value) >= 10**15:  # more digits than a spreadsheet's number keeps
            value = str(value)
        if value is None:
            return None
        if not isinstance(value, str):
            other = WriteOnlyCell(sheet, value)
            other.alignment = at_the_top
            return other
        escaped = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        units = escaped.encode("utf-16-le")
        cut += len(units) > 2 * _MOST_XLSX_CHARS
        text = WriteOnlyCell(sheet, units[: 2 * _MOST_XLSX_CHARS].decode("utf-16-le", "ignore"))
        # The quote prefix keeps it text even when a person edits the cell.
        text.data_type, text.quotePrefix = "s", bool(_FORMULA.match(value))
        if len(value) <= 255:  # older versions of Excel show a longer one in this format as ####
            text.number_format = "@"
        text.alignment = wrapped
        if font:
            text.font = font
        return text

    sheet.append([cell(name, Font(bold=True)) for name in columns])
    last_row = 1
    for row in rows:
        sheet.append(list(map(cell, row)))
        last_row += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(max(len(columns), 1))}{last_row}"
    # A zip's writer goes back to each header, which a Databricks volume refuses.
    with tempfile.TemporaryFile() as local:
        workbook.save(local)
        local.seek(0)
        shutil.copyfileobj(local, stream)
    if cut:
        log.warning(
            "%d cells were cut to a workbook's limit of %d characters. CSV has none.", cut, _MOST_XLSX_CHARS
        )
