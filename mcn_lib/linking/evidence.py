"""What posts and labels have shown, in a form that holds for any release of the terminology."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mcn_lib.files.arrays import mapped_arrays, save_arrays

_VECTORS_FILE = "evidence.safetensors"
_PHRASES_FILE = "phrases.parquet"
_LISTS_FILE = "evidence.json"
_LISTS = ("abbreviations", "word_posts", "label_ids", "former_terms", "additions")
_VECTORS = ("phrase_vectors", "label_vectors")


def _none() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True)
class Evidence:
    phrases: list[str] = field(default_factory=list)
    """The medical phrases of the posts."""
    phrase_posts: np.ndarray = field(default_factory=_none)
    phrase_vectors: np.ndarray = field(default_factory=_none)
    abbreviations: dict[str, str] = field(default_factory=dict)
    word_posts: dict[str, int] = field(default_factory=dict)
    label_ids: list[str] = field(default_factory=list)
    label_vectors: np.ndarray = field(default_factory=_none)
    """A labelled phrase may be one patient's words, so its text is not kept."""
    former_terms: dict[str, list[str]] = field(default_factory=dict)
    """The terms of concepts that a later release replaced, by retired id."""
    additions: list[Any] = field(default_factory=list)
    """The concepts that the user added, as the first fields of `Concept`. They outlast a change of release."""

    def with_labels(self, ids: Sequence[str], vectors: np.ndarray) -> "Evidence":
        return replace(self, label_ids=list(ids), label_vectors=vectors)

    def save(self, folder: Path) -> None:
        if self.phrases:
            pq.write_table(
                pa.table({"phrase": self.phrases, "posts": self.phrase_posts}), folder / _PHRASES_FILE
            )
        save_arrays(
            {name: getattr(self, name).astype(np.float16) for name in _VECTORS}, folder / _VECTORS_FILE
        )
        (folder / _LISTS_FILE).write_text(json.dumps({name: getattr(self, name) for name in _LISTS}))

    @classmethod
    def load(cls, folder: Path) -> "Evidence":
        lists = json.loads((folder / _LISTS_FILE).read_text())
        parts: dict[str, Any] = {name: lists[name] for name in _LISTS}
        vectors = mapped_arrays(folder / _VECTORS_FILE)
        parts |= {name: vectors[name] for name in _VECTORS}
        evidence = cls(**parts)
        if (folder / _PHRASES_FILE).exists():
            phrases, posts = (
                pq.ParquetFile(folder / _PHRASES_FILE).read(use_threads=False).to_pydict().values()
            )
            evidence = replace(evidence, phrases=phrases, phrase_posts=np.array(posts))
        return evidence.with_labels(evidence.label_ids, np.array(evidence.label_vectors, np.float32))
