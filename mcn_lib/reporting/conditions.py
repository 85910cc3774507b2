"""What a post's `condition` column says of a mention."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from mcn_lib.text.stems import content_stems, shared_share

_REMEMBERED = 50_000
# Some sites write "Brand (ingredient) for Pain".
_BEFORE_THE_CONDITION = re.compile(r"^.*\) for ")
_NO_CONDITION = content_stems(
    "other general health wellness high low abnormal disease syndrome chronic body some and or to"
)


@lru_cache(_REMEMBERED)
def condition_name(condition: str | None) -> str | None:
    """One spelling, whatever its case and spacing."""
    return " ".join(_BEFORE_THE_CONDITION.sub("", condition or "").split()).capitalize() or None


class Treated:
    def __init__(self, condition: str | None) -> None:
        self._stems = content_stems(condition_name(condition) or "") - _NO_CONDITION

    def covers(self, mention: Mapping[str, Any]) -> bool:
        """Half of its words are enough: "leg pain" falls under "Neuropathic pain"."""
        return bool(self._stems) and (
            _is_under(mention["name"], self._stems) or _is_under(mention["text"], self._stems)
        )


@lru_cache(_REMEMBERED)
def _is_under(phrase: str, stems: frozenset[str]) -> bool:
    return shared_share(content_stems(phrase), stems) >= 0.5
