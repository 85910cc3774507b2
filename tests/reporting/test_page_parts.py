"""What the report holds, with no Spark and no browser."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib import terminology
from mcn_lib.reporting.page import MOST_BYTES, page
from mcn_lib.reporting.page.budget import Cell, Concept, Example, as_json, fitted
from mcn_lib.reporting.page.cases import Cases
from mcn_lib.reporting.page.cells import too_general
from mcn_lib.reporting.page.scopes import Periods

examples = st.builds(Example, *[st.text(max_size=9)] * 3, *[st.none()] * 4, st.just(""), st.none())
concepts = st.builds(Concept, st.text(max_size=3), st.text(), st.none(), st.booleans())


@given(
    st.lists(st.builds(Cell, concepts, st.lists(st.integers()), st.lists(examples, max_size=4))),
    st.integers(200, 3000),
)
def test_the_cells_never_take_more_than_their_room(cells, room):
    written = as_json(fitted(cells, room))
    assert len(written.encode()) <= room
    assert "<" not in written
    data = json.loads(written)
    for cell, (concept, figures, shown) in zip(cells, data["cells"], strict=False):
        assert as_json([data["concepts"][concept], figures]) == as_json(cell[:2])
        assert {tuple(data["examples"][number]) for number in shown} <= set(cell.examples)
        assert bool(shown) == bool(cell.examples)


@pytest.mark.parametrize(
    ("first_year", "labels"),
    [
        (2023, ["2023-01", "2024-12"]),
        (2020, ["2020 Q1", "2024 Q4"]),
        (2000, ["2000", "2024"]),
        (1970, ["to 1995", "2024"]),
    ],
)
def test_periods_cover_any_dates(first_year, labels):
    first, *_, last = Periods.covering(first_year * 12, 2024 * 12 + 11).labels()
    assert [first, last] == labels


def example(period, number):
    return Example(f"{number} ".ljust(300, "x"), "", "", period, None, None, None, "", None)


def test_every_period_has_a_post_before_any_has_many():
    crowded = Cell(Concept("a", "A"), [], [example(0, number) for number in range(30)])
    spread = Cell(Concept("b", "B"), [], [example(period, "b") for period in range(5)])
    data = fitted([crowded, spread], 3000)
    assert [data["examples"][number].period for number in data["cells"][1][2]] == [0, 1, 2, 3, 4]
    assert 1 < len(data["cells"][0][2]) < 30


def test_a_full_page_keeps_to_its_size_and_holds_the_first_of_every_list():
    long = [{"text": f"{number} ".ljust(1200, "<")} for number in range(2000)]
    cells = [Cell(Concept(str(n), "<" * 120), [], [example(0, n)]) for n in range(10_000)]
    content = page({}, cells, Cases(long, long, long, {}))
    assert 0.5 * MOST_BYTES < len(content) <= MOST_BYTES
    data = json.loads(content.decode().partition('type="application/json">')[2].partition("</script>")[0])
    for name in ("seriousCases", "stoppedCases", "stopReasons"):
        assert 0 < len(data[name]) < len(long)
        assert data[name] == long[: len(data[name])]
    assert 0 < len(data["cells"]) < len(cells)


def test_only_what_is_as_broad_as_the_terminology_is_too_general():
    parents = {"pain": "root", "skin": "root", "headache": "pain", "backache": "pain"}
    parents |= {f"rash{number}": "skin" for number in range(40)}
    concepts = [terminology.Concept(id_, id_, parents=(parent,)) for id_, parent in parents.items()]
    tree = terminology.Terminology("tree", None, (terminology.Concept("root", "root"), *concepts))
    assert too_general(tree, {"headache", "backache", "rash1"}) == {"root"}
