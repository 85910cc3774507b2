"""Cells of any type, as the strings, ids and flags of a post."""

import json
import math
import re
from decimal import Decimal
from typing import Any

from mcn_lib.files.cells import ROUNDED_ADVICE, is_rounded_id, number_text, without_decimals
from mcn_lib.files.lines import SURROGATE, is_undecoded
from mcn_lib.posts.records import BadConvention

UNDECODED = "\ufdd0"
"""A noncharacter, which stands for a byte that did not decode where a parser takes no surrogate."""
_UNDECODED_BYTE = re.compile(f"[\udc80-\udcff{UNDECODED}]")
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x", "deleted", "removed"), True)
_FLAGS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)

_SHORTEST_DISTINCT_NUMBER = 10
_NULLS = frozenset(("NULL", "\\N"))
_NO_VALUE = frozenset(("null", "none", "nan", "na", "n/a", "#n/a", "<na>", "undefined"))
_NO_ID = _NO_VALUE - {"na"} | {"None", "NaN", "NA", "N/A", "#N/A", "<NA>"}
_OF_A_USER, _OF_A_THING = ("id_str", "id", "did", "username", "screen_name", "handle"), ("name", "title")

WRONG_ENCODING = "has text in another encoding. Name it with posts.encoding, such as cp1252."


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_missing(value: Any, field: str) -> bool:
    """Also where an export has spelled out its null. "NA" may be a whole review, or Namibia."""
    if not isinstance(value, str):
        return is_blank(value)
    word = value.strip()
    return (
        not word
        or word in _NULLS
        or (field not in ("text", "title", "country", "id") and word.lower() in _NO_VALUE)
        or (field == "id" and word in _NO_ID)
    )


def as_label(value: Any, field: str) -> Any:
    """What stands for an object. The rest of a user's, such as a count of followers, changes from night to night."""
    if not isinstance(value, dict):
        return value
    keys = _OF_A_USER + _OF_A_THING if field == "author" else _OF_A_THING
    return next((value[key] for key in keys if not is_blank(value.get(key))), value)


def as_text(value: Any, encoding: str | None = None) -> str:
    if not isinstance(value, str):
        value = _written(value, encoding)
    if is_undecoded(value) or UNDECODED in value:
        if _UNDECODED_BYTE.search(value):
            raise BadConvention(WRONG_ENCODING)
        # Half an emoji, left where a site cut a post short. One character for one keeps the offsets.
        return SURROGATE.sub("\ufffd", value)
    return value


def as_id(text: str, field: str) -> str:
    if is_rounded_id(text := without_decimals(text, min_digits=1)):
        raise BadConvention(
            f"has ids that a spreadsheet has rounded, like 1.23E+17. {ROUNDED_ADVICE} "
            f"Or set posts.columns.{field} to null."
        )
    return text


def is_distinct_id(text: str) -> bool:
    """Every forum has a post 7."""
    return not text.isdigit() or len(text) >= _SHORTEST_DISTINCT_NUMBER


def as_flag(value: Any) -> bool | None:
    """None where it is neither a yes nor a no."""
    return _FLAGS.get(str(value).strip().lower())


def _written(value: Any, encoding: str | None) -> str:
    if isinstance(value, bytes):
        try:
            return value.decode(encoding or "utf-8")
        except UnicodeError:
            raise BadConvention(WRONG_ENCODING) from None
    if isinstance(value, float) and math.isfinite(value):
        return number_text(value)
    if isinstance(value, Decimal):
        return str(int(value)) if value == int(value) else f"{value:f}"
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
