import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.reporting.contacts import _CONTACT, contacts
from mcn_lib.reporting.excerpts import excerpt, excerpt_of_phrase

CONTACTS = {
    "email": ["ann.lee+x@mail.example.co.uk", "ann&#64;example.org", "ann [at] example [dot] org"],
    "phone": ["(555) 010-0199", "555.010.0199", "+44 7700 900123", "020 7946 0958", "5550100199", "555-0199"],
    "handle": ["@ann_lee", "@ann@social.example", "@2ann", "u/ann-lee", "/u/ann\\_lee", "ann#1234"],
    "link": ["https://social.example/@ann", "twitter.com/ann_lee"],
}


@pytest.mark.parametrize(("kind", "contact"), [(k, c) for k, own in CONTACTS.items() for c in own])
def test_a_contact_is_hidden_and_the_span_stays(kind, contact):
    assert excerpt_of_phrase("bad rash", f"Ask {contact} about my bad rash...{contact}.") == (
        f"Ask [{kind}] about my ",
        "bad rash",
        f"...[{kind}].",
    )


@pytest.mark.parametrize(
    "text",
    [
        "from 500-1000 mg to 250-1000, then 100 150 200 300",
        "on 2024-01-05 10:30 and 01.05.2024 10:30",
        "BP 120/80, 0.5 0.25 0.125 mg @ night, 2 @10pm, f/u 100 200 1000mg",
    ],
)
def test_doses_and_dates_stay(text):
    assert excerpt(f"{text} ", "rash", f" {text}") == (f"{text} ", "rash", f" {text}")


def test_a_contact_at_the_cut_or_across_the_span_is_hidden_too():
    for room in range(100, 135):
        before, span, after = excerpt(
            f"so 555 010 0199 {'x' * room} ", "rash", f" {'x' * room} 555 010 0199 ok"
        )
        assert span == "rash"
        assert not any(map(str.isdigit, before + after))
    assert excerpt("I am ann.", "migraine", "@example.org now") == ("I am ", "[email]", " now")


_PIECES = "@ ＠ (at) [AT] (dot) . com / u/ WWW. http:// # [quote= ] ann + 0 12 555 1234 - ( ) \n"


@given(st.lists(st.sampled_from([*_PIECES.split(" "), " "]), max_size=12).map("".join))
def test_the_quick_look_for_contacts_misses_none(text):
    assert [found[:2] for found in contacts(text)] == [match.span() for match in _CONTACT.finditer(text)]
