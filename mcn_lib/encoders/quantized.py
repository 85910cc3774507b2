"""A saved network run by ONNX Runtime, with no torch. A phrase's vector does not depend on its batch."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from mcn_lib.encoders.batches import batches_by_length

ENCODER_FOLDER = "encoder"
SETTINGS_FILE = "encoder.json"
HEAD_FILE = "head.safetensors"
GRAPH_FILE = "encoder.onnx"

# A small batch stays in the processor's cache.
_TOKENS_PER_BATCH = 384


class QuantizedNetwork:
    def __init__(self, folder: Path, threads: int | None) -> None:
        settings = json.loads((folder / ENCODER_FOLDER / SETTINGS_FILE).read_text())
        self._pooling = settings["pooling"]
        self._tokenizer = Tokenizer.from_file(str(folder / ENCODER_FOLDER / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(settings["max_tokens"])
        # A user's "[SEP]" is text, not a control token.
        self._tokenizer.encode_special_tokens = True
        options = onnxruntime.SessionOptions()
        # The batches are too small to split, so each thread takes whole ones.
        self._threads, options.intra_op_num_threads = threads or _allowed_cores(), 1
        self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])
        head = load_file(folder / HEAD_FILE) if (folder / HEAD_FILE).exists() else {}
        # In double precision, the order of a sum leaves no trace in the result.
        self._head = {name: values.astype(np.float64) for name, values in head.items()}
        self._width = (
            len(head["2.bias"]) if head else self._vectors([self._tokenizer.encode("a").ids]).shape[1]
        )

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        token_ids = [self._tokenizer.encode(phrase).ids for phrase in phrases]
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
