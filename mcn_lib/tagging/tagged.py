"""What the tagger's scores say of a text: where its problems and facts are, and what it says of each problem."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from mcn_lib.tagging.labels import BEGINS, FACT, FACT_KINDS, FLAGS, GOES_ON, OUTSIDE, PLACE, ROLE, ROLES, Role
from mcn_lib.tagging.results import Fact, Field
from mcn_lib.text.spans import Span, span_of, word_class
from mcn_lib.text.tokens import Token, word_set

_IN_A_PROBLEM, _IN_A_FACT = 0.3, 0.1
_LEAST_WEIGHT = 1e-3
# Added to each role's score. To an analyst, a missed reaction costs more than a doubtful one.
_LEANING = np.array([0.5 * (role == "reaction") for role in ROLES])
# The seed posts have more denials and doubts than real ones, so those need higher log-odds.
_LEAST_FOR_A_FLAG = np.array([0.5, 0.8, 0.0])
_NEVER_AT_AN_END = word_set(
    "a an the my his her your their our of to in on at with from for and or but i it that is was"
)


class Status(NamedTuple):
    """What a post says of a problem."""

    role: Role
    negated: bool
    hypothetical: bool
    experiencer: Literal["self", "other"]


@dataclass(frozen=True)
class TaggedText:
    text: str
    tokens: list[Token]
    inside: list[float]
    """For each token, the chance that it is part of a problem."""
    wordings: list[list[int]]
    """The first and the last position of each lay wording, in order."""
    _likely: list[list[int]]
    """The tokens that are likely in a problem, each with whether it would begin one."""
    _in_facts: list[tuple[int, int, float]]
    """Kinds of fact, each with a token that may state one and the chance of that."""
    _votes: np.ndarray
    """Each token's weighted scores for the roles and the flags."""

    def problems(self) -> Iterator[Span]:
        """A span opens at any likely token that no open span takes, so every sequence of scores is valid."""
        runs: list[list[int]] = []
        for position, begins in self._likely:
            if begins or not runs or runs[-1][-1] < position - 1:
                runs.append([])
            runs[-1].append(position)
        return filter(None, map(self._trimmed, runs))

    def facts(self, field: Field) -> list[Fact]:
        """Doubtful ones too, since a case weighs them with the rest of its post."""
        facts = []
        in_runs = (
            ((kind, at - n), at, chance) for n, (kind, at, chance) in enumerate(sorted(self._in_facts))
        )
        for (kind, _), members in groupby(in_runs, itemgetter(0)):
            run = list(members)
            peak = max(chance for _, _, chance in run)
            core = [self.tokens[at] for _, at, chance in run if chance >= peak / 2]
            facts.append(Fact(field, core[0].start, core[-1].end, FACT_KINDS[kind], round(peak, 3)))
        return sorted(facts)

    def confidence(self, span: Span) -> float:
        return sum(self.inside[span.first : span.last]) / (span.last - span.first)

    def status_at(self, start: int, end: int) -> Status:
        """Of any stretch of characters, whether or not the tagger takes it for a problem."""
        span = span_of(self.tokens, start, end)
        # A stored mention may lie in a handle, which has no tokens.
        return self.status(span) if span.first < span.last else Status("unclear", False, False, "self")

    def status(self, span: Span) -> Status:
        votes = self._votes[span.first : span.last].tolist()
        *roles, negated, hypothetical, someone_elses = map(sum, zip(*votes, strict=True))
        role = ROLES[roles.index(max(roles))]
        return Status(role, negated > 0, hypothetical > 0, "other" if someone_elses > 0 else "self")

    def _trimmed(self, positions: list[int]) -> Span | None:
        """Without marks and small words at its ends. One with no other word is nothing."""
        tokens = self.tokens
        kept = [n for n in positions if tokens[n].is_word and tokens[n].text not in _NEVER_AT_AN_END]
        if any(word_class(tokens[position].text) == "W" for position in kept):
            return Span(kept[0], kept[-1] + 1)
        return None


def tagged_texts(
    texts: Sequence[str], tokens: Sequence[list[Token]], scores: np.ndarray, wordings: np.ndarray
) -> list[TaggedText]:
    """The rows of `scores`, and the positions in `wordings`, count the tokens on from text to text."""
    bounds = list(accumulate(map(len, tokens), initial=0))
    own = np.arange(len(scores)) - np.repeat(np.array(bounds[:-1], int), list(map(len, tokens)))

    def by_text(positions: np.ndarray, values: list[Any]) -> list[list[Any]]:
        return [values[first:last] for first, last in pairwise(np.searchsorted(positions, bounds).tolist())]

    by_label = np.ascontiguousarray(scores.T)
    inside = 1 - _softmax(by_label[PLACE])[OUTSIDE]
    likely = np.flatnonzero(inside >= _IN_A_PROBLEM)
    begins = scores[likely, BEGINS] > scores[likely, GOES_ON]
    chances = _softmax(by_label[FACT])[1:].T
    stating, kinds = np.nonzero(chances >= _IN_A_FACT)
    in_facts = zip(kinds.tolist(), own[stating].tolist(), chances[stating, kinds].tolist(), strict=True)
    leanings = np.concatenate([_LEANING, -_LEAST_FOR_A_FLAG])
    votes = (scores[:, ROLE.start : FLAGS.stop] + leanings) * (inside[:, None] + _LEAST_WEIGHT)
    firsts = wordings[:, 0]
    columns = (
        by_text(np.arange(len(scores)), inside.tolist()),
        by_text(firsts, (wordings + (own[firsts] - firsts)[:, None]).tolist()),
        by_text(likely, np.column_stack([own[likely], begins]).tolist()),
        by_text(stating, list(in_facts)),
        [votes[first:last] for first, last in pairwise(bounds)],
    )
    return list(map(TaggedText, texts, tokens, *columns))


def _softmax(by_label: np.ndarray) -> np.ndarray:
    shares = np.exp(by_label - by_label.max(axis=0))
    # numpy would add a single column in another order.
    return shares / sum(shares)
