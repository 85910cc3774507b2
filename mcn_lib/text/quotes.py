"""The parts of a post that quote an earlier one."""

import re
from collections.abc import Iterator

from mcn_lib.text.tokens import opens_with

Range = tuple[int, int]

_OF_A_REPLY = re.compile(r"\s*(?:re|reply to)\s?(?:\[\d+\])?\s?[:：]", re.IGNORECASE)
_TAG = re.compile(
    r"""<(?P<html_end>/?)(?P<html>blockquote|aside)\b(?P<attributes>[^<>]{0,500})>
    | &lt;(?P<escaped_end>/?)(?P<escaped>blockquote)&gt;
    | \[(?P<bbcode_end>/?)(?P<bbcode>quote)(?:[:=][^\[\]\n]{0,300}|\s\w+=[^\[\]\n]{0,300})?\]""",
    re.IGNORECASE | re.VERBOSE,
)
_BREAK = r"\r\n?|\n|(?:\\r)?\\n|<br\s?/?>|</?(?:p|div)>"
_LINE_BREAK = re.compile(_BREAK, re.IGNORECASE)
_WORD = re.compile(r"(?<![<&/\\\w])\w")
_ARROW = r"(?:>|&(?:amp;)?gt;)"
_ARROWS = re.compile(rf"""[\s"]{{0,4}}(?:{_ARROW}\s?)+""")
# ">100 mg" and "> 5 days" compare, ">.<" and ">:(" are faces, and ">!" opens a spoiler.
_NO_QUOTATION = re.compile(
    rf"""=|!|[$£€]?\.?\d(?!\d?[.)]\s)|[._\-,/w3o]{{0,3}}(?:<|&(?:amp;)?lt;|{_ARROW})(?![a-z/])
    |[:;8]['-]?[()\[\]/|DPpOo3]""",
    re.VERBOSE,
)
_NAME = r"(?!(?:I|We|He|She|They|It|My|The|Doctors?|Doc|Dr|Nurse)\b)[\w@][\w.@'-]{0,40}(?:\s[A-Z][\w.'-]{0,30}){0,2}"
_ATTRIBUTION = re.compile(
    rf"""[\s*_"]{{0,4}}(?:
        (?:(?i:quote):?\s*)?(?:(?i:originally\sposted\sby)\b|Quote\sfrom:)[^\n]{{0,60}}?(?::|$|(?=\s["“]))
      | On\s(?=[^\n]{{0,40}}\d)[^\n]{{4,160}}?(?<!\bI)\s(?:wrote|said):
      | (?:\d+\s(?:minute|hour)s?\sago,\s)?(?:(?i:you)|{_NAME})\s(?:wrote|posted):
      | (?:\d+\s(?:minute|hour)s?\sago,\s{_NAME}|(?i:you))\s(?:said|asked):
      | {_NAME}\ssaid:(?=\s*↑?\s*$)
    )[\s*_↑]*""",
    re.VERBOSE,
)
_FORWARDED = re.compile(r"\s*-{2,}\s?(?:original|forwarded) message\s?-{2,}", re.IGNORECASE)
_QUOTE_MARKS = re.compile(r'\s*(?:"[^"]+"|“[^”]+”|&quot;.+?&quot;)')
_EXPANDER = re.compile(r"Click to expand(?:\.{3}|…)")
_SENTENCE = re.compile(r".*?[.!?](?=\s|$)|.*")
_HINTS = (">", "gt;", "quote", "wrote:", "said:", "asked:", "posted", "message")
_LONGEST_EXPANDED_QUOTE = 20
_BLANK = "\0"


def quoted_ranges(text: str) -> list[Range]:
    """In order, not overlapping, and with their markers. Where the end is unclear, a range stops early."""
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):
        return []
    tagged = _merged(list(_tagged(text)))
    # A header inside a tagged quotation must not claim the reply that follows it.
    rest = _blanked(text, tagged)
    lines = list(_lines(rest))
    return _merged([*tagged, *_arrowed(rest, lines), *_attributed(rest, lines)])


def _tagged(text: str) -> Iterator[Range]:
    opened: dict[str, list[re.Match[str]]] = {}
    for tag in _TAG.finditer(text):
        syntax = "html" if tag["html"] else "escaped" if tag["escaped"] else "bbcode"
        stack = opened.setdefault(tag[syntax].lower(), [])
        if not tag[f"{syntax}_end"]:
            stack.append(tag)
        elif stack and _is_quotation(opening := stack.pop()):
            yield opening.start(), tag.end()
    unclosed = sorted((tag for stack in opened.values() for tag in stack), key=re.Match.start)
    for number, tag in enumerate(unclosed, 1):
        limit = unclosed[number].start() if number < len(unclosed) else len(text)
        if _is_quotation(tag):
            word = _WORD.search(text, tag.end(), limit)
            yield tag.start(), _unmarked_end(text, word.start(), limit) if word else tag.end()


def _is_quotation(tag: re.Match[str]) -> bool:
    return (tag["html"] or "").lower() != "aside" or "quote" in tag["attributes"]


def _unmarked_end(text: str, start: int, limit: int) -> int:
    """The end of the line. If nothing follows that, the reply is in the line too, so of its first sentence."""
    line_break = _LINE_BREAK.search(text, start, limit)
    if line_break and _WORD.search(text, line_break.end(), limit):
        return line_break.start()
    sentence = _SENTENCE.match(text, start, limit)
    return sentence.end() if sentence else start


def _lines(text: str) -> Iterator[Range]:
    start = 0
    for line_break in _LINE_BREAK.finditer(text):
        yield start, line_break.start()
        start = line_break.end()
    yield start, len(text)


def _arrowed(text: str, lines: list[Range]) -> Iterator[Range]:
    """Markdown would run a quotation on to the next blank line, but many writers reply straight under it."""
    previous_end = None
    for start, end in lines:
        arrows = _ARROWS.match(text, start, end)
        if arrows and (previous_end is not None or not _NO_QUOTATION.match(text, arrows.end(), end)):
            if previous_end is not None or _WORD.search(text, arrows.end(), end):
                yield (start if previous_end is None else previous_end), end
                previous_end = end
        elif previous_end is not None and _is_wrapped(text, previous_end, start):
            yield previous_end, end
            previous_end = end
        else:
            previous_end = None


def _is_wrapped(text: str, previous_end: int, start: int) -> bool:
    """Whether a line goes on with a sentence that the one before it left open."""
    opening = text[start : start + 2]
    return text[previous_end - 1].isalpha() and opening.islower() and opening.isalpha()


def _attributed(text: str, lines: list[Range]) -> Iterator[Range]:
    filled = [(start, end) for start, end in lines if text[start:end].strip()]
    for number, (start, end) in enumerate(filled):
        if _FORWARDED.match(text, start, end):
            yield start, len(text)
            return
        if header := _ATTRIBUTION.match(text, start, end):
            following = filled[number + 1 : number + _LONGEST_EXPANDED_QUOTE]
            body = following if header.end() == end else [(header.end(), end), *following]
            yield start, _attributed_end(text, header.end(), body)


def _attributed_end(text: str, header_end: int, body: list[Range]) -> int:
    if not body or _ARROWS.match(text, *body[0]) or _BLANK in text[header_end : body[0][0] + 1]:
        return header_end  # the quotation has markers of its own
    for line in body:
        if expander := _EXPANDER.search(text, *line):
            return expander.end()
        if _ATTRIBUTION.match(text, *line):
            break
    if marked := _QUOTE_MARKS.match(text, *body[0]):
        return marked.end()
    return body[0][1] if len(body) > 1 else _unmarked_end(text, *body[0])


def _blanked(text: str, ranges: list[Range]) -> str:
    pieces, position = [], 0
    for start, end in ranges:
        pieces += [text[position:start], _BLANK * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


def _merged(ranges: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def without_quotes(text: str) -> str:
    """Of the same length, so that offsets hold."""
    pieces, done = [], 0
    for start, end in quoted_ranges(text):
        pieces += [text[done:start], "\n".ljust(end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def own_title(title: str, text: str) -> str:
    """Nothing if the title is that of the post being answered, or if the text repeats it at its start."""
    return "" if _OF_A_REPLY.match(title) or opens_with(text, title) else title
