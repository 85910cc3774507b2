import json
import re
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib import Results
from mcn_lib.cli import main
from mcn_lib.reporting.page.budget import Cell, Concept, Example, as_json, fitted
from mcn_lib.reporting.page.scopes import Periods

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def opened(browser, path):
    """Fails on any error, dialog or request of the page's."""
    with closing(browser.new_context(offline=True, viewport={"width": 1400, "height": 900})) as context:
        page, faults, address = context.new_page(), [], Path(path).as_uri()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith((address, "data:", "blob:")) or faults.append(request.url),
        )
        page.goto(address)
        yield page
        assert not faults


@pytest.fixture(scope="module")
def report(results, tmp_path_factory):
    return results.write_report(tmp_path_factory.mktemp("report") / "report.html")


def table(page):
    cells = (row.locator("td").all_inner_texts() for row in page.locator("#concepts tbody tr").all())
    return {name.removesuffix("watched"): [posts, *rest] for name, posts, _, *rest in cells}


def click_on(page, selector, place=0):
    """Plotly listens on a layer above what it draws."""
    target = page.locator(selector).nth(place)
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.locator(".hoverlayer .hovertext").first.wait_for()
    page.mouse.down()
    page.mouse.up()


def test_filters_lead_to_counts_and_counts_to_posts(browser, report):
    with opened(browser, report) as page:
        assert "not cause" in page.inner_text("header")
        assert table(page)["Nausea"][:3] == ["6", "50.0% 25.4–74.6", "4+"]
        assert page.locator("#watch-list button").all_inner_texts() == [
            "Insomnia: 2 posts",
            "Seizure: no posts",
        ]

        page.fill("#search", "zolof")
        page.click("#matching-scopes button")
        assert list(table(page)) == ["Nausea", "Headache", "Insomnia"]
        assert table(page)["Insomnia"][2] == "unknown"
        page.click("#role >> text=Reaction")
        assert list(table(page)) == ["Nausea", "Headache"]
        assert table(page)["Nausea"][3] == "1.5 0.09–25.4"
        assert "3 of 7, against 1 of 3 for all other drugs" in page.inner_text("#detail-facts")
        assert sorted(page.locator("#examples mark").all_inner_texts()) == ["NAUSEA", *["nausea"] * 3]

        click_on(page, "#trend .point")
        page.locator("#examples-note", has_text="1 of 1 post in 2024-01").wait_for()
        assert page.locator("#examples blockquote").all_inner_texts() == [
            "It gave me nausea, and then more nausea."
        ]

        page.locator("#heatmap .heatmap-label", has_text="2").last.wait_for()
        click_on(page, "#heatmap .heatmap-label:has-text('2')", -1)
        page.locator("#top-title", has_text="Ibuprofen").wait_for()
        assert page.locator("#examples mark").all_inner_texts() == ["rash", "rash"]

        page.select_option("#scope", label="forum.example / pain · 4")
        page.select_option("#level", "1")
        # Nervous system and Pain hold only the posts of Headache.
        assert {name: cells[0] for name, cells in table(page).items()} == {
            "Finding": "3",
            "Headache": "2",
            "Rash": "2",
        }
        page.fill("#search", "MIGR")
        assert list(table(page)) == ["Finding", "Headache"]


def test_a_post_stays_text_and_the_runs_are_judged(browser, report):
    with opened(browser, report) as page:
        hostile = page.locator("#examples figure", has_text="</script>")
        assert hostile.locator("blockquote").inner_text() == (
            "=1+1 </script><script>document.title='run'</script><img src=x onerror=alert(1)> 🤢 it gave me nausea"
        )
        assert hostile.locator("mark").inner_text() == "nausea"
        assert page.title() == "What people report · mcn"
        assert [link.get_attribute("href") for link in page.locator("#examples a").all()] == [
            "https://forum.example/z1"
        ]
        assert "has drifted: 25.0% in run 3, against 10.2% before" in page.inner_text("#health-note")
        assert page.locator("#runs .alert").count() == 1
        assert page.locator("#drift .point").count() == 3
        assert "is not valid JSON" in page.inner_text("#reasons")
        assert page.inner_text("#phrases mark").lower() == "every single morning"


def data_of(path):
    return re.search(r'type="application/json">(.*?)</script>', Path(path).read_text())[1]


def test_a_listed_phrase_is_of_several_people(report):
    listed = json.loads(data_of(report))["health"]["phrases"]
    assert [entry[:2] for entry in listed] == [["every single morning", 3]]


def test_the_copy_for_sharing_holds_no_patients_words_or_names(browser, report, example_scores, tmp_path):
    shared = tmp_path / "new" / "shared.html"
    with pytest.raises(SystemExit, match="0"):
        main(
            ["report", "--scores", str(example_scores), "--out", str(shared), "--no-text", "--drug", "Zoloft"]
        )
    for private in (
        "gave me",
        "every single morning",
        "z1",
        "forum.example",
        "mood",
        "alice_smith",
        "sertraline 50 mg",
    ):
        assert private in data_of(report).lower()
        assert private not in data_of(shared).lower()
    assert not re.search(r'a private row|"ann"', data_of(report))
    assert '"Forum 1"' in data_of(shared)
    with opened(browser, shared) as page:
        assert page.inner_text("#top-title") == "Top reactions: Sertraline"
        assert table(page)["Nausea"][0] == "4"


def test_an_output_whose_posts_are_all_deleted_has_a_report(browser, spark, scored, tmp_path):
    with closing(Results.load(spark, scored([]))) as results:
        path = results.write_report(tmp_path / "empty.html")
    with opened(browser, path) as page:
        assert page.inner_text("#summary").startswith("0 posts")
        assert page.inner_text("#by-drug-note") == "No post names a drug."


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
        assert (tuple(data["concepts"][concept]), figures) == cell[:2]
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
