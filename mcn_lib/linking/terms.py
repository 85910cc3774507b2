"""A terminology as an encoder has read it."""

from dataclasses import dataclass

import numpy as np

from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.linking.catalog import Catalog
from mcn_lib.linking.lexicon import Lexicon
from mcn_lib.linking.neighbours import Vectors


@dataclass(frozen=True)
class Terms:
    encoder: PhraseEncoder
    catalog: Catalog
    lexicon: Lexicon
    vectors: Vectors
    targets: np.ndarray | None
    """None unless the network is trained."""
