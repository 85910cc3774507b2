"""Which column of a review a mention was in, and what that says of its role."""

from collections.abc import Sequence
from typing import Any

from mcn_lib.files.rows import column_key
from mcn_lib.posts.columns import BENEFIT_NAMES, SIDE_EFFECT_NAMES
from mcn_lib.posts.schema import Section

_SIDE_EFFECTS, _BENEFITS = (set(map(column_key, names)) for names in (SIDE_EFFECT_NAMES, BENEFIT_NAMES))


def in_its_section(mention: dict[str, Any], sections: Sequence[Section] | None) -> dict[str, Any]:
    own = (
        s["column"]
        for s in sections or ()
        if mention["field"] == "text" and s["start"] <= mention["start"] < s["end"]
    )
    column, role = next(own, None), mention["role"]
    if column and column_key(column) in _BENEFITS:
        role = "benefit"
    # "None, and my pain is gone" is a common entry under side effects.
    elif column and column_key(column) in _SIDE_EFFECTS and role != "benefit":
        role = "reaction"
    return mention | {"column": column, "role": role}
