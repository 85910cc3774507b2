"""What every format yields: input rows, not yet understood as posts."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Record(NamedTuple):
    position: int | None
    names: tuple[str, ...]
    values: Sequence[Any]
    inherited: Mapping[str, Any] = {}
    """Fields that its wrapper gives, for those that it lacks."""

    @classmethod
    def of(cls, position: int, fields: Mapping[str, Any], inherited: Mapping[str, Any] = {}) -> "Record":
        return cls(position, tuple(fields), tuple(fields.values()), inherited)


class Unreadable(NamedTuple):
    """Its content is not kept, since any part of it might be the author."""

    position: int | None
    reason: str


Item = Record | Unreadable


class BadValue(Exception):
    """Rejects one row. The message is the reason, and never holds the value."""


class BadConvention(BadValue):
    """A fault in how the whole file was saved, so the reason is to name the file."""
