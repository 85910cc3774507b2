"""A first, rough comparison with every vector, in 8-bit integers, which leaves a few to compare exactly."""

from functools import cache

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser

from mcn_lib.encoders.grid import snapped, widened

_HEADER = '<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>'
_BLOCK = 32
_MOST_AXES, _SAMPLE = 192, 4000
# A tile's products stay in the processor's cache.
_BLOCKS_PER_TILE = 32
_TILE = _BLOCK * _BLOCKS_PER_TILE
# Without VNNI, x86 adds two products in 16 bits, which weights of the full 8 could overflow.
_LARGEST_WEIGHT, _LARGEST_BYTE = 63, 127
# With smaller entries than this, the whole numbers below would outgrow float32.
_LEAST_RANGE = 0.2
_TILE_NODES = """
merits_{0} = com.microsoft.MatMulIntegerToFloat(queries, vectors_{0}, block, one, middle, , added_{0})
blocks_{0} = Reshape(merits_{0}, by_block)
best_{0} = ReduceMax<keepdims = 0>(blocks_{0}, members)
"""


class Sieve:
    """It keeps the best of each block of vectors. A block holds few concepts, picked at random, so rivals seldom meet.

    A vector's merit is a whole number whose last bits are its place in the block, so the maximum also says which it is.
    """

    def __init__(self, vectors: np.ndarray, owners: np.ndarray) -> None:
        shuffled = np.random.default_rng(0).permutation(int(owners.max()) + 1)
        tiles = -(-len(vectors) // _TILE)
        order = np.resize(np.argsort(shuffled[owners], kind="stable"), tiles * _TILE)
        self._members = order.reshape(-1, _BLOCK)
        columns = order.reshape(tiles, _BLOCKS_PER_TILE, _BLOCK).transpose(0, 2, 1).reshape(tiles, _TILE)
        self._owners = owners[columns.ravel()]
        self._places = np.tile(np.repeat(np.arange(_BLOCK, dtype=np.float32), _BLOCKS_PER_TILE), tiles)
        sample = widened(vectors[:: -(-len(vectors) // _SAMPLE)])
        self._axes = _main_axes(sample)
        self._range = max(float(np.abs(sample @ self._axes).max()), _LEAST_RANGE)
        small = (self._small(widened(vectors[rows]), _LARGEST_WEIGHT) for rows in columns)
        self._session = _session(_graph([tile.T for tile in small]))

    def candidates(self, queries: np.ndarray, offsets: np.ndarray | None, count: int) -> np.ndarray:
        """The rows of about the nearest vectors, in no order. `offsets` are added to each concept's cosines."""
        added = self._places
        if offsets is not None:
            whole = np.round(offsets * np.float32(_LARGEST_WEIGHT * _LARGEST_BYTE / self._range**2))
            added = added + _BLOCK * whole.astype(np.float32)[self._owners]
        small = self._small(queries, _LARGEST_BYTE).view(np.uint8) ^ 128
        wanted = np.array([count], np.int64)
        merits, blocks = self._session.run(None, {"queries": small, "added": added, "count": wanted})
        return self._members[blocks, merits.astype(np.int32) % _BLOCK]

    def _small(self, vectors: np.ndarray, largest: int) -> np.ndarray:
        return (
            np.rint(vectors @ self._axes * np.float32(largest / self._range))
            .clip(-largest, largest)
            .astype(np.int8)
        )


def products(queries: np.ndarray, halves: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of each query with its own rows of a table in float16, which numpy is slow to read."""
    given = {"queries": queries[:, :, None], "halves": halves, "rows": rows.astype(np.int64)}
    return _products().run(None, given)[0][:, :, 0]


@cache
def _products() -> onnxruntime.InferenceSession:
    return _session(
        parser.parse_model(f"""{_HEADER}
        products (float[q, d, 1] queries, float16[n, d] halves, int64[q, k] rows) => (float[q, k, 1] products) {{
            picked = Gather(halves, rows)
            whole = Cast<to = 1>(picked)
            products = MatMul(whole, queries)
        }}""")
    )


def _main_axes(sample: np.ndarray) -> np.ndarray:
    """Turned at random, so that one scale suits them all, and on the grid, so that no product depends on its batch."""
    # In double precision and with fixed signs, every host finds the same ones.
    axes = np.linalg.eigh(sample.T.astype(np.float64) @ sample)[1][:, -_MOST_AXES:]
    axes *= np.sign(axes.sum(axis=0))
    return snapped(axes @ np.linalg.qr(np.random.default_rng(0).normal(size=(axes.shape[1],) * 2))[0])


def _graph(tiles: list[np.ndarray]) -> onnx.ModelProto:
    def each(pattern: str, joint: str = ", ") -> str:
        return joint.join(map(pattern.format, range(len(tiles))))

    model = parser.parse_model(f"""{_HEADER}
        sieve (uint8[q, d] queries, float[n] added, int64[1] count) => (float[q, k] merits, int64[q, k] blocks)
        <float block = {{{_BLOCK}}}, float one = {{1}}, uint8 middle = {{128}},
         int64[3] by_block = {{0, {_BLOCK}, -1}}, int64[1] members = {{1}}> {{
            {each("added_{0}")} = Split<num_outputs = {len(tiles)}>(added)
            {each(_TILE_NODES, " ")}
            best = Concat<axis = 1>({each("best_{0}")})
            merits, blocks = TopK(best, count)
        }}""")
    model.graph.initializer.extend(
        numpy_helper.from_array(tile, f"vectors_{n}") for n, tile in enumerate(tiles)
    )
    return model


def _session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
