"""Appraised phrases, as columns. A model stores those of its posts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcn_lib.files.arrays import mapped_arrays, save_arrays
from mcn_lib.linking.index import Hits

_PHRASES_FILE, _COLUMNS_FILE = "table.json", "table.safetensors"


class Features(NamedTuple):
    cosine: float
    lead: float
    """Over the next concept."""
    finding: float
    """The probe's log-odds."""
    same_words: float
    """Whether a term has the phrase's stems, in any order, or says the same in other grammar."""
    term_covered: float
    """The largest share of one term's words that the phrase has."""
    phrase_covered: float
    """The share of the phrase's words that the concept's terms have."""
    one_word: float
    topic: float
    """Whether it is only the subject of some term, as "heart rate" is of "Increased heart rate"."""
    rarity: float
    """The concept's prior, before its weight."""


@dataclass(frozen=True)
class PhraseTable:
    phrases: list[str]
    hits: Hits
    features: np.ndarray
    """A column for each of `Features`."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {phrase: row for row, phrase in enumerate(self.phrases)}

    @classmethod
    def joined(cls, parts: Sequence["PhraseTable"]) -> "PhraseTable":
        return cls(
            [phrase for part in parts for phrase in part.phrases],
            Hits(*map(np.concatenate, zip(*(part.hits for part in parts), strict=True))),
            np.concatenate([part.features for part in parts]),
        )

    def save(self, folder: Path) -> None:
        (folder / _PHRASES_FILE).write_text(json.dumps(self.phrases))
        save_arrays({"features": self.features, **self.hits._asdict()}, folder / _COLUMNS_FILE)

    @classmethod
    def load(cls, folder: Path) -> "PhraseTable | None":
        if not (folder / _PHRASES_FILE).exists():
            return None
        columns = mapped_arrays(folder / _COLUMNS_FILE)
        features = columns.pop("features")
        return cls(json.loads((folder / _PHRASES_FILE).read_text()), Hits(**columns), features)
