"""Small tables with a header row."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from mcn_lib.files.broken_rows import CUT_SHORT
from mcn_lib.files.cells import ZEROED_IDS, zeroed_digits
from mcn_lib.files.delimited import read_delimited
from mcn_lib.files.limits import MAX_TITLE_ROWS
from mcn_lib.files.lines import checked_lines, find_source
from mcn_lib.files.rows import column_key
from mcn_lib.files.storage import Location
from mcn_lib.files.unpacking import content_suffix
from mcn_lib.files.workbooks import WORKBOOKS, open_workbook, read_sheet, visible_sheets


def read_records(
    location: Location,
    what: str,
    required: Sequence[str],
    encoding: str | None = None,
    *,
    optional: Sequence[str] = (),
    setting: str | None = "terminology.encoding",
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number, and its cells by lower-case column name, from CSV, TSV or xlsx.

    A column in `required` or `optional` has that name however the file spells it: `Concept ID`, `conceptId`.
    """
    source = find_source(location, what, encoding, setting)
    known = {column_key(name): name for name in (*required, *optional)}
    fewest_missing = list(required)

    def recognize(cells: Sequence[str]) -> int:
        nonlocal fewest_missing
        keys = set(map(column_key, cells))
        missing = [name for name in required if column_key(name) not in keys]
        fewest_missing = min(fewest_missing, missing, key=len)
        return 0 if missing or not any(keys) else max(len(keys & known.keys()), 1)

    suffix = content_suffix(source)
    with ExitStack() as stack:
        if suffix in WORKBOOKS:
            sheets = visible_sheets(stack.enter_context(open_workbook(source)))
            table = read_sheet(sheets, source, recognize, "Hide or remove the others.")
        else:
            table = read_delimited(enumerate(checked_lines(source), 1), suffix, recognize)
        if table is None:
            raise source.error(
                f"has no column {', '.join(fewest_missing or required)}. It needs a header that names "
                f"{' and '.join(required)}, under at most {MAX_TITLE_ROWS} other rows."
            )
        names = [known.get(column_key(cell), cell.lower()) for cell in table.header]
        if repeated := [name for name in known.values() if names.count(name) > 1]:
            raise source.error(f"has more than one column {repeated[0]}. Rename or remove the others.")
        ids = []
        for row in table.rows:
            if row.fault:
                remedy = "" if row.fault in CUT_SHORT else " Put quotes around a cell that holds a delimiter."
                raise source.error(f"{row.fault}.{remedy}", row.line)
            cells = dict(zip(names, row.cells, strict=True))
            ids.append(cells.get("concept_id", ""))
            yield row.line, cells
        if zeroed_digits(ids) >= 3:  # which one table in a thousand with so few long ids has by chance
            raise source.error(ZEROED_IDS)
