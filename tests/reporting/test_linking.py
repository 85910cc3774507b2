import cProfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.reporting.drugs import DrugNames
from mcn_lib.reporting.linking import Linker
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.tagging.labels import ROLES


@pytest.fixture(scope="module")
def link(marked):
    def run(text, drug=None, condition=None, **settings):
        post = marked(text, drug=drug, condition=condition)
        return Linker(ReportSettings(**settings)).link(post)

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


def test_the_library_is_used_with_no_network_and_no_guesses(link, monkeypatch):
    monkeypatch.delattr("socket.socket")
    assert link("Sertralin and Advil").drugs == ["Ibuprofen"]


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
    ("text", "condition", "roles"),
    [
        ("It cured my [insomnia].", None, "benefit"),
        ("My [insomnia] is completely gone.", "Insomnia", "benefit"),
        ("It helps with the [pain] but makes me [dizzy].", None, "benefit reaction"),
        ("It made my [headache] go away.", None, "benefit"),
        ("It did not help my [pain].", None, "indication"),
        ("I was put on it to help with [pain] and [insomnia].", None, "indication indication"),
        ("I take it for [migraine], and it gave me a [rash].", None, "indication reaction"),
        ("The [back pain] is awful.", "Toradol (ketorolac) for Pain", "indication"),
        ("The [back pain] is awful.", "Acne", "unclear"),
        ("It made my [insomnia] much worse.", "Insomnia", "reaction"),
        ("Side effects were [nausea], a dry mouth and a [rash].", None, "reaction reaction"),
        ("No side effects except [nausea].", None, "reaction"),
        ("No side effects, and my [pain] is gone.", None, "benefit"),
        ("No side effects with the [insomnia] I have.", None, "unclear"),
        ("I took it for two weeks with awful [nausea] from this drug.", None, "reaction"),
        ("After the second dose I had a [rash].", None, "reaction"),
        ("Before I started taking it I had a [rash].", None, "unclear"),
        ("I have had [insomnia] for ten years.", None, "indication"),
        ("It gave me [nausea]. Anyway. How I hate [nausea].", None, "reaction reaction"),
    ],
)
def test_roles(link, text, condition, roles):
    assert [one.role for one in link(text, "Zoloft", condition).links] == roles.split()


@pytest.mark.parametrize(
    ("text", "is_reaction"),
    [
        ("The accident left me with [back pain].", False),
        ("I have [arthritis], which causes [stiffness].", False),
        ("It gave me [nausea], which caused [vomiting].", True),
        ("[Nausea], made me [dizzy].", True),
        ("It keeps me from having [seizures].", False),
        ("It keeps me [awake].", True),
        ("A positive side effect: my [acne] is gone.", False),
        ("I see that [hair loss] is listed as a side effect.", False),
        ("I noticed that some people get [nausea].", False),
        ("I developed [acne] in 1999.", False),
        ("At school I developed [acne]. Last spring I found this drug.", False),
        ("I started in May. Soon I developed [acne]. I dislike this drug.", True),
    ],
)
def test_what_has_another_cause_time_or_owner_is_no_reaction(link, text, is_reaction):
    assert (link(text, "Zoloft").links[-1].role == "reaction") == is_reaction


@pytest.mark.parametrize("unit", ["Zoloft gave me [nausea]. ", "[nausea] Zorvax ", "[nausea] \n\n\n"])
def test_the_work_of_linking_grows_as_the_post_does(marked, unit):
    linker = Linker(ReportSettings(drug_names={"zorvax": "sertraline"}))

    def calls(times):
        post = marked(unit * times, drug="Zoloft", condition=None)
        for mention in post["mentions"]:
            mention["role"] = "reaction"
        with cProfile.Profile() as profile:
            assert len(linker.link(post).links) == times
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # loads the library of drugs
    assert calls(1200) < 5 * calls(300)
