"""How each of a night's files was read, beside how earlier ones were."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from mcn_lib.errors import InputError
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.posts.snapshot import TALLY
from mcn_lib.scoring.entries import day_named_by, digest
from mcn_lib.scoring.manifest import Layout, Manifest
from mcn_lib.scoring.revising import Repeats

log = logging.getLogger("mcn")

_MOST_LAYOUTS, _MOST_NAMES = 200, 30_000
_LAYOUTS_LOGGED, _COLUMNS_LOGGED = 10, 30
_MOST_NUMBERS_PER_ROW = 1.25


class FileFacts(NamedTuple):
    file: str | None
    fingerprint: int
    shares_urls: bool
    reach: Sequence[int]
    numbers: Sequence[int]
    """The least and the greatest of its ids that are numbers, and how many there are."""


class Dumps(NamedTuple):
    """A DataFrame or a table is the file None."""

    repeats: Repeats = Repeats()
    sharing_urls: frozenset[str | None] = frozenset()
    """The files in which several posts have one URL."""
    row_numbered: frozenset[str | None] = frozenset()
    """The files whose ids count their rows from 0 or 1."""
    reaches: Mapping[str | None, Sequence[int]] = {}
    """Each file's `Entry.file_reach`."""
    ending_sooner: frozenset[str | None] = frozenset()
    """The files that begin as an earlier one did, and do not reach as far."""
    files_given: Mapping[int, int] = {}
    furthest: Mapping[int, int] = {}
    layouts: tuple[Layout, ...] = ()
    """These three are to be remembered, and hold the earlier ones."""


def summarize(rows: DataFrame) -> list[Row]:
    """All that the driver learns of the input, for each `file` and `rejected`."""
    url = "if(deleted, null, try_element_at(entry.values, 'url'))"
    # Each cast that fails costs Spark an exception.
    number = "if(has_id and post_id not rlike '[a-zA-Z]', try_cast(post_id as long), null)"
    place = f"coalesce(entry.date, {number})"
    # A hashed id changes with the session in its URL.
    known_as = "if(has_id or url is null, post_id, string(entry.values['url']))"
    facts = (
        "collect_set(layout) as layouts",
        "min(site) as site",
        f"bit_xor(xxhash64({known_as}, entry.words)) as fingerprint",
        f"count({url}) > count(distinct {url}) as shares",
        f"array(min({place}), max({place}), count(*)) as reach",
        f"array(min({number}), max({number}), count({number})) as numbers",
    )
    return rows.groupBy("file", "rejected").agg(*map(F.expr, (*TALLY, *facts))).collect()


def survey(summary: Iterable[Row], before: Manifest, settings: PostsSettings) -> Dumps:
    """Says which column became which field, and stops the run where one seems to have been renamed."""
    found = sorted((row for row in summary if row.rejected is None), key=lambda row: row.file or "")
    layouts, said = list(before.layouts), list[Layout]()
    for row in found:
        layout, name = _joined(row.layouts, row.site), row.file or "the table"
        if layout not in layouts:
            _check_not_renamed(layout, layouts, name, settings)
            layouts.append(layout)
        if layout not in said and len(said) < _LAYOUTS_LOGGED:
            said.append(layout)
            _say(layout, name)
    facts = [FileFacts(row.file, row.fingerprint, row.shares, row.reach, row.numbers) for row in found]
    return dumps_of(facts, before)._replace(layouts=tuple(layouts[-_MOST_LAYOUTS:]))


def dumps_of(files: Sequence[FileFacts], before: Manifest) -> Dumps:
    given_before, furthest = before.files_given, dict(before.furthest)
    reaches = {each.file: [value or 0 for value in each.reach] for each in files}
    for first, last, _ in reaches.values():
        furthest[first] = max(furthest.pop(first, last), last)
    given = {name: each.fingerprint for each in files for name in (*_names(each.file), each.fingerprint)}
    earlier = [item for item in given_before.items() if item[0] not in given]
    return Dumps(
        Repeats(
            frozenset(f.file for f in files if f.fingerprint in map(given_before.get, _names(f.file))),
            frozenset(f.file for f in files if f.fingerprint in given_before),
        ),
        frozenset(f.file for f in files if f.shares_urls),
        frozenset(f.file for f in files if _count_rows(*f.numbers)),
        reaches,
        frozenset(
            file for file, (first, last, _) in reaches.items() if last < before.furthest.get(first, last)
        ),
        dict([*earlier, *given.items()][-_MOST_NAMES:]),
        dict(list(furthest.items())[-_MOST_NAMES:]),
    )


def _names(file: str | None) -> list[int]:
    """A copy keeps its name, and perhaps its folder's. Where every night's name is the same, only that tells."""
    parts = (file or "").split("/")
    return [digest([parts[-length:], day_named_by(file)]) for length in (1, 2)]


def _count_rows(least: int, greatest: int, count: int) -> bool:
    """Rejected rows leave gaps."""
    return count > 0 and least <= 1 and greatest <= count * _MOST_NUMBERS_PER_ROW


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
