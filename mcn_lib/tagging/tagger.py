"""The fitted parts that find mentions in a post."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcn_lib.tagging.phrase_table import PhraseTable
from mcn_lib.tagging.sketch import Sketcher


@dataclass(frozen=True)
class Tagger:
    probe: np.ndarray
    """Tells findings from other phrases."""
    weights: dict[str, float]
    screen_trees: dict[str, Any]
    sketcher: Sketcher | None
    table: PhraseTable | None
