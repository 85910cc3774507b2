"""A text as sentences of pieces: mentions, cues, and the words between them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mcn_lib.tagging.assertion.cues import lexicon
from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import Token, word_set

Roles = frozenset[str]

MENTION = word_set("mention")
WORD = word_set("word")
MARK = word_set("mark")
NOTHING: Roles = frozenset()

_STOPS = word_set(". ! ? …") | {"\n"}
_ABBREVIATIONS = word_set("dr drs mr mrs ms vs approx esp eg ie e g appt")
_BULLETS = word_set("- * • · –")
# Without its apostrophe, each of these is another word.
_CONTRACTIONS = {"i'll": "i", "we're": "we", "we'll": "we", "he'll": "he", "she'll": "she", "she'd": "she"}
_LONGEST_LIST_ITEM = 6
_PADDING = [NOTHING] * 6


class Piece(NamedTuple):
    roles: Roles
    first: int
    last: int


class Sentence:
    __slots__ = ("_padded", "asks", "at", "pieces", "roles")

    def __init__(self, pieces: list[Piece], asks: bool) -> None:
        self.pieces = pieces
        self.asks = asks
        """Whether it ends in a question mark."""
        # Negative positions fall in the padding too, so no look-up needs a test of bounds.
        self._padded = [piece[0] for piece in pieces] + _PADDING
        self.at: Callable[[int], Roles] = self._padded.__getitem__
        """The roles of the piece at a position, and none just outside the sentence."""
        self.roles = NOTHING.union(*set(self._padded))
        """Of all its pieces."""

    def next_after(self, position: int, skipping: Roles, step: int = 1, reach: int = 4) -> int:
        """The position of the nearest piece with none of the skipped roles, or of the last within reach."""
        last = position + step * reach
        position += step
        while position != last and not skipping.isdisjoint(self._padded[position]):
            position += step
        return position


def spellings(tokens: Sequence[Token]) -> list[str]:
    """As the lexicon has them."""
    return [
        _CONTRACTIONS.get(word) or word.replace("'", "") if "'" in word else word for word, _, _, _ in tokens
    ]


def read_sentences(words: list[str], tokens: Sequence[Token], spans: Sequence[Span]) -> list[Sentence]:
    """Spans that overlap are one piece, and no word inside a span is a cue."""
    cues = lexicon()
    new = tuple.__new__  # several times faster than Piece()
    sentences: list[Sentence] = []
    pieces: list[Piece] = []
    position = 0
    in_list = False
    for limit, mention_end in [*_merged(spans), (len(words), len(words))]:
        while position < limit:
            first, word = position, words[position]
            position += 1
            if node := cues.get(word):
                roles, ahead = node.roles, position
                while ahead < limit and (node := node.following.get(words[ahead])):
                    ahead += 1
                    if node.roles:
                        roles, position = node.roles, ahead
                if roles:
                    pieces.append(new(Piece, (roles, first, position)))
                    continue
            if word not in _STOPS:
                pieces.append(new(Piece, (WORD if tokens[first].is_word else MARK, first, position)))
            elif not pieces or _runs_on(words, tokens, first, pieces[-1]):
                pass
            elif word == "\n" and (in_list or "colon" in pieces[-1].roles) and _is_item(words, position):
                # The items of a list fall under the line that announces them.
                if in_list:
                    pieces.append(Piece(cues[","].roles, first, position))
                in_list = True
                position += position < limit and words[position] in _BULLETS
            else:
                sentences.append(Sentence(pieces, "?" in words[first : first + 2]))
                pieces, in_list = [], False
        if mention_end > limit:
            pieces.append(Piece(MENTION, limit, mention_end))
            position = mention_end
    return [*sentences, Sentence(pieces, False)] if pieces else sentences


def _merged(spans: Sequence[Span]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    return merged


def _runs_on(words: list[str], tokens: Sequence[Token], stop: int, previous: Piece) -> bool:
    if words[stop] == ".":
        return words[stop - 1] in _ABBREVIATIONS and words[stop - 1 : stop + 2] != ["ms", ".", "i"]
    # A line that ends in "and" or "the" was wrapped.
    return words[stop] == "\n" and not previous.roles.isdisjoint(
        ("comma", "and", "or", "article", "the", "my")
    )


def _is_item(words: list[str], start: int) -> bool:
    line = words[start : start + _LONGEST_LIST_ITEM + 1]
    if line and (line[0] in _BULLETS or line[0] == "\n"):
        return True
    return ("\n" in line or len(line) <= _LONGEST_LIST_ITEM) and not {"i", "im", "ive", "my"} & set(line)
