"""A URL less what changes from one visit to the next."""

import re
from urllib.parse import unquote

_URL = re.compile(
    r"(?:(?:https?:)?//)?(?:(?:www\d?|m|mobile|old)\.(?=[^/?#]+\.))?"
    r"(?P<host>[^/?#]*?)(?::80|:443)?(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.IGNORECASE | re.DOTALL,
)
_OPENING = re.compile(r"https?://|www\.", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_BETWEEN_PARAMETERS = re.compile(r"&(?:amp;)?|;")
# A short `sid` or `s`, or a number in `ref`, may be a post's. A session's is long.
_OF_A_VISIT = re.compile(
    r"""(?:(?:utm|mtm|pk|mc)_\w+|_ga|_gl|_hsenc|_hsmi|[a-z]{1,3}clid|[gw]braid|igshid|igsh|mibextid|rdt|share_id
        |ref_src|ref_source|ref_url|referr?er|hilit|cfid|cftoken|phpsessid|jsessionid|aspsessionid\w*)(?:=.*)?
      | (?:ref|highlight)=(?!.*\d).*
      | (?:\w{0,20}sid|si|\w{0,20}sess\w{0,20})=(?!\d{16,20}$)[\w-]{16,} | s=[0-9a-f]{32}""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_SHARED_WITH_ANY_QUERY = ("twitter.com", "x.com")


def plain_url(url: str) -> str:
    """Other parameters stay, and so does the fragment, since either may be what names the post."""
    parts = _URL.fullmatch(url)
    assert parts is not None
    host, path = parts["host"].lower(), _SESSION_IN_PATH.sub("", parts["path"] or "").rstrip("/")
    given = [] if host in _SHARED_WITH_ANY_QUERY else _BETWEEN_PARAMETERS.split(parts["query"] or "")
    query = "&".join(sorted(each for each in given if each and not _OF_A_VISIT.fullmatch(each)))
    return unquote(host + path + (query and f"?{query}") + (f"#{end}" if (end := parts["fragment"]) else ""))


def plain_name(name: str) -> str:
    """Of an id, a site or a thread, any of which a dump may give as a URL."""
    return plain_url(name) if _OPENING.match(name) else name
