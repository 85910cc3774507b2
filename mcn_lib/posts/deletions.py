"""Whether a row says that its post is gone, and who took it away."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from mcn_lib.posts.dates import AmbiguousDate, parse_date
from mcn_lib.posts.records import BadValue
from mcn_lib.posts.schema import Standing
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.posts.values import as_flag, is_missing

_TOMBSTONE = re.compile(
    r"\s*(?:\\?\[ ?(?:(deleted)|removed)(?: by [^\[\]\n]{1,200})? ?\\?\]"
    r"|(?:<p>)?\(post (deleted|withdrawn) by author[^()\n]{0,200}\)(?:</p>)?)\s*",
    re.IGNORECASE,
)
_BY_THE_AUTHOR = ("deleted", "author")
_PHPBB_VISIBLE = "1"


def standing(fields: Mapping[str, Any], marks: Mapping[str, Any], settings: PostsSettings) -> Standing | None:
    """None where the row does not say. `marks` holds the platform's own columns, by key."""
    found = {_of_words(fields.get(name)) for name in ("title", "text")} | _of_marks(marks)
    gone: Standing
    for gone in ("deleted", "removed"):
        if gone in found:
            return gone
    return _of_column(fields["deleted"], settings) if "deleted" in fields else None


def is_tombstone(words: str) -> bool:
    return _of_words(words) is not None


def _of_words(words: Any) -> Standing | None:
    if isinstance(words, str) and (match := _TOMBSTONE.fullmatch(words)):
        return "deleted" if match.lastindex else "removed"
    return None


def _of_marks(marks: Mapping[str, Any]) -> set[Standing | None]:
    causes = [marks.get("removedbycategory")]
    if isinstance(meta := _as_object(marks.get("meta")), dict) and as_flag(meta.get("was_deleted_later")):
        causes.append(meta.get("removal_type") or "deleted")
    if (
        not is_missing(visibility := marks.get("postvisibility"), "deleted")
        and str(visibility) != _PHPBB_VISIBLE
    ):
        causes.append("moderator")
    return {"deleted" if c in _BY_THE_AUTHOR else "removed" for c in causes if not is_missing(c, "deleted")}


def _as_object(value: Any) -> Any:
    """A CSV export holds it as JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _of_column(value: Any, settings: PostsSettings) -> Standing:
    if (flag := as_flag(value)) is not None:
        return "flagged" if flag else "live"
    try:
        moment = parse_date(value, settings.date_order, settings.date_format)
    except AmbiguousDate:
        return "flagged"  # a time of deletion, whichever day it was
    except ValueError:
        raise BadValue("the deleted value is not true, false or a date (see posts.columns.deleted)") from None
    # A time that is yet to come stands for never.
    return "flagged" if moment and moment < datetime.now(UTC) + timedelta(days=2) else "live"
