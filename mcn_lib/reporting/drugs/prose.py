"""Which of the known names in a post's text are drugs there."""

from collections.abc import Sequence

from mcn_lib.reporting.drugs.entries import ingredients, joined, least_sure
from mcn_lib.reporting.drugs.forms import are_relievers
from mcn_lib.reporting.drugs.matching import Match, Matcher
from mcn_lib.reporting.drugs.shipped import shipped_combinations
from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import word_set

_OF_THE_BODY = word_set("deficiency deficient level levels resistance resistant sensitivity production")
_TAKING = word_set("take takes taking took taken prescribed used using started stopped")
_IN_A_LIST = ([","], ["and"], ["&"], ["+"], [",", "and"])
_ON = word_set("am im i'm he's she's was been me her him started still while go went")
_TAKEN_AS = word_set(
    """pill pills tablet tablets tabs capsule capsules supplement supplements shot shots injection injections
    infusion infusions patch patches cream gel gum lozenges pellets mg mcg iu"""
)
_GIVING = word_set("gave gives made makes caused causes")
_WITHIN_A_COMBINATION: tuple[list[str], ...] = ([], ["/"], ["with"], ["w", "/"], ["+"])


def drugs_in(spelled: Sequence[str], matcher: Matcher) -> list[Match]:
    found: list[Match] = []
    for match in matcher.matches(spelled):
        if found and (both := _combined(found[-1], match, spelled)):
            found[-1] = both
        elif _is_a_drug(match, spelled, found[-1] if found else None):
            found.append(match)
    return found


def _is_a_drug(match: Match, spelled: Sequence[str], previous: Match | None) -> bool:
    (first, last), entry = match
    if not entry.drug or entry.in_text == "never":
        return False
    if entry.how != "own list" and not _OF_THE_BODY.isdisjoint(spelled[last : last + 1]):
        return False
    if entry.in_text == "always":
        return True
    if entry.how != "library" and previous and _between(previous, match, spelled) in _IN_A_LIST:
        return True
    return _is_taken(spelled[max(first - 2, 0) : first], spelled[last : last + 2])


def _is_taken(before: Sequence[str], after: Sequence[str]) -> bool:
    earlier, previous = ["", "", *before][-2:]
    following, later = [*after, "", ""][:2]
    return (
        previous in _TAKING
        or (previous == "on" and earlier in _ON)
        or (previous == "the" and earlier in _TAKING)
        or following.lstrip("0123456789.") in _TAKEN_AS
        or (following[:1].isdigit() and later in ("mg", "mcg", "iu"))
        or (following in _GIVING and later == "me")
    )


def _between(one: Match, other: Match, spelled: Sequence[str]) -> list[str]:
    """Three tokens at most, which tell a list from anything longer."""
    return list(spelled[one.span.last : min(other.span.first, one.span.last + 3)])


def _combined(one: Match, other: Match, spelled: Sequence[str]) -> Match | None:
    """Two names that are sold as one drug, as "hydrocodone/APAP" is. "Tylenol/Advil" mostly means either."""
    if _between(one, other, spelled) not in _WITHIN_A_COMBINATION or not other.entry.drug:
        return None
    drug = joined([one.entry.drug, other.entry.drug])
    if not drug or one.entry.drug == other.entry.drug:
        return None
    parts = ingredients(drug)
    is_sold = drug in shipped_combinations() and drug not in (one.entry.drug, other.entry.drug)
    if len(parts) > 1 and (not is_sold or are_relievers(parts)):
        return None
    how = least_sure([one.entry.how, other.entry.how])
    return Match(Span(one.span.first, other.span.last), one.entry._replace(drug=drug, how=how))
