"""How each of a night's files was read, beside how earlier ones were."""

import json
import logging
from collections.abc import Iterable
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.errors import InputError
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.scoring.manifest import Layout, Manifest

log = logging.getLogger("mcn")

_MOST_LAYOUTS, _MOST_DUMPS = 200, 20_000
_LAYOUTS_LOGGED, _COLUMNS_LOGGED = 10, 30


class Dumps(NamedTuple):
    """A DataFrame or a table is the file None."""

    replayed: frozenset[str | None] = frozenset()
    """The files whose posts were all given before, as one file."""
    sharing_urls: frozenset[str | None] = frozenset()
    """The files in which several posts have one URL."""
    fingerprints: tuple[int, ...] = ()
    layouts: tuple[Layout, ...] = ()
    """These two are to be remembered, and hold the earlier ones."""


def survey(rows: DataFrame, before: Manifest, settings: PostsSettings) -> Dumps:
    """Says which column became which field, and stops the run where one seems to have been renamed."""
    is_live = ~F.col("deleted")
    files = rows.groupBy("file").agg(
        F.collect_set("layout").alias("layouts"),
        F.min("site").alias("site"),
        F.expr("bit_xor(xxhash64(post_id, entry.words))").alias("fingerprint"),
        (F.count(F.when(is_live, F.col("url"))) > F.count_distinct(F.when(is_live, F.col("url")))).alias(
            "shares"
        ),
    )
    found = sorted(files.collect(), key=lambda row: row.file or "")
    layouts, said = list(before.layouts), list[Layout]()
    for row in found:
        layout, name = _joined(row.layouts, row.site), row.file or "the table"
        if layout not in layouts:
            _check_not_renamed(layout, layouts, name, settings)
            layouts.append(layout)
        if layout not in said and len(said) < _LAYOUTS_LOGGED:
            said.append(layout)
            _say(layout, name)
    known = set(before.fingerprints)
    return Dumps(
        frozenset(row.file for row in found if row.fingerprint in known),
        frozenset(row.file for row in found if row.shares),
        tuple(dict.fromkeys([*before.fingerprints, *(row.fingerprint for row in found)]))[-_MOST_DUMPS:],
        tuple(layouts[-_MOST_LAYOUTS:]),
    )


def _joined(descriptions: Iterable[str], site: str | None) -> Layout:
    """JSON leaves out what is empty, so the rows of one file may have different columns."""
    fields: dict[str, set[str]] = {}
    unread = set()
    for description in map(json.loads, descriptions):
        unread.update(description["unread"])
        for field, columns in description["fields"].items():
            fields.setdefault(field, set()).update(columns)
    return Layout(
        site=site, fields={name: sorted(fields[name]) for name in sorted(fields)}, unread=sorted(unread)
    )


def _check_not_renamed(layout: Layout, earlier: list[Layout], file: str, settings: PostsSettings) -> None:
    """A field that has lost its column, beside a column that is new, in a source that is otherwise the same."""
    known = {column for other in earlier for column in other.columns()}
    new = [column for column in layout.unread if column not in known]
    for other in earlier if new else ():
        # JSON has no key for an edit until there is one.
        lost = [field for field in other.fields if field not in (*layout.fields, *settings.columns, "edited")]
        missing = {column for field in lost for column in other.fields[field]}
        is_its_source = other.site == layout.site or "site" in lost
        if lost and is_its_source and other.columns() - missing == layout.columns() - set(new):
            raise InputError(
                f"{file} has no column for the {' or the '.join(lost)}, which came from {', '.join(sorted(missing))} "
                f"before, and has the new column {', '.join(new[:_COLUMNS_LOGGED])}. Name the column in "
                f"{' and '.join(f'posts.columns.{field}' for field in lost)}, or set that to null if there is none."
            )


def _say(layout: Layout, file: str) -> None:
    read = ", ".join(f"{field} from {' and '.join(columns)}" for field, columns in layout.fields.items())
    more = len(layout.unread) - _COLUMNS_LOGGED
    unread = ", ".join(layout.unread[:_COLUMNS_LOGGED]) + (f" and {more} more" if more > 0 else "")
    log.info("%s: %s. Not read: %s.", file, read, unread or "nothing")
