"""Where a text says how to reach someone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_UNIT = r"\s?(?:mg|mcg|iu|ml|units?|k?cal\w*|steps)\b"
_DATE = r"\d\d[.-]\d\d[.-](?:19|20)\d\d\b"
_GAP = r"[\s().\u2010-\u2015/-]"
# Markdown puts a backslash before an underscore.
_NAME = r"[\w\\-]+(?:\.[\w\\-]+)*"
_AT, _DOT = r"(?:[@＠]|\s?[\[(]at[\])]\s?)", r"(?:\.|\s?[\[(]dot[\])]\s?)"
_KINDS = {
    # A link is often to a profile.
    "link": r"""(?:https?://|www\.|\b(?:[\w-]+\.)+(?:com|org|net|me|app|social)/)[^\s<>"\[\]]*[^\s<>"\[\].,;:!?)]""",
    "email": rf"(?<![\w@])[\w%+\\-]+(?:[.'][\w%+\\-]+)*{_AT}[\w-]+(?:{_DOT}[\w-]+)*{_DOT}[a-z]{{2,}}",
    "handle": rf"""(?<!\w)[@＠](?![\d.:-]+(?:am|pm|{_UNIT}|\b)){_NAME}(?:@{_NAME})?
        | (?<!\w)/?u(?:ser)?/[\w\\-]{{3,}} | (?<!\w)/?r/u_[\w\\-]+ | \b{_NAME}\#\d{{4}}\b | (?<=\[quote=)[^\]\n]+""",
    # Dates, and ranges of doses such as 500-1000, are not numbers to call.
    "phone": rf"""(?<!\d)(?:\+\d(?:{_GAP}{{0,2}}\d){{7,14}} | (?!{_DATE})\(?0\d(?:[\s().-]{{0,2}}\d){{7,12}}
        | (?:1{_GAP}?)?\(?\d{{3}}{_GAP}{{0,3}}\d{{3}}{_GAP}{{0,3}}\d{{4}} | \d{{5}}[\s-]\d{{5}} | \d{{9,15}}
        | \d{{3}}[.-](?![1-9]\d[05]0)\d{{4}})(?!\d|{_UNIT})""",
}
_CONTACT = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _KINDS.items()), re.I | re.VERBOSE)
# Each kind holds one of these, and few excerpts do. Testing for them first is many times faster.
_HINT = re.compile(r"[@＠/#]|www\.|[\[(]at[\])]|\[quote=|\d(?:\D{0,3}\d){6}", re.I)


class Contact(NamedTuple):
    start: int
    end: int
    kind: str


def contacts(text: str) -> Iterator[Contact]:
    """In order. It is meant for an excerpt, since its time is not linear in a word's length."""
    matches = _CONTACT.finditer(text) if _HINT.search(text) else ()
    return (Contact(*match.span(), str(match.lastgroup)) for match in matches)
