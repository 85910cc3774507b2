"""The report in a browser, on invented posts that were really scored."""

import json
import re
import shutil
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest

import mcn_lib
from mcn_lib import Results
from mcn_lib.files import storage
from mcn_lib.reporting.page import filled
from mcn_lib.reporting.page.cases import ask_for_cases
from mcn_lib.reporting.page.scopes import read_posts, read_scopes
from mcn_lib.scoring import case_decisions

OTHER_DRUGS = [
    "Amlodipine",
    "Atenolol",
    "Atorvastatin",
    "Baclofen",
    "Bupropion",
    "Celecoxib",
    "Citalopram",
    "Digoxin",
    "Duloxetine",
    "Furosemide",
    "Gabapentin",
    "Lamotrigine",
    "Lisinopril",
    "Losartan",
    "Metformin",
    "Naproxen",
    "Omeprazole",
    "Prednisone",
    "Ramipril",
    "Simvastatin",
    "Tramadol",
    "Warfarin",
]
HOSTILE = (
    "=1+1 </script><script>document.title='run'</script><img src=x onerror=alert(1)> 🤢 It gave me nausea."
)
CROSS_POSTED = "I started this in the spring, and ever since then it gave me nausea every single morning."
REVIEWED = "It gave me vomiting for days."
TABS = ("attention", "cases", "stops", "reports", "compare", "runs", "method")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def opened(browser, path, view="", width=1280):
    """Fails on any error, dialog or request of the page's."""
    with closing(browser.new_context(offline=True, viewport={"width": width, "height": 800})) as context:
        page, faults, address = context.new_page(), [], Path(path).as_uri()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith(address) or faults.append(request.url),
        )
        page.goto(address + view)
        yield page
        assert not faults


def post(id_, drug, text, month=1, **more):
    about = {"site": "forum.example", "forum": "joints" if drug == "Advil" else "moodswings"}
    about |= {"author": f"writer_{id_}", "date": month and f"2024-{month:02}-15"}
    return {"id": f"post_{id_}", "drug": drug, "text": text, **about, **more}


def nights():
    first = [
        *(post(f"n{n}", "Zoloft", "It gave me nausea, so I stopped taking it.", 1 + n % 2) for n in range(4)),
        post("n4", "Zoloft", CROSS_POSTED, 3, url="https://forum.example/n4"),
        post("copy", "Zoloft", CROSS_POSTED.upper(), 4),
        post("n5", "Zoloft", HOSTILE, 3, url="javascript:alert(1)"),
        post("n6", "Zoloft", "It gave me nausea at night.", None),
        post("again", "Zoloft", "It still gives me nausea.", 5, author="writer_n0"),
        *(post(f"h{n}", "Zoloft", "It gave me a headache.") for n in range(3)),
        post("d", "Zoloft", "It made me sleepy."),
        *(post(f"a{n}", "Advil", "It gave me a headache.") for n in range(3)),
        *(post(f"b{n}", "Advil", "It gave me back pain.") for n in range(3)),
        *(post(f"t{n}", "Advil", "I take it for my headache.") for n in range(4)),
        post("rare", "Aunt Zorblax", "It gave me vomiting.", age="47", condition="lurgy", dose="3 spoons"),
    ]
    second = [
        *(post(f"{drug}{n}", drug, "It gave me insomnia.", 2) for drug in OTHER_DRUGS for n in range(2)),
        *(post(f"x{n}", "Warfarin", "It gave me bleeding gums.") for n in range(5)),
        post("v1", "Advil", REVIEWED),
    ]
    third = [post("v2", "Zoloft", "It gave me vomiting. Write to me at sam@mail.example.", 6, age="61")]
    return [
        map(json.dumps, first),
        [*map(json.dumps, second), "{a private row"],
        [*map(json.dumps, third), "{"],
    ]


@pytest.fixture(scope="module")
def folder(spark, indexed_model, tmp_path_factory):
    """With the scores of three nights, one corrected case, and the config that names the user's lists."""
    folder = tmp_path_factory.mktemp("nights")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MCN_AUTHOR_SECRET", "x" * 32)
        for number, lines in enumerate(nights()):
            (dump := folder / f"night{number}.jsonl").write_text("\n".join(lines))
            mcn_lib.score(spark, indexed_model, dump, folder / "scores", {"posts": {"max_rejected_share": 1}})
    decision = case_decisions.CaseDecision(
        **{
            "decision": "correct",
            "reviewer": "Dr Quill",
            "reason": "Seen in Leeds",
            "decided": datetime.now(UTC),
        },
        wording=case_decisions.wording_of(None, REVIEWED),
        changed={"why_serious": ["Vomiting", "other"], "dose": "as given at Maple Road"},
    )
    decided = {case_decisions.case_id("forum.example", "post_v1", "Ibuprofen"): [decision]}
    case_decisions.write_case_decisions(
        storage.locate(folder / "scores"), 0, case_decisions.CaseDecisions(cases=decided)
    )
    lists = {
        "expected": "drug,concept\nZoloft,Nausea\n",
        "groups_file": "group,concept\nAches,Headache\nAches,Back pain\n",
        "serious_file": "Vomiting\n",
        "watch_file": "Drowsiness\nMyalgia\n",
    }
    for name, content in lists.items():
        (folder / f"{name}.txt").write_text(content)
    settings = {name: str(folder / f"{name}.txt") for name in lists}
    (folder / "config.yaml").write_text(json.dumps({"report": settings}))
    return folder


@pytest.fixture(scope="module")
def report(spark, folder):
    with closing(Results.load(spark, folder / "scores", folder / "config.yaml")) as results:
        return Path(results.write_report(folder / "report.html"))


@pytest.fixture(scope="module")
def shared(spark, cli, folder):
    out, serious = folder / "new" / "shared.html", f"report.serious_file={folder / 'serious_file.txt'}"
    cli("report", "--scores", folder / "scores", "--out", out, "--no-text", "--set", serious)
    return out


def data_of(path):
    return re.search(r'type="application/json">(.*?)</script>', Path(path).read_text())[1]


def refilled(path, data):
    path.write_bytes(filled(data))
    return path


def rows(page):
    return [" ".join(text.split()) for text in page.locator("#rows tbody tr").all_inner_texts()]


def names(page):
    return page.locator("#rows tbody a").all_inner_texts()


def follow(page, selector=None, key=None):
    """Clicks a link or presses a key, and waits for the page that its address gives."""
    page.evaluate(
        "void (window.drawn = new Promise((done) => addEventListener('hashchange', () => done(1))))"
    )
    page.keyboard.press(key) if key else page.click(selector)
    page.evaluate("Promise.race([drawn, new Promise((_, fail) => setTimeout(fail, 60000))])")


def is_on_screen(page, selector):
    box = page.locator(selector).first.bounding_box()
    return 0 <= box["y"] <= page.viewport_size["height"] - box["height"]


def test_it_opens_on_what_needs_attention(browser, report):
    with opened(browser, report) as page:
        assert "not cause" in page.inner_text("header")
        assert rows(page)[0].startswith("Vomiting Sertraline serious not on label new 1")
        assert page.inner_text("#detail blockquote") == "It gave me vomiting. Write to me at [email]."
        assert "A label was given only for Sertraline" in page.inner_text("#list")
        assert "Run 3 rejected 1 row" in page.inner_text("#notices")
        assert page.locator(".tiles b").all_inner_texts()[:4] == ["3", "3", "3", "1"]
        assert "Drowsiness: 1 person" in (watched := page.inner_text("#list .chips"))
        assert "Myalgia: no posts" in watched

        follow(page, ".tiles >> text=Signals")
        assert any(row.startswith("Nausea Sertraline signal 7") for row in rows(page))
        assert all("signal" in row for row in rows(page))
        assert any(row.startswith("Aches Ibuprofen group signal") for row in rows(page))

        follow(page, ".tiles >> text=Serious cases")
        cases = page.locator("article").all_inner_texts()
        assert [case.split()[0] for case in cases[:1]] == ["Sertraline"]
        assert len(cases) == 3
        assert all(part in cases[0] for part in ("new", "age 61", "Not on the label: Vomiting", "[email]"))
        assert page.locator("article mark").all_inner_texts() == ["vomiting"] * 3


def test_it_shows_why_people_stop_and_what_a_drug_is_taken_for(browser, report):
    with opened(browser, report, "#tab=stops&drug=Sertraline") as page:
        assert rows(page) == ["Nausea 4 100.0%"]
        assert page.locator("#detail blockquote", has_text="so I stopped").count() == 4
    with opened(browser, report, "#tab=reports&drug=Ibuprofen") as page:
        assert "No label was given for Ibuprofen" in page.inner_text("#list")
        assert [name for name, row in zip(names(page), rows(page), strict=True) if "taken for it" in row] == [
            "Headache"
        ]
        assert "Vomiting serious 1" in rows(page)[-1]
        page.select_option("#level", "grouped")
        follow(page, "#rows >> text=Aches")
        assert page.inner_text("#facts").startswith("6 of 11 people")
        follow(page, "#detail >> text=Back pain 3")
        assert page.input_value("#level") == "concept"


def test_a_count_its_periods_and_its_posts_agree(browser, report):
    """The copy counts nowhere, and the writer who came back counts once in all and once in each month."""
    with opened(browser, report, "#tab=reports&drug=Sertraline&row=09") as page:
        assert page.inner_text("#facts").startswith("7 of 12 people")
        assert page.locator("#detail figure").count() == 7
        bars = [bar.get_attribute("title") for bar in page.locator("#trend a").all()]
        assert [bar.partition(" of")[0] for bar in bars] == [
            "2024-01: 2",
            "2024-02: 2",
            "2024-03: 2",
            "2024-05: 1",
        ]
        for bar, count in zip(bars, (2, 2, 2, 1), strict=True):
            follow(page, f'#trend a[title="{bar}"]')
            assert page.locator("#detail figure").count() == count
        follow(page, "text=1 person with no date")
        assert page.locator("#detail blockquote").all_inner_texts() == ["It gave me nausea at night."]


def test_a_link_a_reload_and_back_keep_the_view(browser, report):
    def seen(page):
        return page.inner_text("main"), [
            page.input_value(f"#{id_}") for id_ in ("scope", "role", "level", "search")
        ]

    with opened(browser, report) as page:
        steps = [
            lambda: follow(page, "#tabs >> text=All reports"),
            lambda: page.select_option("#scope", label="Sertraline (Zoloft) · 12"),
            lambda: page.select_option("#role", "any"),
            lambda: page.select_option("#level", "rolled_up"),
            lambda: page.type("#search", "naus"),
            lambda: follow(page, "#trend a"),
        ]
        before = []
        for step in steps:
            before.append(seen(page))
            step()
            assert seen(page) != before[-1]
        last = seen(page)
        page.reload()
        assert seen(page) == last
        for earlier in reversed(before):
            page.go_back()
            page.wait_for_function("() => JSON.stringify(state) === JSON.stringify(readAddress())")
            assert seen(page) == earlier
    with opened(browser, report, "#tab=reports&drug=<b>Gone&row=99&level=x&sort=constructor&rows=x") as page:
        assert "The link names <b>Gone, which this report does not have." in page.inner_text("#notices")
        assert names(page)[0] == "Insomnia"


def test_the_comparison_has_every_drug_and_no_false_blank(browser, report):
    with opened(browser, report, "#tab=compare&level=rolled_up") as page:
        header, *lines = (
            line.locator("th, td").all_inner_texts() for line in page.locator("#comparison tr").all()
        )
        table = {line[0]: dict(zip(header[1:], line[1:], strict=True)) for line in lines}
        assert len(table) == len(OTHER_DRUGS) + 3
        assert (table["Sertraline 12"]["Pain"], table["Ibuprofen 11"]["Pain"]) == ("3", "6")
        assert (table["Digoxin 2"]["Pain"], table["Digoxin 2"]["Vomiting"]) == ("<3", "0")
        follow(page, "#comparison a[title^='Sertraline, Pain']")
        assert page.locator("#detail blockquote").all_inner_texts() == ["It gave me a headache."] * 3
        follow(page, "#rows >> text=Headache")
        assert "Pain" not in names(page)


def test_the_search_finds_drugs_and_other_forms_of_a_word(browser, report, tmp_path):
    renamed = json.loads(data_of(report).replace('"Back pain"', '"Suicidal ideation"'))
    with opened(browser, refilled(tmp_path / "a.html", renamed), "#tab=reports") as page:
        for words, scope, found in (
            ("suicide", "all posts", ["Suicidal ideation"]),
            ("sleeplessness", "all posts", ["Insomnia"]),
            ("zolof", "Sertraline", ["Nausea", "Headache", "Drowsiness", "Vomiting"]),
            ("Advil headaches", "Ibuprofen", ["Headache"]),
            ("nausea sertraline", "Sertraline", ["Nausea"]),
        ):
            page.fill("#search", words)
            assert (page.inner_text("#list h2"), names(page)) == (f"Reactions: {scope}", found)
        assert page.inner_text("#scope :checked").startswith("Sertraline")


def test_what_did_not_fit_is_said_and_leads_nowhere(browser, report, tmp_path):
    data = json.loads(data_of(report))
    data["cells"] = [
        [concept, figures, shown[:1]]
        for concept, figures, shown in data["cells"]
        if data["concepts"][concept][1] != "Headache" or not figures[0].startswith("1 ")
    ]
    data["seriousCases"].pop()
    path = refilled(tmp_path / "a.html", data)
    with opened(browser, path, "#tab=reports&drug=Sertraline&row=09") as page:
        assert "1 row did not fit" in page.inner_text("#list")
        assert page.locator("#trend a").count() <= 1
        assert "a grey bar did not fit" in page.inner_text("#detail")
        follow(page, "#tabs >> text=Compare drugs")
        page.select_option("#scope", "0")
        assert "?" in page.locator("#comparison tbody tr").first.inner_text()
        follow(page, "#tabs >> text=Serious cases")
        assert "1 did not fit" in page.inner_text("#list")


def test_the_keyboard_reaches_posts_and_charts_in_a_few_presses(browser, report):
    def tab_to(selector):
        for _ in range(12):
            page.keyboard.press("Tab")
            if page.locator(f"{selector} :focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    with opened(browser, report, "#tab=reports") as page:
        page.focus("#level")
        tab_to("#rows tbody")
        page.keyboard.press("ArrowDown")
        follow(page, key="Enter")
        assert page.inner_text("#detail :focus") == "Nausea"
        tab_to("#trend")
        page.keyboard.press("ArrowRight")
        follow(page, key="Enter")
        assert "Posts: 2024-02" in page.inner_text("#detail")
        assert page.locator("#trend :focus").count() == 1
        page.keyboard.press("Escape")
        assert page.inner_text("#rows :focus") == "Nausea"


def test_on_a_phone_a_tapped_row_shows_its_posts_and_back_returns_to_it(browser, report):
    with opened(browser, report, "#tab=reports&drug=Sertraline", width=390) as page:
        follow(page, "#rows tbody tr >> nth=1 >> td >> nth=1")
        assert is_on_screen(page, "#detail h2")
        assert is_on_screen(page, "#detail blockquote")
        follow(page, ".back")
        assert page.inner_text("#rows :focus") == "Headache"
        assert is_on_screen(page, "#rows :focus")


@pytest.mark.parametrize("width", [390, 1280])
def test_no_page_is_too_wide_and_no_word_is_broken(browser, report, width):
    broken_words = """() => [...document.querySelectorAll("td a, th, h2, h3")].flatMap((place) => [...place.childNodes])
        .filter((node) => node.nodeType === Node.TEXT_NODE)
        .flatMap((node) => [...node.data.matchAll(/\\p{L}+/gu)].filter((word) => {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }))"""
    with opened(browser, report, "#tab=method", width=width) as page:
        for place, tab in enumerate(TABS):
            follow(page, f"#tabs a >> nth={place}")
            assert page.evaluate("document.documentElement.scrollWidth") <= width, tab
            assert page.evaluate(broken_words) == [], tab


def test_a_post_stays_text(browser, report):
    with opened(browser, report, "#tab=reports&row=09") as page:
        assert page.locator("#detail blockquote", has_text="</script>").inner_text() == HOSTILE
        assert page.title() == "What people report · mcn"
        links = [link.get_attribute("href") for link in page.locator("figure a").all()]
        assert links == ["https://forum.example/n4"]


def test_the_runs_are_shown_with_their_trouble(browser, report, tmp_path):
    data = json.loads(data_of(report))
    data["health"]["runs"][-1] |= {"abstention": 0.25, "usual": 0.102, "drifted": True}
    with opened(browser, refilled(tmp_path / "a.html", data)) as page:
        assert "an unusual share" in page.inner_text("#notices")
        follow(page, "text=See the runs")
        assert "has drifted: 25.0% in run 3, against 10.2% before" in page.inner_text("#health-note")
        assert page.locator("#runs tbody tr").count() == 3
        assert "JSON" in page.inner_text("#reasons")
        assert page.locator("#phrases mark").all_inner_texts() == ["bleeding gums"]


def test_the_copy_for_sharing_holds_no_patients_words_or_names(browser, report, shared):
    private = [
        "gave me",
        "bleeding gums",
        "post_",
        "forum.example",
        "moodswings",
        "zorblax",
        "lurgy",
        "spoons",
    ]
    for words in (*private, "maple road", '"age"', "json"):
        assert words in data_of(report).lower()
        assert words not in data_of(shared).lower()
    assert not re.search("a private row|writer_|Quill|Leeds|sam@", data_of(report) + data_of(shared))
    assert '"Forum 1"' in data_of(shared)
    with opened(browser, shared) as page:
        assert "No label was given, so" in page.inner_text("#list")
        assert "does not list 1 rarer drug" in page.inner_text("#list")
        follow(page, ".tiles >> text=Serious cases")
        assert page.locator("article", has_text="Vomiting").count() == 3
        for place in range(2, len(TABS)):
            follow(page, f"#tabs a >> nth={place}")
            assert not page.locator("figure").count()


def test_an_output_whose_posts_are_all_deleted_has_a_report(browser, spark, scored, tmp_path):
    with closing(Results.load(spark, scored([]))) as results:
        path = results.write_report(tmp_path / "empty.html")
    with opened(browser, path, "#tab=method") as page:
        assert page.inner_text("#summary").startswith("0 people")
        for place in range(len(TABS)):
            follow(page, f"#tabs a >> nth={place}")
            assert page.locator("h2:visible").count() == 1


def test_a_chosen_drug_is_the_one_offered(spark, folder):
    settings = {"drugs": ["Advil"], "serious_file": str(folder / "serious_file.txt")}
    with closing(Results.load(spark, folder / "scores", {"report": settings})) as results:
        study = results._study
        scopes = read_scopes(study, posts := read_posts(study))
        assert (scopes.drugs, scopes.drugs_left_out) == (["Ibuprofen"], 0)
        cases = ask_for_cases(study, scopes, study.survey(scopes.surveyed(posts)))()
        assert [case["scope"] for case in cases.serious] == [1]
