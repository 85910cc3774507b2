"""The tagger's network as an ONNX graph that reads many texts at once, laid out as `tagging.lanes` lays them.

ONNX Runtime's own 8-bit LSTM takes its scales from the whole batch, so a text's scores would depend on the texts
beside it. Here every scale is fixed. Each `Scan` works on one token of every lane, which stays in the cache.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx
from onnx import numpy_helper, parser

_WAYS = ("forward", "backward")
# Without VNNI, x86 adds two products in 16 bits, which weights of the full 8 could overflow.
_LARGEST_WEIGHT = 64
_LARGEST_BYTE = 127
# The few entries of a normalized vector that lie beyond this are cut to it.
_LARGEST_ENTRY = 3

_HEADER = """
<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>
reader (
    float[words, inputs] words, int64[padded, lanes] rows, int64[steps, lanes] owners,
    int64[texts, 2] starts, int64[texts, 2] ends
) => (float[steps, lanes, labels] scores)
"""
# The convolution's products are taken once for each distinct word. Row 0 is the gap between texts.
_ENTRY = """
products = MatMul(words, entry_weight)
entries = Add(products, entry_bias)
activated = Gelu(entries)
of_words = Slice(activated, one, end, zero)
gapped = Pad(of_words, a_row_before)
to_next = MatMul(gapped, of_previous)
to_previous = MatMul(gapped, of_next)
to_own = Gemm(gapped, of_own, neighbours_bias)
previous_rows = Slice(rows, zero, minus_two, zero)
own_rows = Slice(rows, one, minus_one, zero)
next_rows = Slice(rows, two, end, zero)
is_word = Cast<to = 9>(own_rows)
flat_kept = Cast<to = 1>(is_word)
kept = Unsqueeze(flat_kept, two)
lanes = Shape<start = 1>(rows)
state_shape = Concat<axis = 0>(lanes, width)
no_cell = Expand(nothing, state_shape)
no_state = Expand(middle, state_shape)
input_0 = Scan<num_scan_inputs = 3, body = entry (int64[lanes] before, int64[lanes] own, int64[lanes] after)
        => (uint8[lanes, width] small) {
    from_before = Gather(to_next, before)
    from_own = Gather(to_own, own)
    from_after = Gather(to_previous, after)
    from_all = Sum(from_before, from_own, from_after)
    around = Gelu(from_all)
    alone = Gather(entries, own)
    both = Add(alone, around)
    normal = LayerNormalization(both, norm_weight, norm_bias)
    small = QuantizeLinear(normal, step_0, middle)
}>(previous_rows, own_rows, next_rows)
"""
# A gap empties the cell, and so the state too. As tanh(x) is 2 * sigmoid(2 * x) - 1, one sigmoid serves all four
# gates, if the third one's weights are doubled and the cell is kept at half its size.
_RECURRENCE = """
last_state_{name}, last_cell_{name}, {name} = Scan<
    num_scan_inputs = 2, scan_input_directions = [{back}, {back}], scan_output_directions = [{back}],
    body = lstm (uint8[lanes, width] state, float[lanes, width] cell, uint8[lanes, size] given, float[lanes, 1] keep)
        => (uint8[lanes, width] new_state, float[lanes, width] new_cell, uint8[lanes, width] shown) {{
    both = Concat<axis = 1>(given, state)
    gates = com.microsoft.MatMulIntegerToFloat(both, {name}_weight, state_step, {name}_scales, middle, , {name}_bias)
    shares = Sigmoid(gates)
    taken, remembered, shifted, passed = Split<axis = 1, num_outputs = 4>(shares)
    offered = Sub(shifted, half)
    new = Mul(taken, offered)
    old = Mul(remembered, cell)
    whole = Add(new, old)
    new_cell = Mul(whole, keep)
    doubled = Add(new_cell, new_cell)
    bounded = Tanh(doubled)
    exact = Mul(passed, bounded)
    new_state = QuantizeLinear(exact, state_step, middle)
    shown = Identity(new_state)
}}>(no_state, no_cell, input_{layer}, kept)
"""
_GISTS = """
gists = Scan<num_scan_inputs = 2, body = gist (int64[2] start, int64[2] stop) => (float[size] gist) {
    small = Slice(output_0, start, stop)
    states = DequantizeLinear(small, state_step, middle)
    mean = ReduceMean<keepdims = 0>(states, zero)
    largest = ReduceMax<keepdims = 0>(states, zero)
    summary = Concat<axis = 1>(mean, largest)
    product = Gemm(summary, gist_weight, gist_bias)
    row = Tanh(product)
    gist = Squeeze(row, zero)
}>(starts, ends)
"""
_EXIT = "product = MatMul(total, exit_weight) result = Add(product, exit_bias)"


def reader_graph(weights: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    """Of a `Reader`'s state."""
    layers = sum(name.endswith("weight_hh_l0") for name in weights)
    model = parser.parse_model(f"{_HEADER} {{ {' '.join(_nodes(layers))} }}")
    constants = _shapes(len(weights["entry.bias"])) | _floats(weights, layers)
    for layer in range(layers):
        constants |= _recurrent(weights, layer)
    model.graph.initializer.extend(
        numpy_helper.from_array(values, name) for name, values in constants.items()
    )
    return model


def _nodes(layers: int) -> Iterator[str]:
    yield _ENTRY
    for layer in range(layers):
        if layer:
            yield _of_the_sum(
                layer, f"input_{layer}", "uint8", f"result = QuantizeLinear(total, step_{layer}, middle)"
            )
        for back, way in enumerate(_WAYS):
            yield _RECURRENCE.format(name=f"{way}_{layer}", layer=layer, back=back)
        yield f"output_{layer} = Concat<axis = 2>(forward_{layer}, backward_{layer})"
        if not layer:
            yield _GISTS
    yield _of_the_sum(layers, "scores", "float", _EXIT)


def _of_the_sum(layers: int, name: str, kind: str, nodes: str) -> str:
    """`nodes` make a `result` of the `total` of a token's gist and its states in the first layers."""

    def each(pattern: str, joint: str = ", ") -> str:
        return joint.join(pattern.format(layer) for layer in range(layers))

    return f"""{name} = Scan<num_scan_inputs = {layers + 1},
        body = sum (int64[lanes] owner, {each("uint8[lanes, size] small_{0}")}) => ({kind}[lanes, results] result) {{
        gist = Gather(gists, owner)
        {each("states_{0} = DequantizeLinear(small_{0}, state_step, middle)", " ")}
        total = Sum(gist, {each("states_{0}")})
        {nodes}
    }}>(owners, {each("output_{0}")})"""


def _shapes(width: int) -> dict[str, np.ndarray]:
    numbers = {"zero": 0, "one": 1, "two": 2, "minus_one": -1, "minus_two": -2, "end": 2**62, "width": width}
    lists = {name: [number] for name, number in numbers.items()} | {"a_row_before": [1, 0, 0, 0]}
    return {name: np.array(values, np.int64) for name, values in lists.items()} | {
        "middle": np.array(128, np.uint8)
    }


def _floats(weights: Mapping[str, np.ndarray], layers: int) -> dict[str, np.ndarray]:
    parts = ("entry", "norm", "gist", "exit")
    values = {f"{part}_weight": weights[f"{part}.weight"].T for part in parts}
    values |= {f"{part}_bias": weights[f"{part}.bias"] for part in (*parts, "neighbours")}
    values |= zip(("of_previous", "of_own", "of_next"), weights["neighbours.weight"].T, strict=True)
    steps = {f"step_{layer}": _largest_input(layer) / _LARGEST_BYTE for layer in range(layers)}
    scalars = steps | {"state_step": 1 / _LARGEST_BYTE, "nothing": 0, "half": 0.5}
    return {name: np.array(value, np.float32) for name, value in (*values.items(), *scalars.items())}


def _largest_input(layer: int) -> int:
    """A gist and each layer's states lie between -1 and 1."""
    return layer + 1 if layer else _LARGEST_ENTRY


def _recurrent(weights: Mapping[str, np.ndarray], layer: int) -> dict[str, np.ndarray]:
    constants: dict[str, np.ndarray] = {}
    factors = np.repeat(np.array([1, 1, 2, 1], np.float32), len(weights["entry.bias"]))
    for way, ending in zip(_WAYS, ("l0", "l0_reverse"), strict=True):
        of_input, of_state, *biases = (
            weights[f"layers.{layer}.{part}_{ending}"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        matrix = np.hstack([of_input * _largest_input(layer), of_state]).T * factors
        scales = np.maximum(np.abs(matrix).max(axis=0), np.finfo(np.float32).tiny) / _LARGEST_WEIGHT
        own = {
            "weight": np.round(matrix / scales).astype(np.int8),
            "scales": scales,
            "bias": sum(biases) * factors,
        }
        constants |= {f"{way}_{layer}_{name}": values for name, values in own.items()}
    return constants
