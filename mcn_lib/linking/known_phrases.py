"""A third of the phrases in posts are lay wordings or were mined, so the model holds their vectors already."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcn_lib.encoders.phrase_encoder import Recalling
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.terms import Terms


@dataclass(frozen=True)
class KnownPhrases:
    """It encodes only the others."""

    terms: Terms
    evidence: Evidence

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        known, wordings = {}, self.terms.wordings
        for phrase in phrases:
            if (row := self._mined.get(phrase)) is not None:
                known[phrase] = self.evidence.phrase_vectors[row]
            elif wordings and (rows := wordings.rows[phrase]):
                known[phrase] = wordings.vectors.vectors[min(rows)]
        return Recalling(self.terms.encoder, known).encode(phrases)

    @cached_property
    def _mined(self) -> dict[str, int]:
        return {phrase: row for row, phrase in enumerate(self.evidence.phrases)}
