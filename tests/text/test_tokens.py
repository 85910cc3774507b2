import html

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from mcn_lib.text.tokens import _any_tokens, _plain_tokens, phrase_key, plain_text, tokenize, words

PIECES = [
    *("rash", "can't", "I&#039;ve", "é", "2.5", "İ", "🤢", "🤷\u200d♀\ufe0f", "\ud83e"),
    *("<b>", "</b>", "<br/>", "<", "[b]", "[/quote]", "**", "_", "[", "](http://example.org)"),
    *("&amp;", "&#0;", "&#x200B;", "&#99999999;", "&", ";", "â€™", "\\r\\n", "\\'"),
    *(" ", "\n", "\r", "-", "\0", "\1", "\u200b", "\xa0", "\xad"),
]
NOISE = [
    *("🤢🤢", "<i>", "&quot;", "&#128512;", "https://example.org/a?b=c", "\r\n", "\\r\\n", "\ufeff"),
    *("[b:7abd92]", "[/url]", "&amp;#x200B;", "<!-- note -->", "&lt;br /&gt;", "&nbsp", "***"),
]
posts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join)


@seed(0)
@given(posts)
def test_tokens_are_in_order_and_inside_the_post(post):
    tokens = tokenize(post)
    bounds = [0, *(bound for token in tokens for bound in (token.start, token.end)), len(post)]
    assert bounds == sorted(bounds)
    assert all(token.text and token.start < token.end for token in tokens)
    assert not {"\0", "\1"} & set(plain_text(post) + "".join(token.text for token in tokens))
    assert words(post) == [token.text for token in tokens if token.is_word]


@settings(max_examples=500)
@given(st.text("aB19 .'-_,\n\r\t", max_size=12))
def test_the_short_cut_for_plain_text_changes_no_token(post):
    assert _plain_tokens(post) == _any_tokens(post)


@seed(0)
@given(st.lists(st.sampled_from(NOISE)))
def test_offsets_index_the_post_as_received(noise):
    post = " ".join([*noise, "I&#039;ve", *noise, "Nausea", *noise])
    found = [(token.text, post[token.start : token.end]) for token in tokenize(post) if token.is_word]
    assert found == [("i've", "I&#039;ve"), ("nausea", "Nausea")]


@pytest.mark.parametrize(
    "spelling", ["Can’t  SLEEP", "can't-sleep", html.escape("can't sleep"), "can&amp;#039;t <b>sleep</b>!"]
)
def test_spellings_of_a_phrase_share_a_key(spelling):
    assert phrase_key(spelling) == "can't sleep"


def test_comparisons_are_not_tags():
    assert plain_text("sugar <low and bp> fine, a<b") == "sugar <low and bp> fine, a<b"
    assert plain_text('one<br>two <a href="x">three</a> &lt;3') == "one\ntwo three <3"


@pytest.mark.parametrize(
    "wrapping",
    [
        *("**{}**", "_{}_", "***{}***", "~~{}~~", r"\*\*{}\*\*", "[{}](https://example.org/a_b)"),
        *("[b]{}[/b]", "[url=http://example.org]{}[/url]", "[color=red:12ab]{}[/color:12ab]"),
        *("<em>{}</em>", '<a href="http://example.org">{}</a>', "&lt;b&gt;{}&lt;/b&gt;"),
        *("\u200b{}\u200b", "{}&#8203;", "{}&nbsp;", "\xa0{}\u202f", "\\t{}"),
    ],
)
def test_markup_does_not_split_a_phrase(wrapping):
    post = f"bad {wrapping.format('Chest')} pain"
    assert [post[token.start : token.end] for token in tokenize(post)] == ["bad", "Chest", "pain"]


@pytest.mark.parametrize(
    ("written", "word"),
    [
        *(
            (f"didn{mark}t", "didn't")
            for mark in ["‘", "ʼ", ";", "\\'", "â€™", "Ã¢??", "\x92", "&amp;amp;#39;"]
        ),
        *((f"nau{gap}sea", "nausea") for gap in ["\xad", "\u200b", "&shy;", "</b>"]),
        ("caf&eacute;", "café"),
        ("cafe\u0301", "café"),
        ("ｒａｓｈ", "rash"),
    ],
)
def test_damaged_words_are_read_whole(written, word):
    assert tokenize(f" {written} ") == [(word, 1, 1 + len(written), True)]


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\\r\\n", "\\n", "\u2028", "<br />", "&lt;br&gt;", "[*]"])
def test_line_ends(line_end):
    assert [token.text for token in tokenize(f"rash{line_end}nausea")] == ["rash", "\n", "nausea"]


def test_what_only_looks_like_markup_stays():
    post = "[I was ill] aches&notes; 2*3 tired;so sore\n* rash"
    assert plain_text(post) == post


def test_an_entity_is_one_token():
    assert tokenize("a &amp; b")[1] == ("&", 2, 7, False)
