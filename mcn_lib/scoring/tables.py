"""How each table that users read derives from the record."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.normalizer.schemas import KEY
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.manifest import Files, Manifest
from mcn_lib.scoring.schemas import MENTIONS, POSTS, REJECTED, RUNS, STORED_POSTS

# Inside the table's folder, so that removing the table removes it.
_STATE_FILE = "_published.json"


class Table(NamedTuple):
    folder: UPath
    schema: pa.Schema
    sources: dict[int, Files]
    """The record's files for each part that has rows."""
    source_schema: pa.Schema
    columns: list[str]
    """SQL for the table's columns, and for `part`."""
    order: tuple[str, ...]

    def rows(self, draft: Draft, parts: Iterable[int]) -> DataFrame:
        return draft.read([self.sources[part] for part in parts], self.source_schema).selectExpr(
            *self.columns
        )

    def published(self) -> dict[int, Any] | None:
        """What was last noted of each part. Where that is lost, the table is made again."""
        try:
            return {
                int(part): note for part, note in json.loads((self.folder / _STATE_FILE).read_bytes()).items()
            }
        except (FileNotFoundError, ValueError):
            return None

    def note_published(self, notes: dict[int, Any]) -> None:
        storage.write_json(self.folder / _STATE_FILE, notes)


def result_tables(out: UPath, manifest: Manifest) -> list[Table]:
    posts = {number: part.files for number, part in manifest.parts.items()}
    mentions = {number: part.files for number, part in manifest.parts.items() if part.mentions}
    part, in_post = "in_part as part", ("field", "start", "end", "concept_id")
    return [
        Table(out / "posts", POSTS, posts, STORED_POSTS, [*POSTS.names, part], KEY),
        Table(
            out / "mentions",
            MENTIONS,
            mentions,
            STORED_POSTS,
            [*KEY, "inline(mentions)", part],
            KEY + in_post,
        ),
    ]


def rejected_table(out: UPath, manifest: Manifest) -> Table:
    return Table(
        out / "rejected", REJECTED, manifest.rejected, REJECTED, ["*", "run as part"], ("file", "position")
    )


def runs_table(manifest: Manifest) -> pa.Table:
    return pa.Table.from_pylist([run.model_dump() | run.counts.model_dump() for run in manifest.runs], RUNS)
