"""A table as plain Parquet: a file for each part, replaced in one step."""

import io
import re

import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.lock import Lock
from mcn_lib.scoring.tables import Table
from mcn_lib.spark.frames import write_parts

# It has no rows, and lets an empty table open. Readers take the types from the first file by name.
_COLUMNS_FILE = "columns.parquet"
_OWN_NAMES = re.compile(r"part-\d+\.parquet|\..+\.[0-9a-f]{32}")


def publish(table: Table, draft: Draft, lock: Lock) -> None:
    """Writes each part that is missing, damaged or older than the record's."""
    publish_file(table.folder / _COLUMNS_FILE, table.schema.empty_table())
    sizes, published = storage.contents(table.folder), table.published() or {}

    def note(part: int) -> dict[str, object]:
        return {"from": table.sources[part], "size": sizes.get(_name(part))}

    if stale := [part for part in table.sources if published.get(part) != note(part)]:
        staged = draft.folder / table.folder.name
        write_parts(table.rows(draft, stale), staged, len(stale), table.order)
        files = draft.record.files_by_part(staged)
        for part in stale:
            [path], [sizes[_name(part)]] = draft.record.paths([files[part]]), files[part].values()
            lock.check()
            storage.flush([path])
            storage.move(path, table.folder / _name(part))
    for name in sizes.keys() - set(map(_name, table.sources)):
        if _OWN_NAMES.fullmatch(name):
            lock.check()
            storage.remove(table.folder / name)
    if (notes := {part: note(part) for part in table.sources}) != published:
        storage.flush([table.folder])
        table.note_published(notes)


def publish_file(path: UPath, rows: pa.Table) -> None:
    content = io.BytesIO()
    pq.write_table(rows, content)
    storage.make_folder(path.parent)
    if not path.exists() or path.read_bytes() != content.getvalue():
        with storage.replacing(path) as stream:
            stream.write(content.getvalue())


def _name(part: int) -> str:
    return f"part-{part:06}.parquet"
