"""A digest as HTML, Markdown or JSON. The first two have the same words, and neither lets a post's text be markup."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote

from mcn_lib.reporting.destinations import DIGEST_TITLE
from mcn_lib.reporting.digest.contents import Digest, Pair, SeriousCase, counted

_CAVEAT = (
    "A model read these posts, and no person has checked its reading. "
    "A signal is a reaction that is reported out of proportion, which does not show that the drug caused it."
)
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~!$@]|:(?=//)|^[+=-]|(?<=\d)[.)](?= )")
_STYLE = """
body { max-width: 760px; margin: 0 auto; padding: 16px; color: #1c2530; font: 15px/1.5 system-ui, sans-serif;
  overflow-wrap: break-word; }
h1 { font-size: 22px; } h2 { margin-top: 28px; border-bottom: 1px solid #dfe4ea; font-size: 18px; }
h3 { margin: 20px 0 2px; color: #a8400f; font-size: 15px; } p { margin: 4px 0; }
blockquote { margin: 6px 0; padding: 4px 12px; border-left: 3px solid #b9c2cc; background: #f4f6f8; }
ul { margin: 4px 0; padding-left: 20px; } small { display: block; margin-top: 24px; color: #5c6875; }
"""


class _Block(NamedTuple):
    tag: Literal["h1", "h2", "h3", "p", "li", "blockquote", "small"]
    text: str
    url: str | None = None
    lead: str = ""


def _blocks(digest: Digest) -> Iterator[_Block]:
    scope = f" For {', '.join(digest.drugs)}." if digest.drugs else ""
    yield _Block("h1", DIGEST_TITLE)
    yield _Block("p", f"{digest.summary}{scope} The last run ended {digest.finished:%Y-%m-%d %H:%M} UTC.")
    yield from (_Block("p", note) for note in digest.notes)
    if digest.is_quiet:
        return
    totals = digest.totals
    cases = (block for case in digest.serious_cases for block in _case(case))
    rest = f"mcn export cases --serious --since {digest.since_run}"
    yield from _section("New serious cases", totals.serious_cases, digest.serious_cases, cases, rest)
    pairs = _by_drug(digest.first_pairs)
    yield from _section("Reported for the first time", totals.first_pairs, digest.first_pairs, pairs)
    for title, total, signals in (
        ("Signals that appeared", totals.signals_appeared, digest.signals_appeared),
        ("Signals that went", totals.signals_went, digest.signals_went),
    ):
        yield from _section(title, total, signals, map(_signal, signals))
    if digest.trouble:
        yield _Block("h2", "Trouble with the input")
        yield from (_Block("li", line) for line in digest.trouble)
    yield _Block("small", _CAVEAT)


def _section(
    title: str,
    total: int,
    listed: Sequence[object],
    blocks: Iterator[_Block],
    rest: str = "mcn export signals",
) -> Iterator[_Block]:
    if total:
        yield _Block("h2", f"{title} ({total:,})")
        yield from blocks
    if total > len(listed):
        yield _Block("p", f"{total - len(listed):,} more are not shown. See {rest}.")


def _case(case: SeriousCase) -> Iterator[_Block]:
    status = "" if case.status == "new" else f" ({case.status})"
    yield _Block("h3", f"{case.drug}: {', '.join(case.why_serious) or 'serious on review'}{status}")
    about = (
        case.age and f"age {case.age}",
        case.sex,
        case.carer and "told by a carer",
        case.dose,
        case.outcome,
    )
    lines = {
        "Reactions": case.reactions,
        "Not on the label": case.unlabelled,
        "Details": list(filter(None, about)),
    }
    yield from (
        _Block("p", ", ".join(map(str, items)), lead=f"{lead}:") for lead, items in lines.items() if items
    )
    if case.text:
        yield _Block("blockquote", case.text)
    if case.case_id:
        source = (
            str(case.date or ""),
            case.site,
            f"post {case.post_id}",
            f"case {case.case_id}",
        )
        yield _Block("p", " · ".join(filter(None, source)), case.url)


def _by_drug(pairs: list[Pair]) -> Iterator[_Block]:
    names = defaultdict(list)
    for pair in pairs:
        names[pair.drug].append(_marked(pair, [counted(pair.cases, "case")] * (pair.cases > 1)))
    return (_Block("li", "; ".join(own), lead=f"{drug}:") for drug, own in names.items())


def _signal(pair: Pair) -> _Block:
    figures = "no case is left"
    if pair.cases:
        figures = f"{counted(pair.cases, 'case')}, {pair.expected:.1f} expected, IC025 {pair.ic_low:.2f}"
    return _Block("li", f"{_marked(pair, [])}: {figures}", lead=f"{pair.drug}:")


def _marked(pair: Pair, more: list[str]) -> str:
    marks = {
        "serious": pair.serious,
        "not on the label": pair.labelled is False,
        "also taken for it": pair.indication,
    }
    said = [*more, *(mark for mark, holds in marks.items() if holds)]
    return f"{pair.name} ({', '.join(said)})" if said else pair.name


def _as_html(digest: Digest) -> str:
    lines = []
    for tag, text, url, lead in _blocks(digest):
        inner = f'<a href="{html.escape(url)}">{html.escape(text)}</a>' if url else html.escape(text)
        line = f"<{tag}>{f'<b>{html.escape(lead)}</b> ' if lead else ''}{inner}</{tag}>"
        lines.append(f"<ul>{line}</ul>" if tag == "li" else line)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>{DIGEST_TITLE}</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<style>{_STYLE}</style>
</head>
<body>
""" + "\n".join([*lines, "</body>", "</html>\n"]).replace("</ul>\n<ul>", "\n")


def _as_markdown(digest: Digest) -> str:
    def escaped(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

    openings, lines = {"h1": "# ", "h2": "## ", "h3": "### ", "li": "- ", "blockquote": "> "}, []
    for tag, text, url, lead in _blocks(digest):
        inner = f"[{escaped(text)}]({quote(url, ':/?#&=%+,;@')})" if url else escaped(text)
        lines.append(openings.get(tag, "") + (f"**{escaped(lead)}** " if lead else "") + inner)
    return re.sub(r"(?m)^(- .*\n)\n(?=- )", r"\1", "\n\n".join(lines)) + "\n"


FORMATS: dict[str, Callable[[Digest], str]] = {
    ".html": _as_html,
    ".htm": _as_html,
    ".md": _as_markdown,
    ".json": lambda digest: digest.model_dump_json(indent=1) + "\n",
}
