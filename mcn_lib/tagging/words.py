"""A word as the tagger sees it: a pretrained vector, its spelling, and its case."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from tokenizers.models import WordPiece
from tokenizers.normalizers import BertNormalizer

from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.tokens import Token, tokenize

UNKNOWN_PIECE = "[UNK]"
GRAM_ROWS = 2**15
LOWER, CAPITALIZED, CAPITALS = range(3)
TRAITS = 3

_GRAM_LENGTHS = (3, 4)
_LONGEST_WORD = 30
_REMEMBERED_WORDS = 30_000
_LARGEST_BYTE = 127
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]{1,64}@[\w-]+\.\w[\w.-]*|@[a-z_]\w+|/?[ru]/[\w-]{3,}"
    r"|[\w-]{1,63}\.(?-i:com|org|net|gov|edu|co\.uk)\b[^\s<>,]*)",
    re.IGNORECASE,
)
# Every address has one, and they are far quicker to look for.
_SIGNS_OF_AN_ADDRESS = ("@", "/", ".co", ".org", ".net", ".gov", ".edu")
_WITHOUT_ACCENTS = BertNormalizer(clean_text=False, handle_chinese_chars=False)


def own_tokens(text: str) -> list[Token]:
    """Without quotations of other posts, handles and addresses."""
    text = without_quotes(text)
    if any(map(text.__contains__, _SIGNS_OF_AN_ADDRESS)):
        text = _ADDRESS.sub(lambda match: "@".ljust(len(match[0])), text)
    return tokenize(text)


def case_of(written: str) -> int:
    return LOWER if not written[0].isupper() else CAPITALS if written.isupper() else CAPITALIZED


def bare(word: str) -> str:
    """People leave out apostrophes at will. Half of a surrogate pair, which a cut emoji leaves, is no letter."""
    word = word[:_LONGEST_WORD]
    plain = (
        word.lower()
        if word.isascii()
        else _WITHOUT_ACCENTS.normalize_str(word.encode(errors="ignore").decode())
    )
    return plain.replace("'", "")


def gram_rows(word: str) -> list[int]:
    """The word and its runs of letters, hashed, so that a misspelling shares most rows with the right word."""
    marked = f"<{bare(word)}>"
    runs = [marked[start : start + n] for n in _GRAM_LENGTHS for start in range(len(marked) - n + 1)]
    return [zlib.crc32(run.encode()) % GRAM_ROWS for run in (marked, *runs)]


class Pieces:
    """Pretrained vectors of words, and of the pieces that other words are cut into."""

    def __init__(self, pieces: Sequence[str], vectors: np.ndarray) -> None:
        self.pieces, self.vectors = pieces, vectors
        self._cutter = WordPiece({piece: row for row, piece in enumerate(pieces)}, unk_token=UNKNOWN_PIECE)

    def vectors_of(self, words: Sequence[tuple[str, int]]) -> np.ndarray:
        """Of words, each with its case. The last `TRAITS` entries say whether the word was cut, and give the case."""
        cuts = (
            self._cutter.tokenize(bare(word) or word.encode(errors="replace").decode()) for word, _ in words
        )
        rows = [[piece.id for piece in cut] for cut in cuts]
        traits = [
            (len(own) > 1, case == CAPITALIZED, case == CAPITALS)
            for own, (_, case) in zip(rows, words, strict=True)
        ]
        return np.hstack([_means(self.vectors, rows), np.array(traits)], dtype=np.float32)


class Words:
    """Both tables are bytes, which the network's first layer scales."""

    def __init__(self, pieces: Pieces, grams: np.ndarray) -> None:
        self.pieces, self.grams = pieces, grams
        self._remembered: dict[tuple[str, str], np.ndarray] = {}

    def vectors(
        self, texts: Sequence[str], tokens: Sequence[Sequence[Token]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Those of the distinct words, and each token's row among them."""
        numbers: dict[tuple[str, str], int] = defaultdict(count().__next__)
        rows = [
            numbers[word, text[start:end]]
            for text, own in zip(texts, tokens, strict=True)
            for word, start, end, _ in own
        ]
        if len(known := self._remembered) > _REMEMBERED_WORDS:
            known = self._remembered = {}
        if new := [key for key in numbers if key not in known]:
            whole = self.pieces.vectors_of([(word, case_of(written)) for word, written in new])
            spelling = _means(self.grams, [gram_rows(word) for word, _ in new])
            known.update(zip(new, np.hstack([whole, spelling]), strict=True))
        return np.array([known[key] for key in numbers]), np.array(rows)


def _means(table: np.ndarray, rows: list[list[int]]) -> np.ndarray:
    sizes = np.array(list(map(len, rows)))
    means = np.empty((len(rows), table.shape[1]), np.float32)
    for size in np.unique(sizes).tolist():
        some = np.flatnonzero(sizes == size)
        means[some] = table[np.array([rows[n] for n in some.tolist()]).T].mean(axis=0, dtype=np.float32)
    return means


def as_bytes(values: np.ndarray, step: float) -> np.ndarray:
    return np.clip(np.round(values / step), -_LARGEST_BYTE, _LARGEST_BYTE).astype(np.int8)
