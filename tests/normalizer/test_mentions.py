import dataclasses
import random
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib import Normalizer

NAMES = {
    "rash": "Skin rash",
    "NAUSEA": "Nausea",
    "back pains": "Back pain",
    "back&nbsp;pain": "Back pain",
    "muscle</b> <i>pain": "Myalgia",
    "h&#101;adache": "Headache",
}
NOISE = [
    "🤢",
    "👩‍⚕️",
    "e\u0301",
    "İ",
    "ﬁ",
    "&#039;",
    "&amp;amp;",
    "<br>",
    '<a href="/rash">',
    "\r\n",
    "\u200b",
    " ",
]


def found(normalizer, post):
    (mentions,) = normalizer.annotate([post])
    return [(mention.text, mention.name) for mention in mentions]


def test_a_mention_has_its_place_candidates_and_assertion(normalizer):
    post = "Hi 🤢 I&#039;ve had <b>back pains</b> but no rash. Will it cause nausea? My dad has vertigo"
    (mentions,) = normalizer.annotate([post])
    assert [(m.text, m.concept_id, m.negated, m.hypothetical, m.experiencer) for m in mentions] == [
        ("back pains", "03", False, False, "self"),
        ("rash", "12", True, False, "self"),
        ("nausea", "09", False, True, "self"),
        ("vertigo", "11", False, False, "other"),
    ]
    assert [(m.start, m.end) for m in mentions[:2]] == [(22, 32), (44, 48)]
    for m in mentions:
        assert (m.field, m.model_id, m.score, len(m.candidates)) == ("text", normalizer.model_id, 1, 5)
        assert dataclasses.astuple(m.candidates[0]) == (m.concept_id, m.name, m.score)


@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from(NOISE)).map("".join), st.sampled_from(list(NAMES))), max_size=4
    )
)
def test_terms_are_found_where_they_were_put(normalizer, pieces):
    post, expected = "", []
    for noise, term in pieces:
        post += f"{noise}. I have had the "
        expected.append((len(post), len(post) + len(term), term, NAMES[term]))
        post += f"{term}."
    assert [(m.start, m.end, m.text, m.name) for m in normalizer.annotate([post])[0]] == expected


@given(
    st.lists(st.sampled_from([*NOISE, *NAMES, "(ﾟ▽ﾟ)", " no ", " so dizzy "]) | st.text(max_size=2)).map(
        "".join
    )
)
def test_any_post_gives_mentions_that_index_it_and_do_not_overlap(normalizer, post):
    (mentions,) = normalizer.annotate([post])
    assert all(post[m.start : m.end] == m.text for m in mentions)
    assert all(first.end <= second.start for first, second in pairwise(mentions))


@pytest.mark.parametrize(
    "post",
    [
        "",
        None,
        "Hi all, thanks for the replies",
        "I drove to the pain clinic for my tablets",
        pytest.param(
            "I drove there for my nausea tablets", marks=pytest.mark.xfail(reason="The tagger marks it.")
        ),
        "Depuis que je prends ce médicament, j'ai un rash et je ne dors plus du tout.",
    ],
    ids=["empty", "missing", "a greeting", "a place named for a symptom", "a drug named for one", "French"],
)
def test_posts_with_no_mention(normalizer, post):
    assert found(normalizer, post) == []


def test_the_more_specific_of_two_overlapping_terms_stands(normalizer):
    assert found(normalizer, "muscle pain, then just pain") == [("muscle pain", "Myalgia"), ("pain", "Pain")]


@pytest.mark.parametrize(
    "quote",
    ["&gt; 🤢 I get a rash\n\n", "<blockquote>I get a rash</blockquote>", "[quote=ann]a rash[/quote] "],
)
def test_a_quotation_is_not_counted_and_shifts_no_offset(normalizer, quote):
    ((mention,),) = normalizer.annotate([f"{quote}I get nausea"])
    assert (mention.text, mention.start) == ("nausea", len(quote) + 6)


def test_a_title_is_read_and_one_that_the_text_repeats_counts_once(spark, normalizer):
    assert [(m.field, m.start) for m in normalizer.annotate(["🤢 Nausea"], "title")[0]] == [("title", 2)]
    posts = [("apart", "Nausea", "and a rash"), ("repeated", "Nausea!", "<b>nausea</b> and a rash")]
    mentions = normalizer.transform(spark.createDataFrame(posts, "id string, title string, text string"))
    assert sorted(map(tuple, mentions.select("post_id", "field", "start", "text").collect())) == [
        ("apart", "text", 6, "rash"),
        ("apart", "title", 0, "Nausea"),
        ("repeated", "text", 3, "nausea"),
        ("repeated", "text", 20, "rash"),
    ]


def test_the_title_of_a_reply_is_not_the_repliers_report(normalizer):
    readings = normalizer.read_posts(
        [(title, "I had a rash") for title in ("Re: Nausea", "RE[2]: Nausea", "Real nausea")]
    )
    assert [[m.name for m in r.mentions] for r in readings] == [
        ["Skin rash"],
        ["Skin rash"],
        ["Nausea", "Skin rash"],
    ]


def test_a_problem_that_no_concept_fits_is_an_abstention(normalizer):
    [reading] = normalizer.read_posts([("", "It gave me nausea, kidney stones and nosebleeds.")])
    assert ([m.name for m in reading.mentions], reading.abstentions) == (
        ["Nausea"],
        ["kidney stones", "nosebleeds"],
    )


def test_a_list_with_no_commas_gives_each_term(normalizer):
    assert [name for _, name in found(normalizer, "nausea headache insomnia")] == [
        "Nausea",
        "Headache",
        "Insomnia",
    ]


def test_each_half_of_a_coordination_gives_its_concept(normalizer):
    assert found(normalizer, "I have back and muscle pain") == [
        ("back and muscle pain", "Back pain"),
        ("muscle pain", "Myalgia"),
    ]


def test_the_least_confidence_decides_on_lay_spans_and_never_on_terms(indexed_model):
    lenient, strict = (
        Normalizer.load(indexed_model, {"normalizer": {"min_mention_confidence": least}})
        for least in (0.1, 0.9999)
    )
    post = "Day 3, so dizzy. A rash too"
    assert found(lenient, post) == [("dizzy", "Vertigo"), ("rash", "Skin rash")]
    assert found(strict, post) == [("rash", "Skin rash")]


def test_order_and_batching_change_no_mention_and_no_digit_of_a_score(finished_run, demo_posts):
    posts = list(pd.read_json(demo_posts, lines=True).text[:40])
    lenient = {"normalizer": {"min_mention_confidence": 0.1}}
    at_once, one_by_one = (Normalizer.load(finished_run / "model", lenient) for _ in range(2))
    shuffled = {post: one_by_one.annotate([post])[0] for post in random.Random(0).sample(posts, len(posts))}
    together = at_once.annotate(posts)
    assert together == [shuffled[post] for post in posts]
    assert sum(mention.score < 1 for own in together for mention in own) >= 5, "some should be lay wording"
