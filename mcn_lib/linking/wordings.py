"""The lay vocabulary, as a model holds it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mcn_lib.linking.directions import Directions
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.text.lookup import Lookup


@dataclass(frozen=True)
class Wordings:
    vectors: Vectors
    """In order of concept."""
    centers: np.ndarray
    """A row for each concept that has wordings."""
    directions: Directions | None
    rows: Lookup = field(default_factory=Lookup)
    """Of each wording's text in `vectors`."""

    @cached_property
    def _owners(self) -> np.ndarray:
        return np.unique(self.vectors.owners)

    def places(self, rows: np.ndarray) -> np.ndarray:
        """Of these concepts in `centers`, or -1."""
        places = np.searchsorted(self._owners, rows).clip(max=len(self._owners) - 1)
        return np.where(self._owners[places] == rows, places, -1)
