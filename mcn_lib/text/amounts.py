"""Changes from one number to another. An encoder cannot compare the two, so it is told which way they went."""

import re

_NUMBER = r"(\d{1,6}(?:\.\d{1,3})?)(?:/\d{1,3})?"
_CHANGE = re.compile(
    rf"\b(?:(?:up|down) )?from (?:an? )?((?:[a-z]{{1,12}} )?){_NUMBER}((?: ?[a-z%]{{1,12}}){{0,3}}?)"
    rf" (?:up |down )?to (?:an? )?(?:\1)?({_NUMBER})\b",
    re.IGNORECASE,
)


def with_changes_named(phrase: str) -> str:
    """ "Went from 8 hours to 3" becomes "Went down to 3 hours"."""

    def named(match: re.Match[str]) -> str:
        kind, first, unit, written, second = match.groups()
        if float(first) == float(second):
            return match[0]
        repeated = unit and phrase[match.end() :].startswith(unit)
        return (
            f"{'up' if float(second) > float(first) else 'down'} to {kind}{written}{'' if repeated else unit}"
        )

    return _CHANGE.sub(named, phrase) if "from" in phrase.lower() else phrase
