import cProfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.reporting.drugs import DrugNames, load_drug_names
from mcn_lib.reporting.linking import Linker
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.tagging.labels import ROLES


@pytest.fixture(scope="module")
def link(marked):
    def run(text, drug=None, condition=None, **settings):
        post = marked(text, drug=drug, condition=condition)
        chosen = ReportSettings(**settings)
        return Linker(chosen, load_drug_names(chosen)).link(post)

    return run


@pytest.mark.parametrize(
    ("column", "drugs"),
    [
        ("ZOLOFT", ["Sertraline"]),
        ("Sertraline hydrochloride 2.5 mg/5 mL (Oral)", ["Sertraline"]),
        ("lovastatin tablet, extended release 24 hr", ["Lovastatin"]),
        ("Hydrocodone and paracetamol", ["Acetaminophen + Hydrocodone"]),
        ("Excedrin", ["Acetaminophen + Aspirin + Caffeine"]),
        ("Acetaminophen, aspirin, and caffeine", ["Acetaminophen + Aspirin + Caffeine"]),
        ("Zoloft; Advil", ["Ibuprofen", "Sertraline"]),
        ("Zorvaxeline (sertraline)", ["Sertraline"]),
        ("ZORVAXELINE 10mg tablets", ["Zorvaxeline"]),
        ("Vicodin ES", ["Acetaminophen + Hydrocodone"]),
        ("N/A", []),
        (" - ", []),
        (None, []),
    ],
)
def test_a_drug_is_its_ingredients(column, drugs):
    assert DrugNames({"vicodin": "hydrocodone + tylenol"}).of_column(column) == drugs


@pytest.mark.parametrize(
    ("text", "column", "drugs"),
    [
        ("I am on Zoloft. Now I have [nausea].", None, ["Sertraline"]),
        ("Zoloft gave me [nausea], but Advil gave me a [rash].", None, ["Sertraline", "Ibuprofen"]),
        ("I had [nausea] from Zoloft and a [rash] from Advil.", None, ["Sertraline", "Ibuprofen"]),
        ("Zoloft 50mg and Advil gave me [nausea].", None, ["Ibuprofen", "Sertraline"]),
        ("I take Zoloft. I take Advil. I have [nausea].", None, [None]),
        ("I left Zoloft. I take Advil. It gave me [nausea].", None, ["Ibuprofen"]),
        ("Advil was fine, but I had [nausea] from the Zoloft.", None, ["Sertraline"]),
        ("It gave me [nausea].", "Zoloft; Advil", ["Ibuprofen", "Sertraline"]),
        ("My son is 9. It gave him [nausea:other].", "Zoloft", ["Sertraline"]),
        ("My son has a [rash:other].", "Zoloft", []),
        ("Sorry that it gave you [nausea:other].", "Zoloft", []),
        ("My dog is 9. It gave him [nausea:other].", "Zoloft", []),
        ("Prozac gave me [nausea]. I have a [rash].", "Zoloft", [None, "Sertraline"]),
        ("Prozac was fine but this one gave me [nausea].", "Zoloft", ["Sertraline"]),
        ("Prozac was fine, Zorvaxeline gave me [nausea].", "Zorvaxeline", ["Zorvaxeline"]),
        ("The codeine gave me [nausea].", "Tylenol with codeine", ["Acetaminophen + Codeine"]),
        ("At 10 I got the all clear, and antibiotics for the [pain].", None, [None]),
        ("> Zoloft is bad\nI have [nausea].", None, [None]),
        ("I have [insulin resistance].", None, [None]),
    ],
)
def test_a_mention_goes_with_the_drugs_of_its_sentence(link, text, column, drugs):
    assert [one.drug for one in link(text, column).links] == drugs


def test_settings_choose_the_drugs_in_the_text(link):
    text = "Prozac gave me [nausea], and Lithium and Happy Tabs too."
    assert link(text, "Zoloft").drugs == ["Sertraline"]
    assert link(text, drugs_in_text="never").drugs == []
    names = {"lithium": None, "happy tabs": "Advil"}
    linked = link(text, "Zoloft", drugs_in_text="always", drug_names=names)
    assert linked.drugs == ["Fluoxetine", "Ibuprofen", "Sertraline"]
    assert [one.drug for one in linked.links] == ["Fluoxetine"]


def test_names_are_resolved_with_no_network(link, monkeypatch):
    monkeypatch.delattr("socket.socket")
    assert link("Sertralin and Advil").drugs == ["Ibuprofen", "Sertraline"]


pieces = st.sampled_from(
    [" [rash] ", " Zoloft ", " Advil ", ". ", "\n", " gave me ", "&amp;", "🤢", " but ", ":", " - "]
)


@given(st.lists(pieces).map("".join), st.none() | st.text(max_size=20), st.none() | st.text(max_size=9))
def test_every_mention_is_linked_inside_its_sentence(link, text, column, condition):
    linked = link(text, column, condition)
    assert len({one.start for one in linked.links}) == text.count("[rash]")
    for one in linked.links:
        assert one.sentence_start <= one.start < one.end <= one.sentence_end
        assert one.drug in (None, *linked.drugs)
        assert one.role in ROLES


@pytest.mark.parametrize(
    ("text", "condition", "role"),
    [
        ("The [back pain] is awful.", "Toradol (ketorolac) for Pain", "indication"),
        ("The [back pain] is awful.", "Acne", "unclear"),
        ("It cured my [insomnia].", "Insomnia", "benefit"),
        ("It gave me more [insomnia].", "Insomnia", "reaction"),
    ],
)
def test_the_condition_settles_an_unclear_role(link, text, condition, role):
    assert [one.role for one in link(text, "Zoloft", condition).links] == [role]


def test_a_mention_keeps_its_role_where_no_drug_is_known(link):
    assert [(one.drug, one.role) for one in link("It gave me a [rash].").links] == [(None, "reaction")]


@pytest.mark.parametrize("unit", ["Zoloft gave me [nausea]. ", "[nausea] Zorvax ", "[nausea] \n\n\n"])
def test_the_work_of_linking_grows_as_the_post_does(marked, unit):
    linker = Linker(ReportSettings(), DrugNames({"zorvax": "sertraline"}))

    def calls(times):
        post = marked(unit * times, drug="Zoloft", condition=None)
        for mention in post["mentions"]:
            mention["role"] = "reaction"
        with cProfile.Profile() as profile:
            assert len(linker.link(post).links) == times
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # loads the library of drugs
    assert calls(1200) < 5 * calls(300)


def test_a_mention_among_no_tokens_is_its_own_sentence(link):
    [found] = link("See www.example.org/[rash]", "Zoloft").links
    assert (found.sentence_start, found.sentence_end) == (found.start, found.end) == (20, 24)
