import pytest

from mcn_lib.text.amounts import with_changes_named


@pytest.mark.parametrize(
    ("phrase", "named"),
    [
        ("went from 190 to 140 lbs", "went down to 140 lbs"),
        ("Went from 14 stone to 16", "Went up to 16 stone"),
        ("from 8 hours to 3 hours a night", "down to 3 hours a night"),
        ("bp from 120/80 up to 170/100", "bp up to 170/100"),
        ("from a size 8 to a 14", "up to size 14"),
        ("potassium from 4.2 to 2.9", "potassium down to 2.9"),
        ("from 5 to 5", "from 5 to 5"),
        ("pain from head to toe", "pain from head to toe"),
    ],
)
def test_a_change_between_numbers_gets_its_direction(phrase, named):
    assert with_changes_named(phrase) == named
