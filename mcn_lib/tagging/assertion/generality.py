"""Statements about a condition in general, which belong to nobody."""

from collections.abc import Sequence
from typing import Literal

from mcn_lib.tagging.assertion.sentences import Piece, Sentence
from mcn_lib.text.tokens import word_set

Voice = Literal["reporting", "explaining", "unclear"]

_REPORT_SIGNS = word_set("past lately")
_WRITER = word_set("i me my")
_EXPOSITION_SIGNS = word_set("you your general people hearsay can may advice asking")
_VERBS = word_set("present auxiliary bring advice")
_MODIFIERS = word_set("word filler")
_SHORTEST_EXPOSITION = 9
_FEWEST_GENERAL_SENTENCES = 2
_REACH = 20


def voice_of(sentences: Sequence[Sentence], has_sufferer: bool) -> Voice:
    """Whether a whole text tells of somebody's complaints, or explains, advises or asks in general."""
    reports = expositions = 0
    for sentence in sentences:
        roles = sentence.roles
        is_told = not _REPORT_SIGNS.isdisjoint(roles)
        if not _WRITER.isdisjoint(roles):
            if roles & {"hearsay", "asking"} or sentence.asks:
                expositions += 1
            elif is_told or roles & {"me", "have", "take"}:
                reports += 1
        elif (
            sentence.asks
            or not _EXPOSITION_SIGNS.isdisjoint(roles)
            or (not is_told and _is_exposition(sentence))
        ):
            expositions += 1
    if has_sufferer:
        return "reporting"
    if expositions >= _FEWEST_GENERAL_SENTENCES + reports:
        return "explaining"
    return "reporting" if reports else "unclear"


def general_cue(sentence: Sentence, mention: int, voice: Voice) -> Piece | None:
    """For a mention that nobody is said to have: the words that show it to be general, if any do."""
    determiner = sentence.at(sentence.next_after(mention, _MODIFIERS, step=-1, reach=2))
    if "my" in determiner or (voice != "explaining" and determiner & {"the", "this"}):
        return None
    following = sentence.at(mention + 1)
    if following & {"can", "may", "general"} and "would" not in following and "me" not in sentence.roles:
        return sentence.pieces[mention + 1]
    start = max(mention - _REACH, 0)
    nearby = sentence.pieces[start : mention + _REACH]
    marker = next((piece for piece in nearby if "general" in piece.roles), None)
    is_told = not _REPORT_SIGNS.isdisjoint(sentence.roles)
    if voice == "explaining":
        if is_told and not marker and (sentence.roles & _WRITER or sentence.roles >= _REPORT_SIGNS):
            return None
        verbs = (piece for piece in nearby if not _VERBS.isdisjoint(piece.roles))
        is_fragment = (
            "mention" in sentence.at(0) or "colon" in sentence.roles or len(nearby) < _SHORTEST_EXPOSITION
        )
        return marker or next(verbs, None if is_fragment else sentence.pieces[mention])
    if is_told or not _WRITER.isdisjoint(sentence.roles):
        return None
    if mention == 0 and "present" in following and "article" in sentence.at(2):  # "Gout is a disease"
        return sentence.pieces[1]
    return marker


def _is_exposition(sentence: Sentence) -> bool:
    return "present" in sentence.roles and len(sentence.pieces) >= _SHORTEST_EXPOSITION
