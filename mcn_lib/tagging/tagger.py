"""The tagger: one pass over a text gives each token's chance of being in a problem, its role and its assertion."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from itertools import accumulate, pairwise
from operator import itemgetter
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load, save_file

from mcn_lib.files import storage
from mcn_lib.tagging.known import MARKS, KnownWordings, marks
from mcn_lib.tagging.labels import FACT
from mcn_lib.tagging.lanes import Lanes
from mcn_lib.tagging.tagged import TaggedText, tagged_texts
from mcn_lib.tagging.words import Pieces, Words, own_tokens
from mcn_lib.text.tokens import Token

# On an executor, the package may be a zip.
WEIGHTS_FOLDER = resources.files(__package__) / "weights"
WORDS_FILE, GRAPH_FILE = "words.safetensors", "reader.onnx"

# A longer text is read a window at a time, each with a margin that only gives context.
_WINDOW, _MARGIN = 800, 60
# More would take memory, and gain no speed.
_TOKENS_AT_ONCE = 16_000
_MARK_BITS = 1 << np.arange(MARKS)
# Raise it with any change to the code that alters mentions, so that stored posts are read again.
_READING_VERSION = 2


class Tagger:
    """The texts beside a text do not change its scores."""

    def __init__(self, folder: Traversable = WEIGHTS_FOLDER) -> None:
        arrays = load((folder / WORDS_FILE).read_bytes())
        self.words = Words(Pieces(_unpacked(arrays["pieces"]), arrays["vectors"]), arrays["grams"])
        self._known = KnownWordings(
            _unpacked(arrays["keys"]), arrays["edges"].astype(np.int64), arrays["is_whole"]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = (folder / GRAPH_FILE).read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def tag(self, text: str) -> TaggedText:
        return next(self.tag_all([text]))

    def tag_all(self, texts: Iterable[str]) -> Iterator[TaggedText]:
        """Many times faster than one at a time."""
        batch: list[str] = []
        tokens: list[list[Token]] = []
        size = 0
        for text in texts:
            batch.append(text)
            tokens.append(own_tokens(text))
            if (size := size + len(tokens[-1]) + 1) >= _TOKENS_AT_ONCE:
                yield from self._tagged(batch, tokens)
                batch, tokens, size = [], [], 0
        yield from self._tagged(batch, tokens)

    def _tagged(self, texts: list[str], tokens: list[list[Token]]) -> list[TaggedText]:
        wordings = self._known.spans([list(map(itemgetter(0), own)) for own in tokens])
        bounds = list(accumulate(map(len, tokens), initial=0))
        scores = np.empty((bounds[-1], FACT.stop), np.float32)
        if len(scores):
            vectors, rows = self.words.vectors(texts, tokens)
            # A word with its marks, as one number.
            kinds = rows << MARKS | marks(wordings, len(rows)) @ _MARK_BITS
            for windows in _windows(bounds):
                self._score(windows, vectors, kinds, scores)
        return tagged_texts(texts, tokens, scores, wordings)

    def _score(
        self,
        windows: Sequence[tuple[range, range]],
        vectors: np.ndarray,
        kinds: np.ndarray,
        scores: np.ndarray,
    ) -> None:
        distinct, rows = np.unique(
            np.concatenate([kinds[r.start : r.stop] for r, _ in windows]), return_inverse=True
        )
        words = np.hstack([vectors[distinct >> MARKS], distinct[:, None] & _MARK_BITS > 0], dtype=np.float32)
        lanes = Lanes([len(read) for read, _ in windows])
        found, done = lanes.in_order(self._session.run(None, lanes.inputs(words, rows))[0]), 0
        for read, kept in windows:
            scores[kept.start : kept.stop] = found[done + kept.start - read.start :][: len(kept)]
            done += len(read)


def save_words(folder: Path, words: Words, known: KnownWordings) -> None:
    arrays = {"pieces": _packed(words.pieces.pieces), "vectors": words.pieces.vectors, "grams": words.grams}
    edges = known.edges.astype(np.min_scalar_type(known.edges.max()))
    save_file(
        arrays | {"keys": _packed(known.keys), "edges": edges, "is_whole": known.is_whole},
        folder / WORDS_FILE,
    )
    (folder / WORDS_FILE).chmod(0o644)  # the library writes it for its owner alone


@cache
def shipped_tagger() -> Tagger:
    return Tagger()


@cache
def tagger_id() -> str:
    """It changes with anything that makes the same model read a post differently."""
    files = (WEIGHTS_FOLDER.joinpath(name).read_bytes() for name in (WORDS_FILE, GRAPH_FILE))
    return storage.digest([hashlib.sha256(content).hexdigest() for content in files], _READING_VERSION)


def _windows(bounds: list[int]) -> Iterator[list[tuple[range, range]]]:
    """For each run of the network, the tokens that it reads and those whose scores are kept."""
    windows: list[tuple[range, range]] = []
    size = 0
    for first, last in pairwise(bounds):
        for start in range(first, last, _WINDOW):
            if size >= _TOKENS_AT_ONCE + _WINDOW:
                yield windows
                windows, size = [], 0
            read = range(max(start - _MARGIN, first), min(start + _WINDOW + _MARGIN, last))
            windows.append((read, range(start, min(start + _WINDOW, last))))
            size += len(read)
    yield windows


def _packed(words: Sequence[str]) -> np.ndarray:
    return np.frombuffer(" ".join(words).encode(), np.uint8)


def _unpacked(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split(" ")
