import pytest

from mcn_lib.mining.corpus import clean_posts, drop_copies, whole_text


def test_a_title_that_the_text_repeats_counts_once():
    assert whole_text("Dry mouth", "dry mouth all day") == "dry mouth all day"
    assert whole_text("Dry mouth", "It&#039;s bad") == "Dry mouth\nIt's bad"
    assert whole_text(None, "bad") == "bad"
    assert whole_text("Pain", "Painkillers fail") == "Pain\nPainkillers fail"


def test_copies_differ_in_id_case_spacing_or_markup(spark):
    rows = [
        ("b", None, "So  dizzy today"),
        ("a", None, "so <i>dizzy</i>\ntoday"),
        ("c", None, "so dizzy now"),
        ("d", None, "a rash"),
        ("e", "ann", "A rash"),
        ("f", "ann", "a worse rash"),
    ]
    posts = spark.createDataFrame(rows, "post_id string, author string, text string")
    posts = posts.selectExpr("*", "'' as site", "'' as title")
    person = {row.post_id: row.person for row in drop_copies(clean_posts(posts)).collect()}
    assert sorted(person) == ["a", "c", "e", "f"]
    assert person["a"] != person["c"] != person["e"] == person["f"]


@pytest.mark.parametrize(
    "text",
    [
        "> I get a rash\n\nMine itches",
        "&gt; I get a rash\r\n\r\nMine itches",
        "<blockquote>I get a <b>rash</b></blockquote><p>Mine itches</p>",
        "Mine itches [quote=ann]I get a rash[/quote]",
    ],
)
def test_quoted_text_is_not_mined(text):
    assert whole_text("Re: skin", text) == "Re: skin\nMine itches"
