"""A model's reading of a post, as the decisions change it. Nothing is encoded."""

import re
from operator import itemgetter
from typing import Any

from mcn_lib.scoring.decisions import Meaning, Verdicts
from mcn_lib.tagging.tagger import shipped_tagger
from mcn_lib.tagging.words import own_tokens
from mcn_lib.text.matching import PhraseFinder
from mcn_lib.text.quotes import own_title
from mcn_lib.text.tokens import phrase_key

MentionRow = dict[str, Any]
"""The fields of the mentions table, as Arrow takes them."""

# The tagger may take these into a mention, though they say nothing of the problem.
_LEAD_IN = re.compile(
    r"^(?:it )?(?:(?:gave|gives|giving|made|makes|making) me|ha(?:d|s|ve|ving)|got) (?:an? )?"
)


class Overruler:
    def __init__(self, verdicts: Verdicts, model_id: str) -> None:
        self._verdicts, self._model_id = verdicts, model_id
        self._finder = PhraseFinder(phrase for phrase, meaning in verdicts.items() if meaning)

    def abstentions(self, phrases: list[str]) -> list[str]:
        return [phrase for phrase in phrases if self._key(phrase) not in self._verdicts]

    def mentions(self, title: str, text: str, found: list[MentionRow]) -> list[MentionRow]:
        kept = []
        for mention in found:
            phrase = self._key(mention["text"])
            if phrase not in self._verdicts:
                kept.append(mention)
            elif meaning := self._verdicts[phrase]:
                kept.append(mention | _decided(meaning, mention["candidates"]))
        fields = {"title": own_title(title, text), "text": text}
        return [
            mention
            for field, words in fields.items()
            for mention in self._with_missed(field, words, [m for m in kept if m["field"] == field])
        ]

    def _key(self, words: str) -> str:
        """A decision on "rash" covers "gave me a rash", unless that has its own."""
        key = phrase_key(words)
        return key if key in self._verdicts else _LEAD_IN.sub("", key)

    def _with_missed(self, field: str, text: str, mentions: list[MentionRow]) -> list[MentionRow]:
        """An accepted phrase is a mention wherever it stands, unless a mention there reaches beyond it."""
        tokens = own_tokens(text)
        added: list[MentionRow] = []
        for span, phrase in self._finder.find(tokens):
            start, end = tokens[span.first].start, tokens[span.last - 1].end
            under = [m for m in mentions if m["start"] < end and start < m["end"]]
            if all(
                start <= m["start"] and m["end"] <= end and m["end"] - m["start"] < end - start for m in under
            ):
                meaning = self._verdicts[phrase]
                assert meaning is not None
                new = {"field": field, "start": start, "end": end, "text": text[start:end]}
                new |= {"model_id": self._model_id, **_decided(meaning, [])}
                mentions = [*(m for m in mentions if m not in under), new]
                added.append(new)
        if not added:
            return mentions
        tagged = shipped_tagger().tag(text)
        for mention in added:
            mention.update(tagged.status_at(mention["start"], mention["end"])._asdict())
        return sorted(mentions, key=itemgetter("start", "end"))


def _decided(meaning: Meaning, candidates: list[dict[str, Any]]) -> MentionRow:
    best = {**meaning._asdict(), "score": 1.0}
    others = [candidate for candidate in candidates if candidate["concept_id"] != meaning.concept_id]
    return {**best, "candidates": [best, *others][: max(len(candidates), 1)], "reviewed": True}
