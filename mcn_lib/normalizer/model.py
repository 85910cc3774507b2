"""A model in memory."""

from dataclasses import dataclass

from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.tagging.tagger import Tagger


@dataclass(frozen=True)
class Model:
    linker: PhraseLinker
    tagger: Tagger
    min_score: float
    """Below it, `normalize` abstains."""
