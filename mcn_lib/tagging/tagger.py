"""The tagger: one pass over a text gives each token's chance of being in a problem, its role and its assertion."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Literal, NamedTuple

import numpy as np
import onnxruntime

from mcn_lib.files import storage
from mcn_lib.tagging.known import KnownWordings
from mcn_lib.tagging.labels import BEGINS, FACT, FACT_KINDS, FLAGS, GOES_ON, OUTSIDE, PLACE, ROLE, ROLES, Role
from mcn_lib.tagging.results import Fact, Field
from mcn_lib.tagging.words import Words, own_tokens
from mcn_lib.text.lookup import Lookup
from mcn_lib.text.spans import Span, span_of, word_class
from mcn_lib.text.tokens import Token, word_set

# On an executor, the package may be a zip.
WEIGHTS_FOLDER = resources.files(__package__) / "weights"
WORDS_FILE, KNOWN_FILE, GRAPH_FILE = "words.safetensors", "known.marisa", "reader.onnx"

# A longer text is read a window at a time, each with a margin that only gives context.
_WINDOW, _MARGIN = 2000, 100
_IN_A_PROBLEM, _IN_A_FACT = 0.3, 0.1
# Added to each role's score. To an analyst, a missed reaction costs more than a doubtful one.
_LEANING = np.array([0.5 * (role == "reaction") for role in ROLES])
# The seed posts have more denials and doubts than real ones, so those need higher log-odds.
_LEAST_FOR_A_FLAG = np.array([0.5, 0.8, 0.0])
_NEVER_AT_AN_END = word_set(
    "a an the my his her your their our of to in on at with from for and or but i it that is was"
)
# Raise it with any change to the code that alters mentions, so that stored posts are read again.
_READING_VERSION = 2


class Status(NamedTuple):
    """What a post says of a problem."""

    role: Role
    negated: bool
    hypothetical: bool
    experiencer: Literal["self", "other"]


class TaggedText:
    def __init__(self, text: str, tokens: list[Token], scores: np.ndarray) -> None:
        self.text, self.tokens, self._scores = text, tokens, scores
        self.inside = 1 - _softmax(scores[:, PLACE])[:, OUTSIDE]
        """For each token, the chance that it is part of a problem."""

    def problems(self) -> Iterator[Span]:
        """A span opens at any likely token that no open span takes, so every sequence of scores is valid."""
        likely = np.flatnonzero(self.inside >= _IN_A_PROBLEM)
        begins = self._scores[likely, BEGINS] > self._scores[likely, GOES_ON]
        opens = np.flatnonzero(begins | (np.diff(likely, prepend=-2) > 1)).tolist()
        positions = likely.tolist()
        for first, after in zip(opens, [*opens[1:], len(positions)], strict=False):
            if span := _trimmed(Span(positions[first], positions[after - 1] + 1), self.tokens):
                yield span

    def facts(self, field: Field) -> list[Fact]:
        """Doubtful ones too, since a case weighs them with the rest of its post."""
        chances = _softmax(self._scores[:, FACT])[:, 1:]
        facts = []
        for kind in np.flatnonzero(chances.max(axis=0, initial=0) >= _IN_A_FACT):
            own = chances[:, kind]
            edges = np.flatnonzero(np.diff(own >= _IN_A_FACT, prepend=False, append=False))
            for first, last in edges.reshape(-1, 2).tolist():
                peak = float(own[first:last].max())
                core = first + np.flatnonzero(own[first:last] >= peak / 2)
                start, end = self.tokens[core[0]].start, self.tokens[core[-1]].end
                facts.append(Fact(field, start, end, FACT_KINDS[kind], round(peak, 3)))
        return sorted(facts)

    def confidence(self, span: Span) -> float:
        return float(self.inside[span.first : span.last].mean())

    def status_at(self, start: int, end: int) -> Status:
        """Of any stretch of characters, whether or not the tagger takes it for a problem."""
        span = span_of(self.tokens, start, end)
        # A stored mention may lie in a handle, which has no tokens.
        return self.status(span) if span.first < span.last else Status("unclear", False, False, "self")

    def status(self, span: Span) -> Status:
        weights = self.inside[span.first : span.last, None] + 1e-3
        scores = (self._scores[span.first : span.last] * weights).sum(axis=0) / weights.sum()
        negated, hypothetical, someone_elses = (scores[FLAGS] > _LEAST_FOR_A_FLAG).tolist()
        return Status(
            ROLES[(scores[ROLE] + _LEANING).argmax()],
            negated,
            hypothetical,
            "other" if someone_elses else "self",
        )


class Tagger:
    """It reads one text at a time, so no other text can change the result."""

    def __init__(self, folder: Traversable = WEIGHTS_FOLDER) -> None:
        self.words = Words.from_bytes((folder / WORDS_FILE).read_bytes())
        self.known = KnownWordings(Lookup.from_bytes((folder / KNOWN_FILE).read_bytes()))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = (folder / GRAPH_FILE).read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def tag(self, text: str) -> TaggedText:
        tokens = own_tokens(text)
        scores = np.empty((len(tokens), FACT.stop), np.float32)
        for start in range(0, len(tokens), _WINDOW):
            before = min(start, _MARGIN)
            window = self._scores(text, tokens[start - before : start + _WINDOW + _MARGIN])
            scores[start : start + _WINDOW] = window[before : before + _WINDOW]
        return TaggedText(text, tokens, scores)

    def _scores(self, text: str, tokens: Sequence[Token]) -> np.ndarray:
        words = np.hstack([self.words.vectors(text, tokens), self.known.marks([t.text for t in tokens])])
        return self._session.run(None, {"words": words[None]})[0][0]


@cache
def shipped_tagger() -> Tagger:
    return Tagger()


@cache
def tagger_id() -> str:
    """It changes with anything that makes the same model read a post differently."""
    files = (WEIGHTS_FOLDER.joinpath(name).read_bytes() for name in (WORDS_FILE, KNOWN_FILE, GRAPH_FILE))
    return storage.digest([hashlib.sha256(content).hexdigest() for content in files], _READING_VERSION)


def _trimmed(span: Span, tokens: Sequence[Token]) -> Span | None:
    """Without marks and small words at its ends. One with no other word is nothing."""
    kept = [n for n in range(*span) if tokens[n].is_word and tokens[n].text not in _NEVER_AT_AN_END]
    if any(word_class(tokens[position].text) == "W" for position in kept):
        return Span(kept[0], kept[-1] + 1)
    return None


def _softmax(scores: np.ndarray) -> np.ndarray:
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
