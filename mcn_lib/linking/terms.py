"""A terminology as an encoder has read it."""

from dataclasses import dataclass

import numpy as np

from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.linking.catalog import Catalog
from mcn_lib.linking.lexicon import Lexicon
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.wordings import Wordings


@dataclass(frozen=True)
class Terms:
    encoder: PhraseEncoder
    catalog: Catalog
    lexicon: Lexicon
    vectors: Vectors
    wordings: Wordings | None
    targets: np.ndarray | None
    """None unless the network is trained."""
