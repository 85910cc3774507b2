"""Whether a row says that its post is gone, and who took it away."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from mcn_lib.posts.dates import AmbiguousDate, parse_date
from mcn_lib.posts.records import BadValue
from mcn_lib.posts.schema import Standing
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.posts.values import as_flag, is_missing

_TOMBSTONE = re.compile(
    r"\s*(?:<p>)?(?:\\?\[ ?(?:(deleted)|removed)(?: by [^\[\]\n]{1,200})? ?\\?\]"
    r"|\(post (deleted|withdrawn) by author[^()\n]{0,200}\))(?:</p>)?\s*",
    re.IGNORECASE,
)
_BY_THE_AUTHOR = ("deleted", "author")
_WHISPER = "4"  # Discourse's note among staff


def standing(
    fields: Mapping[str, Any], flags: Sequence[Any], marks: Mapping[str, Any], settings: PostsSettings
) -> Standing | None:
    """None where the row does not say. `flags` are its cells for `deleted`, and `marks` the platform's own, by key."""
    found = {_of_words(fields.get(name)) for name in ("title", "text")} | _of_marks(marks)
    found |= {_of_column(flag, settings) for flag in flags}
    if "deleted" in fields and not flags:  # from a folder's name
        found.add(_of_column(fields["deleted"], settings))
    # A dump that is apart from such a list does not know of it, and so cannot undo it.
    if "flagged" in found and "text" not in fields and "title" not in fields:
        found.add("listed")
    order: tuple[Standing, ...] = ("deleted", "removed", "listed", "flagged", "live")
    return next((state for state in order if state in found), None)


def is_tombstone(words: str) -> bool:
    return _of_words(words) is not None


def _of_words(words: Any) -> Standing | None:
    if isinstance(words, str) and (match := _TOMBSTONE.fullmatch(words)):
        return "deleted" if match.lastindex else "removed"
    return None


def _of_marks(marks: Mapping[str, Any]) -> set[Standing | None]:
    given = {key: str(value).strip().lower() for key, value in marks.items() if not is_missing(value, key)}
    causes = {given.get("removedbycategory", "-"), "author" if as_flag(given.get("userdeleted")) else "-"}
    if isinstance(meta := _as_object(marks.get("meta")), dict) and as_flag(meta.get("was_deleted_later")):
        causes.add(str(meta.get("removal_type") or "deleted"))
    is_unseen = as_flag(given.get("hidden")) or given.get("posttype", "").removesuffix(".0") == _WHISPER
    if is_unseen or not as_flag(given.get("postvisibility", True)):
        causes.add("moderator")
    if given.get("status") in ("deleted", "removed"):
        causes.add(given["status"])
    return {
        "deleted" if c in _BY_THE_AUTHOR else "removed"
        for c in causes
        if c != "-" and as_flag(c) is not False
    }


def _as_object(value: Any) -> Any:
    """A CSV export holds it as JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _of_column(value: Any, settings: PostsSettings) -> Standing:
    if is_missing(value, "deleted"):
        return "live"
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
