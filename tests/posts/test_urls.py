import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.posts.urls import plain_name, plain_url

SESSION = "0f" * 16


@pytest.mark.parametrize(
    "url",
    [
        "https://a.org/view?p=1&t=2#p1",
        "HTTP://WWW.A.org:80/view/?t=2&p=1#p1",
        "m.a.org/view?p=1&amp;t=2&utm_source=x&fbclid=y#p1",
        f"//a.org/view?p=1&t=2&sid={SESSION}#p1",
        f"a.org/view?s={SESSION}&p=1&t=2&hilit=rash#p1",
        f"a.org/vi%65w;jsessionid={SESSION}?PHPSESSID=x;p=1;t=2#p1",
    ],
)
def test_what_belongs_to_a_visit_is_dropped(url):
    assert plain_url(url) == "a.org/view?p=1&t=2#p1"


def test_what_may_name_a_post_stays():
    urls = [
        "a.org/v",
        "a.org/V",
        "a.org/v#2",
        "a.org:81/v",
        "b.a.org/v",
        "m.org/v",
        "org/v",
        "a.org/v?message=7",
    ]
    urls += [f"a.org/v?{name}=7" for name in ("sid", "s", "p", "mcid", "pk", "ref", "session", "highlight")]
    urls += ["a.org/v?ref=A17", "a.org/v?reviewsid=1234567890123456"]
    assert len(set(map(plain_url, urls))) == len(urls)
    assert (plain_name("K1a/"), plain_name("https://www.a.org/")) == ("K1a/", "a.org")


@given(st.text("a.:/?#&;=%[ \n"))
def test_any_text_is_taken_and_never_grows(text):
    assert len(plain_url(text)) <= len(text)
