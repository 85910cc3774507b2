"""Reviews with several boxes, and the exports of social sites."""

import json
from pathlib import Path

import pytest

from mcn_lib.errors import InputError
from mcn_lib.posts.rejected import NO_WORDS

FAULTS = Path(__file__).parents[1] / "data/faults"


@pytest.fixture
def dump(read, check):
    def usable(name):
        check(posts := read(FAULTS / name), max_rejected_share=0)
        return [post for post in posts if not post.rejected]

    return usable


def boxes(post):
    return {section["column"]: post.text[section["start"] : section["end"]] for section in post.sections}


def test_every_box_of_a_review_is_read_with_its_details(dump):
    first, *_, last = posts = dump("dumps/askapatient_blank_comment.json")
    assert len(posts) == 4
    assert boxes(first) == {
        "side effects": "Migraines, hair loss and nausea.",
        "comments": "Would not take it again.",
    }
    assert (first.drug, first.condition, first.age, first.sex, first.rating) == (
        "YASMIN",
        "birth control",
        "33",
        "F",
        "2",
    )
    assert (first.dose, str(first.date.date())) == ("2 months / 1X day", "2024-10-29")
    assert last.text == "Tremor and sweating."
    assert dump("dumps/askapatient.json")[0]._replace(file=None, file_modified=None) == first._replace(
        file=None, file_modified=None
    )


def test_a_box_that_json_leaves_out_is_empty_as_in_a_table(load):
    rows = [{"comments": "fine"}, {"side_effects": "sore"}, {"side_effects": "sore", "comments": "fine"}]
    sparse, full = load("a.jsonl", rows), load("a.csv", "side_effects,comments\n,fine\nsore,\nsore,fine\n")
    assert list(map(boxes, sparse)) == list(map(boxes, full))
    assert boxes(sparse[0]) == {"side_effects": "", "comments": "fine"}
    assert load("a.jsonl", rows[:1])[0].sections is None


def test_a_grade_of_the_side_effects_is_not_the_patients_words(dump):
    post = dump("dumps/druglib.tsv")[0]
    assert (post.drug, post.text) == (
        "ultram-er",
        "My back pain eased.\n\nConstipation and itching.\n\nOne a day.",
    )
    assert json.loads(post.layout)["unread"] == ["effectiveness", "sideEffects"]


def test_other_rows_settle_the_order_of_a_date_and_a_bare_rating_is_no_fault(dump):
    posts = dump("dumps/webmd.csv")
    assert [post.date.month for post in posts] == [9, 1, 3, 7, 11, 12, 5]
    assert not any("may occur" in post.text for post in posts)


def test_dates_that_prove_both_orders_settle_nothing(load):
    posts = load("a.csv", "text,date\na,01/02/2024\nb,25/02/2024\nc,02/25/2024\n")
    assert "posts.date_order" in posts[0].rejected


def test_named_columns_are_joined_or_kept(load):
    [post] = load(
        "a.csv", "good,bad,clinic,x\ncalm,sore,North,1\n", text_columns=["bad", "good"], keep=["Clinic"]
    )
    assert (boxes(post), post.text, post.extra) == (
        {"bad": "sore", "good": "calm"},
        "sore\n\ncalm",
        {"Clinic": "North"},
    )


def test_a_tweet_has_its_full_text_and_a_retweet_is_its_original(dump, load):
    [tweet] = dump("dumps/tweets_stream.jsonl")
    assert tweet.text.endswith("I fainted twice.")
    assert {(post.post_id, post.author) for post in dump("dumps/retweets.jsonl")} == {
        ("1260746387200000002", "5")
    }
    rows = [{"id": "1", "text": "RT @ann: so sore"}, {"delete": {"status": {"id_str": "2"}}}]
    repost, deletion = load("a.jsonl", rows)
    assert (repost.rejected, deletion.post_id, deletion.deleted) == (NO_WORDS, "2", True)


@pytest.mark.parametrize(
    ("name", "words", "author", "year"),
    [
        ("tweets.js", "prednisone gave me insomnia", None, 2020),
        ("mastodon_outbox.json", "<p>Duloxetine gave me night", "https://social.example/users/io", 2023),
        ("bluesky_feed.json", "Duloxetine gave me night", "did:plc:abc", 2024),
        ("facebook_comments.json", "Topamax gave me tingling", "Ines Varga", 2023),
        ("facebook_messages.json", "Topamax didn’t give", "Ines Varga", 2023),
    ],
)
def test_an_export_gives_its_one_post(dump, name, words, author, year):
    [post] = dump(f"dumps/{name}")
    assert (post.text[: len(words)], post.author, post.date.year, post.title) == (words, author, year, None)


def test_two_authors_same_words_are_two_posts(dump):
    assert len({post.post_id for post in dump("dumps/discord.csv")}) == 4


def test_phpbb(dump):
    post = dump("dumps/phpbb_posts.csv")[0]
    assert (post.post_id, post.author, post.title, post.date.year) == (
        "5",
        "40",
        "Migraines on Nexplanon",
        2017,
    )


def test_a_wrappers_fields_reach_its_posts_by_any_path(dump, load):
    assert [post.drug for post in dump("nights/07-wrapper-fields/reviews.json")] == ["Zoloft", "Advil"]
    page = {"result": {"site": "a.org", "pages": [{"product": "Calmol", "said": [{"text": "sore"}]}]}}
    [post] = load("a.json", json.dumps(page), records="result.pages.said", columns={"drug": "product"})
    assert (post.site, post.drug, post.text) == ("a.org", "Calmol", "sore")


def test_nested_replies_are_read_and_numbered_under_their_post(load):
    rows = [{"id": 1, "drug": "Calmol", "text": "a", "replies": [{"id": 1, "text": "b"}, {"likes": 2}]}]
    assert [(p.post_id, p.text, p.drug, p.thread_id) for p in load("a.jsonl", rows)] == [
        ("1", "a", "Calmol", None),
        ("1/1", "b", "Calmol", "1"),
    ]


def test_a_replys_id_comes_before_its_threads_and_a_spelled_null_is_none(dump):
    assert [post.post_id for post in dump("nights/01b-reply-ids")] == ["1", "2", "3"]
    posts = dump("nights/10-null-words")
    assert (len({post.post_id for post in posts}), [p.author for p in posts].count(None)) == (5, 3)


def test_reddits_marks_of_removal(dump, load):
    assert [post.standing for post in dump("dumps/reddit_removed.jsonl")] == [*["removed"] * 3, "deleted"]
    marks = [
        {"removed_by_category": "moderator"},
        {"removed_by_category": "deleted"},
        {"_meta": {"was_deleted_later": True}},
        {"_meta": {"was_initially_deleted": True}, "removed_by_category": None},
    ]
    posts = load("a.jsonl", [{"id": "a", "subreddit": "s", "body": "sore"} | mark for mark in marks])
    assert [post.standing for post in posts] == ["removed", "deleted", "deleted", None]


@pytest.mark.parametrize("mark", [{"hidden": True}, {"post_type": 4}])
def test_discourses_hidden_posts_and_whispers_are_gone(load, mark):
    [post] = load("a.jsonl", [{"id": 1, "post_number": 2, "cooked": "sore"} | mark])
    assert (post.deleted, post.standing) == (True, "removed")


@pytest.mark.parametrize(
    "never", ["1970-01-01 00:00:00", "1969-12-31 19:00", "0001-01-01", "9999-12-31", "2099-01-01", "NULL"]
)
def test_a_placeholder_date_deletes_nothing(load, never):
    [post] = load("a.csv", f"id,text,deleted_at\n1,sore,{never}\n")
    assert (post.deleted, post.rejected) == (False, None)


def test_a_broken_row_is_rejected_whole(read):
    *whole, broken = read(FAULTS / "nights/06-csv-broken-row/stray-quote.csv")
    assert ([post.rejected for post in whole], broken.position) == ([None] * 40, 42)
    assert "quote" in broken.rejected


def test_a_line_break_outside_quotes_makes_no_post_and_a_short_row_does(load):
    posts = load("a.csv", "id,text,author,drug\n1,a,ann,X\n2,first\nsecond,bob,X\n3,c\n4,d,dan,X\n")
    assert [(post.position, post.text) for post in posts] == [(2, "a"), (3, None), (5, "c"), (6, "d")]


def test_a_file_that_is_cut_short_is_refused(read, load):
    with pytest.raises(InputError, match="line 42, is cut short"):
        read(FAULTS / "nights/06-csv-broken-row/cut-short.csv")
    with pytest.raises(InputError, match="cut short"):
        load("a.csv", "id,text,drug\n1,sore,X\n2,so")


@pytest.mark.parametrize(
    "line",
    [
        json.dumps(json.dumps({"author": "Quixote", "text": "sore"})),
        '{"by": "Quixote", "text": "sore',
        '["Quixote", "sore"]',
        '{"author": "Quixote", "url": "a.org/Quixote", "text": "sore, says quixote", "date": "soon"}',
        '{"text": {"by": "Quixote"}}',
    ],
)
def test_no_rejected_row_holds_its_author(load, line):
    _, bad = load("a.jsonl", f'{{"text": "fine"}}\n{line}')
    assert bad.rejected
    assert "quixote" not in str(bad._replace(file=None)).lower()


@pytest.mark.parametrize(
    "thread",
    [
        {"post": {"id": 1, "text": "a"}, "comments": [{"text": "me too"}]},
        {"text": "a", "children": [{"text": "me too"}]},
        {"text": "a", "posts": [{"text": "me too"}]},
        {"text": "a", "comments": ["me too"]},
        {"message": "a", "comments": {"data": [{"message": "me too"}]}},
    ],
)
def test_replies_are_read_however_they_are_nested(load, thread):
    assert [post.text for post in load("a.jsonl", [thread])] == ["a", "me too"]


@pytest.mark.parametrize(
    ("marks", "is_gone"),
    [
        ({"deleted": None, "deleted_at": "2024-01-01"}, True),
        ({"status": "deleted"}, True),
        ({"text": "<p>[deleted]</p>"}, True),
        ({"post_number": 2, "hidden": "true"}, True),
        ({"hidden": True}, False),
        ({"post_visibility": 2}, True),
        ({"post_visibility": 1.0}, False),
        ({"removed_by_category": False}, False),
    ],
)
def test_marks_of_deletion_as_exports_spell_them(load, marks, is_gone):
    assert load("a.jsonl", [{"id": 1, "text": "sore"} | marks])[0].deleted == is_gone


def test_words_that_were_not_quoted_fill_no_other_field(load):
    posts = load(
        "a.csv", "id,text,author,drug\n1,a,ann,X\n2,rash, then itch,bob,\n3,c,cy,X\nthen nausea, a, b, c\n"
    )
    assert [(post.post_id, post.raw) for post in posts] == [
        ("1", None),
        (None, None),
        ("3", None),
        (None, None),
    ]


def test_the_order_of_a_reviews_columns_changes_nothing(load):
    review = {"comments": "fine", "side effects": "sore"}
    assert len({post.post_id for post in load("a.jsonl", [review, dict(reversed(review.items()))])}) == 1
