from datetime import UTC, date, datetime

import pytest

from mcn_lib.errors import InputError
from mcn_lib.posts.dates import parse_date


@pytest.mark.parametrize(
    "value",
    [
        *("2024-02-25", "2024/2/25", "2024.02.25", "20240225", "25/02/2024", "2/25/24", "25.02.2024", 45347),
        *(
            "25-02-2024",
            "25. 2. 2024",
            "February 25, 2024",
            "25-Feb-24",
            "25th February 2024",
            date(2024, 2, 25),
        ),
    ],
)
def test_days(value):
    assert parse_date(value) == datetime(2024, 2, 25, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    [
        *("2024-02-25T18:00:00Z", "2024-02-25 13:00-05:00", "2/25/2024 6:00 PM", "25.02.2024, 18:00"),
        *("Sun, 25 Feb 2024 13:00:00 EST", "Sun Feb 25 2024 19:00:00 GMT+0100 (Central European Time)"),
        *("2024-02-25 18:00:00 UTC", "Feb 25, 2024 at 6pm", "20240225180000", "202402251800", 45347.75),
        *(1708884000, "1708884000.0", 1708884000000, 1708884000000000, datetime(2024, 2, 25, 18)),
    ],
)
def test_times(value):
    assert parse_date(value) == datetime(2024, 2, 25, 18, tzinfo=UTC)


@pytest.mark.parametrize("value", ["N/A", "null", "-", "0000-00-00 00:00:00", 0, "0001-01-01", "1970-01-01"])
def test_placeholders_are_no_date(value):
    assert parse_date(value) is None


@pytest.mark.parametrize(
    "value",
    [
        *("3 days ago", "May 2019", "May 5", "2019", "10:30", "31/02/2024", "0101-01-01", "2024-25-02"),
        *("2024-02-25 18:00 IST", "9" * 30, "1.71E+09", True, float("inf")),
    ],
)
def test_nothing_is_made_up(value):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_date(value)


def test_day_and_month_order_must_be_named(load, check):
    text = "text,date\nx,01/02/2024\ny,03/03/2024\n"
    with pytest.raises(InputError, match=r"a\.csv has dates whose day and month.*posts\.date_order"):
        check(load("a.csv", text))
    assert load("a.csv", text, date_order="day_first")[0].date.month == 2
    assert load("a.csv", text, date_order="month_first")[0].date.month == 1


def test_a_date_against_the_named_order_is_rejected(load):
    assert "date form" in load("a.csv", "text,date\nx,25/02/2024\n", date_order="month_first")[0].rejected


def test_a_pattern_reads_what_nothing_else_does(load):
    posts = load("a.csv", "text,date\nx,May 2019\ny,2020-01-02\n", date_format="%B %Y")
    assert [post.date.date() for post in posts] == [date(2019, 5, 1), date(2020, 1, 2)]
