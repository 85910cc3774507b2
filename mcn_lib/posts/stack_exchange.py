"""Stack Exchange's Posts.xml.

Each `<row>` goes to the XML parser alone. The dumps hold character references that XML forbids, and these
then cost one row instead of the file. No document type is ever parsed, so no entity is ever expanded.
"""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from mcn_lib.files.delimited import TOO_LONG
from mcn_lib.files.limits import MAX_ROW_CHARS
from mcn_lib.files.lines import is_undecoded, open_text
from mcn_lib.files.source import Source
from mcn_lib.posts.records import Item, Record, Unreadable
from mcn_lib.posts.rejected import NOT_A_POST
from mcn_lib.posts.values import WRONG_ENCODING

_NAME = re.compile(r"/?[\w:.-]*")
_QUESTION, _ANSWER = "1", "2"


def read_stack_exchange(source: Source) -> Iterator[Item]:
    position, last = 0, None
    for tag in _tags(source):
        name = match[0].lower() if (match := _NAME.match(tag)) else ""
        if not name or name == "/row":
            continue
        if name not in (("posts",) if last in (None, "/posts") else ("row", "/posts")):
            raise source.error(
                "is XML, but not Stack Exchange's Posts.xml, which holds <row> tags in <posts>."
            )
        last = "/posts" if name == "posts" and tag.rstrip().endswith("/>") else name
        if name == "row":
            position += 1
            yield _row(f"<{tag.rstrip()}", position, source)
    if last != "/posts":
        raise source.error("is cut short: it does not end with </posts>.")


def _tags(source: Source) -> Iterator[str]:
    """What follows each `<`, which cannot occur inside an attribute."""
    with open_text(source) as text:
        rest = ""
        while block := text.read(1 << 20):
            *tags, rest = (rest + block).split("<")
            if len(rest) > MAX_ROW_CHARS:
                raise source.error(f"has a row that {TOO_LONG}.")
            yield from tags
        yield rest


def _row(tag: str, position: int, source: Source) -> Item:
    if is_undecoded(tag):
        return Unreadable(position, f"{source} {WRONG_ENCODING}")
    try:
        row = ElementTree.fromstring(tag if tag.endswith("/>") else f"{tag}</row>").attrib
    except ElementTree.ParseError:
        return Unreadable(position, "not valid XML")
    if row.get("PostTypeId", _QUESTION) not in (_QUESTION, _ANSWER):
        return Unreadable(position, NOT_A_POST)  # tag wikis and election notices
    derived = {"thread_id": row.get("ParentId") or row.get("Id")}
    derived["author"] = row.get("OwnerUserId") or row.get("OwnerDisplayName")
    return Record.of(position, derived | row)
