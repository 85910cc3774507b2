"""CSV, TSV, workbooks, and plain text with a post a line."""

from collections.abc import Iterator
from functools import partial

from mcn_lib.files.broken_rows import CUT_SHORT
from mcn_lib.files.delimited import TOO_LONG, read_delimited
from mcn_lib.files.limits import MAX_ROW_CHARS
from mcn_lib.files.lines import raw_lines
from mcn_lib.files.rows import Table
from mcn_lib.files.source import Source
from mcn_lib.files.workbooks import open_workbook, read_sheet, visible_sheets
from mcn_lib.posts.columns import mapped_names, missing_column, score_header, word_columns
from mcn_lib.posts.records import Item, Record, Unreadable
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.posts.values import WRONG_ENCODING


def read_csv(source: Source, settings: PostsSettings, suffix: str) -> Iterator[Item]:
    recognize, words = partial(score_header, settings=settings), partial(word_columns, settings=settings)
    table = read_delimited(raw_lines(source), suffix, recognize, settings.backslash_escapes, words)
    return _records(table, source, settings)


def read_workbook(source: Source, settings: PostsSettings) -> Iterator[Item]:
    with open_workbook(source) as workbook:
        sheets = visible_sheets(workbook)
        if settings.sheet is not None:
            sheets = [sheet for sheet in workbook.worksheets if sheet.title.lower() == settings.sheet.lower()]
            if not sheets:
                names = ", ".join(workbook.sheetnames)
                raise source.error(f"has no sheet {settings.sheet}, which posts.sheet names. It has {names}.")
        table = read_sheet(
            sheets, source, partial(score_header, settings=settings), "Choose with posts.sheet."
        )
        yield from _records(table, source, settings)


def read_text(source: Source, settings: PostsSettings, span: tuple[int, int] | None) -> Iterator[Item]:
    names = tuple(mapped_names("text", settings)[:1]) or ("text",)
    for number, line in raw_lines(source, span):
        position = number + (span[0] if span else 0)
        if len(line) > MAX_ROW_CHARS:
            yield Unreadable(position, f"the row {TOO_LONG}")
        elif "\0" in line:
            yield Unreadable(position, f"{source} {WRONG_ENCODING}")
        elif line.strip():
            yield Record(position, names, (line.rstrip("\r\n"),))


def _records(table: Table | None, source: Source, settings: PostsSettings) -> Iterator[Item]:
    if table is None:
        raise source.error(f"{missing_column('text', settings)} If it has no header, add one.")
    names = tuple(table.header)
    for row in table.rows:
        if row.fault is None:
            yield Record(row.line, names, row.cells)
            continue
        is_escaped = '\\"' in row.cells[0] and not settings.backslash_escapes
        fault = row.fault + " (see posts.backslash_escapes)" * is_escaped
        if row.fault in CUT_SHORT:
            raise source.error(f"{fault}. Mend it, or export it again.", row.line)
        yield Unreadable(row.line, f"the row {fault}")
