"""What is found in a post."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from mcn_lib.linking.ranker import Candidate
from mcn_lib.tagging.labels import FactKind, Role

Field = Literal["title", "text"]


@dataclass(frozen=True, slots=True)
class Mention:
    field: Field
    start: int
    end: int
    text: str
    concept_id: str
    name: str
    score: float
    candidates: tuple[Candidate, ...]
    role: Role
    negated: bool
    hypothetical: bool
    experiencer: Literal["self", "other"]
    model_id: str


class Fact(NamedTuple):
    field: Field
    start: int
    end: int
    kind: FactKind
    confidence: float


@dataclass(frozen=True, slots=True)
class Reading:
    """All that is learned from one post."""

    mentions: list[Mention]
    english: bool
    """A post that is not in English is not scored."""
    abstentions: list[str]
    """Phrases that state a problem, and that no concept fits."""
    facts: list[Fact]
