import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.text.spelling import Speller

TERMS = ["Diarrhea", "Ulcerative colitis", "Dry mouth", "Nausea", "Sleepy", "Xerostomia", "Pruritus", "ADHD"]


@pytest.fixture(scope="module")
def speller():
    return Speller(TERMS, {"terrible": 40}, {"rls": "restless legs syndrome", "adhd": "something else"})


@pytest.mark.parametrize(
    ("written", "corrected"),
    [
        ("had diarhea, all week", "had diarrhea, all week"),
        ("tite chest 2day, 4getting things", "tight chest today, forgetting things"),
        ("a bite for 2weeks, on 4mg", "a bite for 2weeks, on 4mg"),
        ("Nasuea", "nausea"),
        ("ulcerative collitus", "ulcerative colitis"),
        ("sleeeeepy", "sleepy"),
        ("nauseaaaa", "nausea"),
        ("mouthnausea", "mouth nausea"),
        ("terible", "terrible"),
        ("my RLS 🤢", "my restless legs syndrome 🤢"),
    ],
)
def test_corrections(speller, written, corrected):
    assert speller.correct(written) == corrected


@pytest.mark.parametrize(
    "written",
    [
        pytest.param("Month", id="English, though one letter from a term's word"),
        pytest.param("Xerostomia", id="a term's word"),
        pytest.param("ADHD", id="a term's word that is an abbreviation too"),
        pytest.param("mout", id="too short to tell"),
        pytest.param("Zoloft", id="no neighbour"),
        pytest.param("kerastomia", id="two edits, one at its start"),
        pytest.param("náusea", id="another alphabet"),
        pytest.param("nausea's 20mg", id="not letters alone"),
    ],
)
def test_what_is_left_as_written(speller, written):
    assert speller.correct(written) == written


@pytest.mark.parametrize(("posts", "expected"), [(49, "pruritis"), (50, "pruritus")])
def test_a_word_of_many_posts_gives_way_only_to_a_far_commoner_one(posts, expected):
    assert Speller(TERMS, {"pruritis": 10, "pruritus": posts}, {}).correct("pruritis") == expected


@pytest.mark.parametrize("commoner", ["ileitis", "iritis"])
def test_the_posts_decide_between_equally_close_words(commoner):
    assert Speller(["Ileitis", "Iritis"], {commoner: 100}, {}).correct("ireitis") == commoner


@given(st.lists(st.sampled_from(["diarhea", "nauseaaa", "rls", " ", "’", "-", "1"]) | st.text(max_size=3)))
def test_correcting_twice_changes_nothing_more(speller, pieces):
    once = speller.correct("".join(pieces))
    assert speller.correct(once) == once
