"""Which format a file is in, and the reader for it."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from mcn_lib.files.delimited import read_delimited, split_line
from mcn_lib.files.limits import MAX_TITLE_ROWS
from mcn_lib.files.lines import open_text
from mcn_lib.files.rows import filled
from mcn_lib.files.source import Source
from mcn_lib.files.unpacking import PACKED, content_suffix, open_bytes
from mcn_lib.files.workbooks import WORKBOOKS
from mcn_lib.posts.arrow_rows import read_parquet
from mcn_lib.posts.columns import score_header
from mcn_lib.posts.json_files import ASSIGNMENT, read_json, read_json_lines
from mcn_lib.posts.records import Item
from mcn_lib.posts.settings import Format, PostsSettings
from mcn_lib.posts.stack_exchange import read_stack_exchange
from mcn_lib.posts.table_files import read_csv, read_text, read_workbook

BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".jl"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys(WORKBOOKS, "xlsx"),
    ".json": "json",
    ".csv": "csv",
    ".xml": "stackexchange",
}
_ARCHIVES = (".7z", ".rar", ".tar", ".tgz")
_HEAD_CHARS = 1 << 20
_OPENS_JSON = re.compile(r'(\[\s*)?\{\s*"')


def recognize(source: Source, settings: PostsSettings) -> Format | None:
    """None for a file with nothing in it."""
    suffix = content_suffix(source)
    if suffix in _ARCHIVES:
        raise source.error("is an archive of a kind that is not read. Unpack it first.")
    named = settings.format or BY_SUFFIX.get(suffix)
    with open_bytes(source) as stream:
        magic = stream.read(4)
    if not magic:
        return None
    if named in ("xlsx", "parquet") or (named is None and magic == b"PAR1"):
        if source.member or source.suffix in PACKED:
            raise source.error("is packed twice, since its format is itself packed. Unpack it first.")
        return named or "parquet"
    if magic.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise source.error("is packed or is a workbook, but its name does not say so. Give it its extension.")
    with open_text(source) as text:
        head = text.read(_HEAD_CHARS).removeprefix("\ufeff")
    if "\0" in head[:8]:  # no text starts so, and no later line would be readable either
        raise source.error(source.wrong_encoding)
    if not head.strip() and len(head) < _HEAD_CHARS - 1:
        return None
    return settings.format or _by_content(head.lstrip(), named, source, settings)


def _by_content(head: str, named: Format | None, source: Source, settings: PostsSettings) -> Format:
    """Extensions are loose: `.json` often holds lines, `.txt` a table, and Reddit's dumps have none."""
    if ASSIGNMENT.match(head):
        return "json"
    if named in ("json", "jsonl") or (named in (None, "text") and _OPENS_JSON.match(head)):
        return _json_kind(head, named)
    if named in (None, "text") and head.startswith(("<?xml", "<posts>")):
        return "stackexchange"
    if named in (None, "text"):
        lines = list(islice(io.StringIO(head, newline=""), MAX_TITLE_ROWS + 1))
        # People type commas but not tabs, so between tabs one known name is enough.
        tabbed = (split_line(line, "\t") for line in lines)
        if any(filled(cells) > 1 and score_header(cells, settings) for cells in tabbed) or read_delimited(
            enumerate(lines, 1), ".tsv", partial(_plain_header, settings=settings)
        ):
            return "tsv"
    if named is None:
        raise source.error("is in no format that can be told from its name or its start. Set posts.format.")
    return named


def _plain_header(cells: Sequence[str], settings: PostsSettings) -> int:
    # A post may well read "review, please", so it takes two known names to make a text file a table.
    score = score_header(cells, settings)
    return score if score > 1 else 0


def _json_kind(head: str, named: Format | None) -> Format:
    first, *later = (line.rstrip() for line in re.split(r"[\r\n]+", head, maxsplit=3))
    if first in ("{", "[") or re.match(r"\[\s*[{\]]", first):
        return "json"
    if named == "jsonl":
        return "jsonl"
    if not any(later):  # one line, which may be of any length
        return "json"
    # A broken first line must not hide the good ones after it.
    lines = [first] if first.endswith(("[", "{", ",")) else [first, *later[:2]]
    return "jsonl" if any(map(_is_object, lines)) else "json"


def _is_object(line: str) -> bool:
    try:
        return line.startswith("{") and isinstance(json.loads(line, strict=False), dict)
    except (ValueError, RecursionError):
        return False


def read_items(
    source: Source, kind: Format, settings: PostsSettings, span: tuple[int, int] | None = None
) -> Iterator[Item]:
    match kind:
        case "jsonl":
            return read_json_lines(source, settings, span)
        case "text":
            return read_text(source, settings, span)
        case "parquet":
            return read_parquet(source, settings, span)
        case "json":
            return read_json(source, settings)
        case "xlsx":
            return read_workbook(source, settings)
        case "stackexchange":
            return read_stack_exchange(source)
        case "csv" | "tsv":
            return read_csv(source, settings, f".{kind}")
