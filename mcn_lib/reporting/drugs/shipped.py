"""The list of common drugs that comes with mcn."""

from functools import cache
from importlib.resources import files

from mcn_lib.reporting.drugs.entries import JOINER, Entry, InText, capitalized, joined, name_key

_MARKS: dict[str, InText] = {"?": "if taken", "!": "never"}
# Shorter names with another meaning are mostly people's, which have many right spellings.
_DISTINCTIVE = 8


@cache
def shipped_entries() -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for parts, names in shipped_rows():
        drugs = [capitalized(part.lstrip("?!")) for part in parts]
        if len(parts) == 1:
            names = [*parts, *names]
        else:
            for part, drug in zip(parts, drugs, strict=True):
                entries.setdefault(name_key(part), Entry(drug, "shipped list", "always", is_common=True))
        for name in names:
            in_text = _MARKS.get(name[0], "always")
            # Text keeps its "#" as a token, where a column loses it.
            key = name if "#" in name else name_key(name)
            is_common = in_text == "always" or (in_text == "if taken" and len(key) >= _DISTINCTIVE)
            entry = Entry(joined(drugs), "shipped list", in_text, is_common)
            entries[key] = entries[key.replace(" and ", " ")] = entry
    return entries


@cache
def shipped_combinations() -> frozenset[str | None]:
    return frozenset(joined(map(capitalized, parts)) for parts, _ in shipped_rows() if len(parts) > 1)


def shipped_rows() -> list[tuple[list[str], list[str]]]:
    """Each drug's ingredients, and its other names."""
    lines = (files(__package__) / "shipped.txt").read_text("utf-8").splitlines()
    rows = (line.partition(" = ") for line in lines if line and not line.startswith("#"))
    return [(drug.split(JOINER), names.split(", ") if names else []) for drug, _, names in rows]
