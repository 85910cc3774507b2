"""A word as the tagger sees it: a pretrained vector, its spelling, and its case."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save_file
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
_WITHOUT_ACCENTS = BertNormalizer(clean_text=False, handle_chinese_chars=False)


def own_tokens(text: str) -> list[Token]:
    """Without quotations of other posts, handles and addresses."""
    return tokenize(_ADDRESS.sub(lambda match: "@".ljust(len(match[0])), without_quotes(text)))


def case_of(written: str) -> int:
    return LOWER if not written[0].isupper() else CAPITALS if written.isupper() else CAPITALIZED


def bare(word: str) -> str:
    """People leave out apostrophes at will. Half of a surrogate pair, which a cut emoji leaves, is no letter."""
    return _WITHOUT_ACCENTS.normalize_str(word[:_LONGEST_WORD].encode(errors="ignore").decode()).replace(
        "'", ""
    )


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

    def vector(self, word: str, case: int) -> np.ndarray:
        """Its last `TRAITS` entries say whether the word was cut, and give its case."""
        rows = [
            piece.id for piece in self._cutter.tokenize(bare(word) or word.encode(errors="replace").decode())
        ]
        traits = (len(rows) > 1, case == CAPITALIZED, case == CAPITALS)
        return np.append(self.vectors[rows].mean(axis=0), traits).astype(np.float32)


class Words:
    """Both tables are bytes, which the network's first layer scales."""

    def __init__(self, pieces: Pieces, grams: np.ndarray) -> None:
        self.pieces, self._grams = pieces, grams
        self._vector = lru_cache(_REMEMBERED_WORDS)(self._new_vector)

    def vectors(self, text: str, tokens: Sequence[Token]) -> np.ndarray:
        vector = self._vector
        return np.array([vector(word, case_of(text[start:end])) for word, start, end, _ in tokens])

    def _new_vector(self, word: str, case: int) -> np.ndarray:
        spelling = self._grams[gram_rows(word)].mean(axis=0, dtype=np.float32)
        return np.concatenate([self.pieces.vector(word, case), spelling])

    def save(self, path: Path) -> None:
        pieces = np.frombuffer(" ".join(self.pieces.pieces).encode(), np.uint8)
        save_file({"pieces": pieces, "vectors": self.pieces.vectors, "grams": self._grams}, path)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Words":
        arrays = load(content)
        return cls(Pieces(arrays["pieces"].tobytes().decode().split(" "), arrays["vectors"]), arrays["grams"])


def as_bytes(values: np.ndarray, step: float) -> np.ndarray:
    return np.clip(np.round(values / step), -_LARGEST_BYTE, _LARGEST_BYTE).astype(np.int8)
