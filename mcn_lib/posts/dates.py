"""Dates as forums and spreadsheets write them, in UTC. One with no zone is taken to be in UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from mcn_lib.posts.records import BadConvention
from mcn_lib.posts.settings import DateOrder

_NONE = frozenset(
    ("", "-", "--", "0", "0.0", "-1", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "unknown", "\\n")
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d{1,2})([/. -]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# JavaScript's "GMT+0100 (CET)": dateutil would reverse the sign, as POSIX does.
_ZONE_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$")
# The names that e-mail dates may use. Others, such as IST and BST, each mean several zones.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
_ZONE_HOURS |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ZEROS = (_EPOCH, _SPREADSHEET_EPOCH, datetime(1900, 1, 1, tzinfo=UTC), datetime(1753, 1, 1, tzinfo=UTC))


class AmbiguousDate(BadConvention):
    pass


def parse_date(value: Any, order: DateOrder | None = None, pattern: str | None = None) -> datetime | None:
    """None where there is no date. Raises ValueError on one that cannot be read."""
    try:
        if isinstance(value, date):
            moment = datetime.fromisoformat(value.isoformat())
        elif (text := str(value).strip()).lower() in _NONE or text.startswith("0000-00-00"):
            return None
        elif len(text) > 100:
            raise ValueError
        else:
            moment = _parse(text, order, pattern)
        if moment.year in (1, 9999):
            return None
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except ArithmeticError:
        raise ValueError from None
    if _is_placeholder(moment):
        return None
    if not 1900 <= moment.year <= 2200:
        raise ValueError
    return moment


def order_shown_by(values: Iterable[Any]) -> DateOrder | None:
    """That of the dates which can be read only one way, if they agree."""
    matches = (_DAY_AND_MONTH.search(value) for value in values if isinstance(value, str))
    over = {(int(match[1]) > 12, int(match[3]) > 12) for match in matches if match}
    day_first, month_first = (True, False) in over, (False, True) in over
    return None if day_first == month_first else "day_first" if day_first else "month_first"


def _is_placeholder(moment: datetime) -> bool:
    """What a database puts for no date, in any zone."""
    return any(abs(moment - zero) <= timedelta(days=1) for zero in _ZEROS)


@lru_cache(maxsize=1 << 14)
def _parse(text: str, order: DateOrder | None, pattern: str | None) -> datetime:
    if pattern:
        with suppress(ValueError):
            return datetime.strptime(text, pattern)
    if _NUMBER.fullmatch(text):
        return _from_number(text.replace(",", "."))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _ZONE_NOISE.sub("", text)
    if not _MONTH_NAME.search(text):
        text = _DAY_AND_MONTH.sub(lambda match: _year_first(match, order), text, count=1)
        if not re.search(r"\d{4}([/. -]) ?\d\d?\1 ?\d", text):
            raise ValueError
    # dateutil fills in whatever is missing, so two different fillings show whether anything was.
    first, second = (
        parser.parse(text, default=filling, tzinfos=_zone)
        for filling in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if first != second:
        raise ValueError
    return first


def _from_number(text: str) -> datetime:
    whole = text.partition(".")[0]
    if len(whole) == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400))
    if len(whole) in (8, 14):
        return datetime.strptime(whole.ljust(14, "0"), "%Y%m%d%H%M%S")
    if len(whole) in (9, 10):
        return _EPOCH + timedelta(seconds=float(text))
    if len(whole) == 12 and whole.startswith(("19", "20")):
        return datetime.strptime(whole, "%Y%m%d%H%M")
    for digits in (3, 6, 9):  # milliseconds, microseconds, nanoseconds
        if len(whole) - digits in (9, 10):
            return _EPOCH + timedelta(microseconds=int(whole) * 10**6 // 10**digits)
    raise ValueError


def _year_first(match: re.Match[str], order: DateOrder | None) -> str:
    first, second, year = int(match[1]), int(match[3]), match[4]
    if order is None and first != second and max(first, second) <= 12:
        raise AmbiguousDate("has dates whose day and month could be in either order. Set posts.date_order.")
    day, month = (
        (first, second) if order == "day_first" or (order is None and first > 12) else (second, first)
    )
    # date() refuses a month of 25, which dateutil would swap with the day.
    return date(datetime.strptime(year, "%Y" if len(year) == 4 else "%y").year, month, day).isoformat()


def _zone(name: str | None, offset: int | None) -> Any:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
