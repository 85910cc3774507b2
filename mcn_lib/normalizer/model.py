"""A model in memory."""

from dataclasses import dataclass

from mcn_lib.linking.linker import PhraseLinker


@dataclass(frozen=True)
class Model:
    linker: PhraseLinker
    min_score: float
    """Below it, `normalize` abstains."""
