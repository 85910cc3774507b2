"""A user's table of concepts, by id or name."""

from collections.abc import Iterator

from mcn_lib.errors import InputError
from mcn_lib.files import read_phrases, read_records
from mcn_lib.files.cells import BadCell, term_of
from mcn_lib.files.rows import column_key
from mcn_lib.files.storage import Location
from mcn_lib.reporting.lists.names import concept_names, is_in_vocabulary
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.choosing import ConceptChooser

CONCEPT_COLUMNS = (
    "concept_id",
    "pt_code",
    "code",
    "concept",
    "reaction",
    "event",
    "pt",
    "pt_name",
    "term",
    "name",
)
ENCODING_SETTING = "report.encoding"
_HEADINGS = {*map(column_key, CONCEPT_COLUMNS), "id", "watchlist"}


def listed_lines(file: str, what: str, encoding: str | None) -> list[tuple[str, str]]:
    """Each entry of a list, after its place for a message."""
    lines = enumerate(read_phrases(file, encoding, what), 1)
    filled = [(number, line.strip()) for number, line in lines if line.strip(" \t,;\xa0")]
    listed = [(number, line) for number, line in filled if not line.startswith("# ") and line != "#"]
    if listed and column_key(listed[0][1]) in _HEADINGS:
        del listed[0]
    if not listed:
        raise InputError(f"{what} {file} names no concepts.")
    return [(f"{what} {file}, line {number},", line) for number, line in listed]


class ListedConcepts:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology, self._chooser = terminology, ConceptChooser(terminology, groups=True)

    def of(self, cell: str, place: str) -> tuple[str, ...]:
        """A list that was kept in another terminology's names works too, where the lay vocabulary has both."""
        try:
            return self._chooser.all_of(cell)
        except BadCell as error:
            ids = concept_names(self._terminology).called(cell)
            if len(ids) == 1 or (ids and is_in_vocabulary(cell)):
                return tuple(sorted(ids))
            raise InputError(f"{place} {error}") from None

    def by(self, column: str, file: Location, what: str, encoding: str | None) -> Iterator[tuple[str, str]]:
        """Each row's cell in that column, with its concept."""
        rows = list(
            read_records(file, what, [column], encoding, optional=CONCEPT_COLUMNS, setting=ENCODING_SETTING)
        )
        if not rows:
            raise InputError(f"{what}: {file} has no rows.")
        if not (filled := [name for name in CONCEPT_COLUMNS if name in rows[0][1]]):
            raise InputError(f"{what}: {file} has no column concept. It needs {column} and concept.")
        for line, row in rows:
            place = f"{what}: {file}, line {line},"
            try:
                key, cell = (
                    term_of(row[column]),
                    next(filter(None, (term_of(row[name]) for name in filled)), ""),
                )
            except BadCell as error:
                raise InputError(f"{place} {error}") from None
            if not key or not cell:
                raise InputError(f"{place} has no {'concept' if key else column}. Fill it in on every row.")
            yield from ((key, id_) for id_ in self.of(cell, place))
