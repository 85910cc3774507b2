"""Vectors on a grid, which makes every cosine exact.

The entries are multiples of 2^-11, so float16 holds them. A sum of their products is a multiple of 2^-22 that
stays under 2, so float32 holds each partial sum, in whatever order a library adds them for a batch of some size.
"""

import numpy as np

_GRID = 2**11
_SIGN_AND_MAGNITUDE = np.int32(-(1 << 31) | (1 << 28) - 1)
_EXPONENT_SHIFT = np.float32(2.0 ** (127 - 15))


def snapped(vectors: np.ndarray) -> np.ndarray:
    return (np.round(vectors * _GRID) / _GRID).astype(np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    """A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("vd,vd->v", vectors, vectors))
    return vectors / np.maximum(lengths, np.finfo(np.float32).tiny)[:, None]


def widened(halves: np.ndarray) -> np.ndarray:
    """Finite float16 as float32. numpy's own cast goes value by value, and takes four times as long."""
    bits = np.asarray(halves, np.float16).view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= _SIGN_AND_MAGNITUDE
    floats = bits.view(np.float32)
    floats *= _EXPONENT_SHIFT
    return floats
