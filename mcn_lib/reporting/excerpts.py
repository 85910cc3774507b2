"""The words around a span, short enough to show."""

import re
from typing import NamedTuple

from mcn_lib.text.markup import UNMASKING, mask_markup
from mcn_lib.text.matching import PhraseFinder
from mcn_lib.text.tokens import phrase_key, tokenize

REACH = 130
LONGEST_SPAN = 120

_ENTITY = re.compile(r"&(?:amp;){0,3}#?\w{1,8};")


class Excerpt(NamedTuple):
    before: str
    span: str
    after: str


def excerpt(before: str, span: str, after: str) -> Excerpt:
    """Cut between words. A side that is longer than `REACH` ends in an ellipsis."""
    if len(before) > REACH:
        before = "…" + before[-REACH:].split(" ", 1)[-1]
    if len(after) > REACH:
        after = after[:REACH].rsplit(" ", 1)[0] + "…"
    return Excerpt(*map(_readable, (before, span[:LONGEST_SPAN], after)))


def excerpt_of_phrase(phrase: str, *texts: str | None) -> Excerpt:
    for text in filter(None, texts):
        tokens = [token for token in tokenize(text) if token.is_word]
        for span, _ in PhraseFinder([phrase_key(phrase)]).find(tokens):
            start, end = tokens[span.first].start, tokens[span.last - 1].end
            return excerpt(text[:start], text[start:end], text[end:])
    return Excerpt("", phrase[:LONGEST_SPAN], "")


def _readable(text: str) -> str:
    """Only entities are decoded: what looks like a tag may be what the patient wrote."""
    return _ENTITY.sub(lambda match: mask_markup(match[0]).translate(UNMASKING), text)
