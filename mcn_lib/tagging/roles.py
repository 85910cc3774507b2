"""What a mention is to a drug, by the words around it and by the post's `condition`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mcn_lib.tagging import role_cues as cues
from mcn_lib.tagging.role_names import Role
from mcn_lib.text.spans import Span
from mcn_lib.text.stems import content_stems, shared_share
from mcn_lib.text.tokens import word_set

MENTION, DRUG = "PROBLEM", "DRUG"
_REACH, _REACH_OUTSIDE, _REACH_OF_A_HISTORY = 40, 15, 200

_ENDS_A_CLAUSE = word_set("but because however although though so if until unless than cause cuz")
_ENDS_A_LIST = _ENDS_A_CLAUSE | word_set(
    """i im ive it its he she they me is was are were have has had got get
    when which that while then now to after before since"""
)
_REST_OF_A_LIST = re.compile(rf"^(?: (?:,|and|or|&|/)(?: [a-z]+){{0,2}} {MENTION})* ")
_A_LENGTH_OF_TIME = re.compile(
    r" (?:\S+ ){0,4}(?:hours?|days?|weeks?|wks|months?|years?|yrs|while|time|reason|me) "
)
_A_VERB = re.compile(r"caus|gave|giv|made|mak|left|leaves|brought")
_WORE_OFF = re.compile(r" (?:at first|initial\w*|the first|i stopped|i quit|stopping|off of) ")
_IN_ORDER_TO = re.compile(r"(?<!seems)(?<!seem)(?<!seemed) (?:to|of|for|/) $")
# Some sites write "Brand (ingredient) for Pain".
_BEFORE_THE_CONDITION = re.compile(r"^.*\) for ")
_NO_CONDITION = content_stems(
    "other general health wellness high low abnormal disease syndrome chronic body some and or to"
)


class Wording(NamedTuple):
    mention: Mapping[str, Any]
    follows_drug: bool
    is_history: bool
    """Whether it is told before any word of taking the drug, which a later sentence names."""
    earlier: str
    before: str
    after: str
    later: str
    """The words just before its sentence, the two sides of that, and those just after, as the cues expect them."""

    @classmethod
    def of(cls, mention: Mapping[str, Any], masked: Sequence[str], span: Span, sentence: Span) -> "Wording":
        sides = (
            masked[max(0, sentence.first - _REACH_OUTSIDE) : sentence.first],
            masked[max(sentence.first, span.first - _REACH) : span.first],
            masked[span.last : min(sentence.last, span.last + _REACH)],
            masked[sentence.last : sentence.last + _REACH_OUTSIDE],
        )
        follows_drug = DRUG in masked[max(0, span.first - 2 * _REACH) : span.first]
        told, untold = masked[: sentence.last], masked[sentence.last : sentence.last + _REACH_OF_A_HISTORY]
        is_history = (
            sentence.last <= _REACH_OF_A_HISTORY
            and not cues.TAKING_IT.search(_spaced(told))
            and bool(cues.NAMES_IT.search(_spaced(untold)))
        )
        return cls(mention, follows_drug, is_history, *map(_spaced, sides))


def _spaced(masked: Sequence[str]) -> str:
    return " ".join(["", *filter(None, masked), ""])


def roles(wordings: Sequence[Wording], condition: str | None, is_about_drug: bool) -> list[Role]:
    """For a post's mentions, in order. `is_about_drug` says that the post is filed under it, as a review is."""
    treated = content_stems(_BEFORE_THE_CONDITION.sub("", condition or "")) - _NO_CONDITION
    stated = [_stated(wording, treated) for wording in wordings]
    in_post: dict[str, set[Role | None]] = defaultdict(set)
    for wording, role in zip(wordings, stated, strict=True):
        in_post[wording.mention["concept_id"]].add(role)
    found: list[Role] = []
    for wording, role in zip(wordings, stated, strict=True):
        elsewhere = in_post[wording.mention["concept_id"]]
        follows_a_reaction = found[-1:] == ["reaction"] and MENTION in wording.earlier + wording.before
        found.append(role or _implied(wording, elsewhere, follows_a_reaction, is_about_drug))
    return found


def _stated(wording: Wording, treated: frozenset[str]) -> Role | None:
    """What the sentence says outright, and failing that the condition."""
    before, after = wording.before, _REST_OF_A_LIST.sub(" ", wording.after, 1)
    caused = _governing(cues.CAUSED, before, _ENDS_A_CLAUSE)
    eased, taken_for = (_governing(cue, before, _ENDS_A_LIST) for cue in (cues.EASED, cues.TAKEN_FOR))
    if taken_for and _A_LENGTH_OF_TIME.match(before, taken_for.end()):
        taken_for = None
    if caused and any(cue and cue.end() > caused.end() for cue in (eased, taken_for)):
        caused = None
    if caused and _has_another_cause(caused, before):
        caused = None
    if cues.IS_LISTED.match(after, 1):
        return None
    if caused and cues.NOT_OF_THIS_CASE.search(before, 0, caused.start()):
        return None
    went = cues.WENT.match(after, 1)
    if caused and cues.WORSE.match(after, 1):
        return "reaction"
    if eased and not caused:
        return "indication" if _is_denied(eased, before) else "benefit"
    if taken_for and not caused:
        return "indication"
    wore_off = _WORE_OFF.search(before + after) or cues.OF_SIDE_EFFECTS.search(before + after)
    is_overruled = caused and not caused[0].endswith((" my", "kept me", "keeps me"))
    if went and not wore_off and (not is_overruled or went[0] == "relief"):
        return "indication" if cues.DENIED.search(f" {went[0]} ") else "benefit"
    if wording.mention["negated"]:
        return None
    if _is_treated(wording.mention, treated):
        return "reaction" if caused and before[caused.end() :].count(" ") <= 3 else "indication"
    if caused and not cues.EARLIER.search(before, 0, caused.start()):
        return "reaction"
    if cues.PUT_DOWN_TO_IT.match(after, 1) and not cues.DENIED.search(before):
        return "reaction"
    return "indication" if cues.LINGERED.match(after, 1) else None


def _implied(
    wording: Wording, elsewhere: set[Role | None], follows_a_reaction: bool, is_about_drug: bool
) -> Role:
    """By what the post says of the same concept, or by the order of events."""
    if elsewhere & {"indication", "benefit"}:
        return "indication"
    if wording.mention["negated"]:
        return "unclear"
    if "reaction" in elsewhere:
        return "reaction"
    sentence, rest = wording.before + wording.after, wording.after + wording.later
    if cues.EARLIER.search(wording.before) or cues.SOUGHT_HELP.search(rest) or cues.RELIEVED.search(sentence):
        return "unclear"
    if wording.is_history or cues.LONG_AGO.search(wording.earlier + sentence):
        return "unclear"
    if cues.SPEAKS_OF_OTHERS.search(wording.before):
        return "unclear"
    came_with_it = _governing(cues.CAME_WITH_IT, wording.before, _ENDS_A_CLAUSE)
    if cues.OF_SIDE_EFFECTS.search(wording.earlier) or (came_with_it and wording.follows_drug):
        return "reaction"
    # These are too faint in a forum, where a post is about much besides the drug that it names.
    is_hinted = came_with_it or follows_a_reaction or cues.GAVE_UP.search(rest)
    return "reaction" if is_about_drug and is_hinted else "unclear"


def _governing(cue: re.Pattern[str], before: str, ends: frozenset[str]) -> re.Match[str] | None:
    """The cue's last match, if it reaches the mention."""
    matches = list(cue.finditer(before))
    return matches[-1] if matches and ends.isdisjoint(before[matches[-1].end() :].split()) else None


def _has_another_cause(cue: re.Match[str], before: str) -> bool:
    """As in "the surgery gave me", unless that cause is itself put down to the drug."""
    subject = before[: cue.start()]
    return bool(
        cues.OTHER_CAUSE.search(subject) and _A_VERB.match(cue[0]) and not cues.CAUSED.search(subject)
    )


def _is_denied(cue: re.Match[str], before: str) -> bool:
    """Or only hoped for, as in "to help with"."""
    near = _spaced(before[: cue.start()].split()[-3:])
    return bool(cues.DENIED.search(near.replace("not only", "")) or _IN_ORDER_TO.search(near))


def _is_treated(mention: Mapping[str, Any], treated: frozenset[str]) -> bool:
    """Half of its words are enough: "leg pain" falls under "Neuropathic pain"."""
    return any(shared_share(content_stems(mention[name]), treated) >= 0.5 for name in ("text", "name"))
