"""What is found in a post."""

from dataclasses import dataclass
from typing import Literal

from mcn_lib.linking.ranker import Candidate


@dataclass(frozen=True, slots=True)
class Mention:
    field: Literal["title", "text"]
    start: int
    end: int
    text: str
    concept_id: str
    name: str
    score: float
    candidates: tuple[Candidate, ...]
    negated: bool
    hypothetical: bool
    experiencer: Literal["self", "other"]
    cue: str | None
    """The words, as written, that made it negated, hypothetical or someone else's."""
    model_id: str


@dataclass(frozen=True, slots=True)
class Reading:
    """All that is learned from one post."""

    mentions: list[Mention]
    english: bool
    """A post that is not in English is not scored."""
    abstentions: list[str]
    """Phrases that read as medical, and that no concept fits."""
