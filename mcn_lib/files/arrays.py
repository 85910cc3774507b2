"""Arrays in a safetensors file, mapped into memory. The library's own readers copy them."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

_KINDS = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "I32": "<i4", "I64": "<i8", "BOOL": "?"}
_LENGTH_BYTES = 8


def save_arrays(arrays: Mapping[str, np.ndarray | None], path: Path) -> None:
    save_file(
        {name: np.ascontiguousarray(array) for name, array in arrays.items() if array is not None}, path
    )


def mapped_arrays(path: Path) -> dict[str, np.ndarray]:
    content = np.asarray(np.memmap(path, mode="r"))
    start = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES].tobytes(), "little")
    return {
        name: content[start:][slice(*entry["data_offsets"])]
        .view(_KINDS[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in json.loads(content[_LENGTH_BYTES:start].tobytes()).items()
    }
