"""One name as a `drug` column gives it, with its strength, form and maker."""

import re
from collections.abc import Iterator

from mcn_lib.reporting.drugs.entries import Resolution, capitalized, joined, least_sure, name_key, name_words
from mcn_lib.reporting.drugs.forms import FORMS, MIXTURES, SALTS, is_filler, without_salts
from mcn_lib.reporting.drugs.matching import Match, Matcher
from mcn_lib.text.tokens import word_set

_LONGEST_NAME = 200
_NO_DRUG = word_set("na none null nan unknown other") | {"", "n a"}
_HOURS = word_set("hr hour")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_TRADE_MARKS = re.compile("[®™]")
_DOSE = re.compile(
    r"(?<![\d.])\d[\d.,]*\s?(?:(?:mg|mcg|[uµμ]g|g|ml|meq|iu|units?)\b|%)"
    r"(?:\s?/\s?[\d.]*\s?(?:ml|g|hr?|dose|actuation)\b)?",
    re.IGNORECASE,
)
_SEPARATORS = re.compile(r",(?!\d)|[+&]|\bw/|/|\bwith\b", re.IGNORECASE)


def resolved(name: str, matcher: Matcher) -> Resolution:
    name = _TRADE_MARKS.sub(" ", name[:_LONGEST_NAME])
    key = name_key(name)
    if key in _NO_DRUG:
        return Resolution(None, "no drug")
    if whole := matcher.entries.get(key):
        return Resolution(whole.drug, whole.how)
    outside = _resolved(_BRACKETS.sub(" ", name), matcher)
    if outside and outside.how not in ("spelling", "as given"):
        return outside
    # As in "Sprix (ketorolac)".
    inside = (_resolved(inner, matcher) for inner in _BRACKETS.findall(name))
    known = (found for found in inside if found and found.drug and found.how != "as given")
    return next(known, outside or Resolution(capitalized(key), "as given"))


def _resolved(name: str, matcher: Matcher) -> Resolution | None:
    spelled = name_words(_SEPARATORS.sub(" and ", _DOSE.sub(" ", name)))
    parts = list(_parts(spelled, list(matcher.matches(spelled))))
    found = [one for matches, others in parts for one in _of_part(matches, others, spelled)]
    is_mixture = any(not MIXTURES.isdisjoint(others) for _, others in parts)
    is_open = is_mixture and not _names_what_is_added(parts)
    if is_open or all(one.how == "as given" for one in found):
        return _as_given(name_words(_DOSE.sub(" ", name).replace("&", " and ")))
    return Resolution(joined(one.drug for one in found), least_sure(one.how for one in found))


def _parts(spelled: list[str], matches: list[Match]) -> Iterator[tuple[list[Match], list[str]]]:
    """Between each "and" and the next, the known names and the other words."""
    starting = {match.span.first: match for match in matches}
    names: list[Match] = []
    others: list[str] = []
    place = 0
    while place < len(spelled):
        if match := starting.get(place):
            names.append(match)
        elif spelled[place] == "and":
            yield names, others
            names, others = [], []
        else:
            others.append(spelled[place])
        place = match.span.last if match else place + 1
    yield names, others


def _names_what_is_added(parts: list[tuple[list[Match], list[str]]]) -> bool:
    """As "aspirin plus caffeine" does, and "Bayer Plus" does not. A user's own name needs no more."""
    names = [match for matches, _ in parts for match in matches]
    return len(names) > 1 or any(match.entry.how == "own list" for match in names)


def _of_part(matches: list[Match], others: list[str], spelled: list[str]) -> list[Resolution]:
    is_bare = all(is_filler(word) or word in SALTS or word in MIXTURES or len(word) < 3 for word in others)
    # An everyday word is the drug only where it is the whole name: "ginger", but not "ginger ale".
    sure = [match for match in matches if is_bare or match.entry.in_text == "always"]
    if sure:
        return [Resolution(match.entry.drug, match.entry.how) for match in sure]
    if is_bare:
        return []
    unsure = [word for match in matches for word in spelled[slice(*match.span)]]
    return [given] if (given := _as_given([*unsure, *others])) else []


def _as_given(spelled: list[str]) -> Resolution | None:
    """Less the form at its end. A number before that may be part of the name, as in "omega 7"."""
    last = len(spelled)
    while last and (is_filler(spelled[last - 1]) or spelled[last - 1] == "and"):
        last -= 1
    is_numbered = spelled[last:] and spelled[last] not in (*FORMS, "and")
    if is_numbered and _HOURS.isdisjoint(spelled[last + 1 : last + 2]):
        last += 1
    named = spelled[:last]
    return Resolution(capitalized(" ".join(without_salts(named))), "as given") if named else None
