"""A saved network run by ONNX Runtime, with no torch. A phrase's vector does not depend on its batch."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from mcn_lib.encoders.batches import batches_by_length
from mcn_lib.errors import InputError

ENCODER_FOLDER = "encoder"
SETTINGS_FILE = "encoder.json"
TOKENIZER_FILE = "tokenizer.json"
HEAD_FILE = "head.safetensors"
GRAPH_FILE = "encoder.onnx"

# A small batch stays in the processor's cache.
_TOKENS_PER_BATCH = 384


def saved_usage(folder: Path) -> dict[str, Any]:
    """An encoder that was saved with no prefix has none, whatever its publisher says."""
    return {"prefix": ""} | json.loads((folder / SETTINGS_FILE).read_text())


def check_room(prefix_tokens: int, max_tokens: int) -> None:
    if prefix_tokens > max_tokens // 2:
        raise InputError(
            f"encoder.max_tokens: the prefix takes {prefix_tokens} of {max_tokens} tokens, which leaves a phrase too "
            f"few. Set it to {2 * prefix_tokens} or more."
        )


class SavedTokenizer:
    def __init__(self, folder: Path) -> None:
        usage = saved_usage(folder)
        self._prefix = usage["prefix"]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A user's "[SEP]" is text, not a control token.
        self._tokenizer.encode_special_tokens = True
        check_room(len(self._tokenizer.encode(self._prefix, add_special_tokens=False)), usage["max_tokens"])
        self._tokenizer.enable_truncation(usage["max_tokens"])

    def ids(self, phrase: str) -> list[int]:
        return self._tokenizer.encode(self._prefix + phrase).ids


class QuantizedNetwork:
    def __init__(self, folder: Path, threads: int | None) -> None:
        self._pooling = saved_usage(folder / ENCODER_FOLDER)["pooling"]
        self._tokenizer = SavedTokenizer(folder / ENCODER_FOLDER)
        options = onnxruntime.SessionOptions()
        # The batches are too small to split, so each thread takes whole ones.
        self._threads, options.intra_op_num_threads = threads or _allowed_cores(), 1
        self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])
        head = load_file(folder / HEAD_FILE) if (folder / HEAD_FILE).exists() else {}
        # In double precision, the order of a sum leaves no trace in the result.
        self._head = {name: values.astype(np.float64) for name, values in head.items()}
        self._width = len(head["2.bias"]) if head else self._vectors([self._tokenizer.ids("a")]).shape[1]

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        token_ids = list(map(self._tokenizer.ids, phrases))
        vectors = np.empty((len(phrases), self._width), np.float32)

        def fill(rows: list[int]) -> None:
            vectors[rows] = self._vectors([token_ids[row] for row in rows])

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(fill, batches_by_length(token_ids, _TOKENS_PER_BATCH)))
        return vectors

    def _vectors(self, token_ids: list[list[int]]) -> np.ndarray:
        (states,) = self._session.run(None, {"token_ids": np.array(token_ids, np.int64)})
        vectors = _unit((states[:, :1] if self._pooling == "cls" else states).sum(axis=1, dtype=np.float64))
        if head := self._head:
            hidden = np.tanh(vectors @ head["0.weight"].T + head["0.bias"])
            vectors = _unit(hidden @ head["2.weight"].T + head["2.bias"])
        return vectors


def _allowed_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
