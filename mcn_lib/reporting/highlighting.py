"""A post with its mentions marked, as HTML or for a terminal."""

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import click

_AFFIRMED, _OTHERWISE = "#ffe58a", "#e3e6ea"
# A post could hold escape sequences, which a terminal would obey.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def highlight(text: str, mentions: Iterable[Any]) -> str:
    """For `displayHTML`. The mentions of that text come from `Normalizer.annotate`, or are rows of `mentions`."""

    def mark(words: str, label: str, concept_id: str, affirmed: bool) -> str:
        return (
            f'<mark style="background:{_AFFIRMED if affirmed else _OTHERWISE};color:#111;padding:2px 4px;'
            f'border-radius:4px" title="{concept_id}">{words} <small><b>{label}</b></small></mark>'
        )

    body = _marked(text, mentions, escape, mark)
    return f'<p style="font:15px/1.9 system-ui,sans-serif;white-space:pre-wrap">{body}</p>'


def highlight_for_terminal(text: str, mentions: Iterable[Any]) -> str:
    def mark(words: str, label: str, concept_id: str, affirmed: bool) -> str:
        return click.style(words, "red" if affirmed else "yellow", bold=True) + click.style(
            f" [{label}]", "cyan"
        )

    return _marked(text, mentions, lambda words: _CONTROL.sub("\ufffd", words), mark)


def _marked(
    text: str,
    mentions: Iterable[Any],
    inert: Callable[[str], str],
    mark: Callable[[str, str, str, bool], str],
) -> str:
    pieces, position = [], 0
    for mention in sorted(mentions, key=lambda mention: (mention.start, mention.end)):
        kinds = {"negated": mention.negated, "hypothetical": mention.hypothetical}
        kinds["someone else's"] = mention.experiencer == "other"
        notes = [kind for kind, holds in kinds.items() if holds]
        # In "back and neck pain", two mentions share words.
        start, end = max(mention.start, position), max(mention.end, position)
        words, label, concept_id = map(
            inert, (text[start:end], ", ".join([mention.name, *notes]), mention.concept_id)
        )
        pieces += [inert(text[position:start]), mark(words, label, concept_id, not notes)]
        position = end
    return "".join([*pieces, inert(text[position:])])
