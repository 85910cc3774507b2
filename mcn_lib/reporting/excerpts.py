"""The words around a span, short enough to show, and with no way to reach anyone."""

import re
from typing import NamedTuple

from mcn_lib.reporting.contacts import contacts
from mcn_lib.text.markup import UNMASKING, mask_markup
from mcn_lib.text.matching import PhraseFinder
from mcn_lib.text.tokens import phrase_key, tokenize

READ = 250
"""How much of each part an excerpt reads. It is more than is shown, so that an address at the cut is recognised."""

REACH = 130
LONGEST_SPAN = 120
_LONGEST_WHOLE = 1200
_LONGEST_URL = 300
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;){0,3}#?\w{1,8};")


class Excerpt(NamedTuple):
    before: str
    span: str
    after: str


def excerpt(before: str, span: str, after: str) -> Excerpt:
    """Cut between words. A side that is longer than `REACH` ends in an ellipsis."""
    before, span, after = map(_readable, (before[-READ:], span[:READ], after[:READ]))
    text, start, end = before + span + after, len(before), len(before + span)
    shown = _without_contacts(text, start)
    first = start - len(before[-REACH:].split(" ", 1)[-1]) if len(before) > REACH else 0
    last = end + len(after[:REACH].rsplit(" ", 1)[0]) if len(after) > REACH else len(text)
    return Excerpt(
        "…" * (first > 0) + "".join(shown[first:start]),
        "".join(shown[start:end][:LONGEST_SPAN]),
        "".join(shown[end:last]) + "…" * (last < len(text)),
    )


def excerpt_of_phrase(phrase: str, *texts: str | None) -> Excerpt:
    for text in filter(None, texts):
        tokens = [token for token in tokenize(text) if token.is_word]
        for span, _ in PhraseFinder([phrase_key(phrase)]).find(tokens):
            start, end = tokens[span.first].start, tokens[span.last - 1].end
            return excerpt(text[:start], text[start:end], text[end:])
    return excerpt("", phrase, "")


def quotation(phrase: str | None, title: str | None, text: str | None) -> str:
    """A short post whole. Of a long one, the words around the phrase, or else its start."""
    whole = " ¶ ".join(filter(None, (title, text)))
    if len(whole) <= _LONGEST_WHOLE:
        return " ".join("".join(_without_contacts(_readable(whole), 0)).split())
    found = excerpt_of_phrase(phrase, text, title) if phrase else excerpt("", "", whole)
    return " ".join("".join(found).split())


def web_address(url: str | None) -> str | None:
    """Only one that is safe to make a link of."""
    return url if url and len(url) <= _LONGEST_URL and _WEB_ADDRESS.match(url) else None


def _without_contacts(text: str, mark: int) -> list[str]:
    """An item for each character."""
    shown = list(text)
    for contact in contacts(text):
        shown[contact.start : contact.end] = [""] * (contact.end - contact.start)
        # Its stand-in takes the mark if any of it had the mark.
        shown[max(contact.start, mark) if contact.end > mark else contact.start] = f"[{contact.kind}]"
    return shown


def _readable(text: str) -> str:
    """Only entities are decoded: what looks like a tag may be what the patient wrote."""
    return _ENTITY.sub(lambda match: mask_markup(match[0]).translate(UNMASKING), text)
