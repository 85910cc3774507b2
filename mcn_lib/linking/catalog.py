"""A terminology's ids and terms by row, with no Python object for each concept."""

import sys
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from mcn_lib.terminology import Terminology

_COLUMNS = ("concept_id", "name", "synonyms")


class Catalog:
    def __init__(self, table: pa.Table, whole: Callable[[], Terminology]) -> None:
        self._ids, self._names, self._synonyms = (table[name].combine_chunks() for name in _COLUMNS)
        self._whole = whole

    @classmethod
    def of(cls, terminology: Terminology) -> "Catalog":
        kinds = (pa.string(), pa.string(), pa.list_(pa.string()))
        columns = [
            pa.array([getattr(concept, name) for concept in terminology.concepts], kind)
            for name, kind in zip(_COLUMNS, kinds, strict=True)
        ]
        return cls(pa.table(columns, _COLUMNS), lambda: terminology)

    @classmethod
    def load(cls, path: Path, concepts: int) -> "Catalog":
        """Of the file that `Terminology.save` wrote, where the concepts come first."""
        content = path.read_bytes()

        def whole() -> Terminology:
            # The model folder may have been replaced since.
            with tempfile.NamedTemporaryFile() as copy:
                Path(copy.name).write_bytes(content)
                return Terminology.load(UPath(copy.name))

        table = pq.ParquetFile(pa.BufferReader(content)).read(list(_COLUMNS), use_threads=False)
        return cls(table[:concepts], whole)

    def __len__(self) -> int:
        return len(self._ids)

    def concept_id(self, row: int) -> str:
        # One copy serves all the remembered phrases that have this candidate.
        return sys.intern(self._ids[row].as_py())

    def name(self, row: int) -> str:
        return sys.intern(self._names[row].as_py())

    def terms(self, row: int) -> list[str]:
        return [self.name(row), *self._synonyms[row].as_py()]

    @cached_property
    def terminology(self) -> Terminology:
        return self._whole()

    @cached_property
    def rows(self) -> dict[str, int]:
        return {concept_id: row for row, concept_id in enumerate(self._ids.to_pylist())}

    @cached_property
    def term_owners(self) -> np.ndarray:
        """The concept of each term, in the list of every concept's name and then its synonyms."""
        # `to_numpy` would import pandas, which takes longer than the rest of loading.
        counts = np.diff(self._synonyms.offsets.to_pylist()) + 1
        return np.repeat(np.arange(len(self), dtype=np.int32), counts)
