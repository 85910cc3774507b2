"""A transformer as an ONNX graph whose matrix products are in 8-bit integers.

ONNX Runtime's own dynamic quantisation takes one scale from the whole batch, so a phrase's vector would depend on
the phrases beside it. Here each token has a scale of its own.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from mcn_lib.encoders import bert
from mcn_lib.encoders.published import CONFIG_FILE
from mcn_lib.encoders.quantized import SavedTokenizer

PRODUCT = "MatMulIntegerToFloat"
# The endings of the names of a product's input and of its channels' factors.
QUANTIZED, FACTORS = ".uint8", ".factors"

_CONTRIB = "com.microsoft"
# Without VNNI, x86 adds two products in 16 bits, which weights of the full 8 could overflow.
_LARGEST_WEIGHT = 63
# A few channels are far larger than the rest. This power of their size moves into the weights, as in SmoothQuant.
_SMOOTHING = 0.4
_LEAST_CHANNEL = 1e-2
_SAMPLE = (
    "the patient has a mild fever, and her left knee is swollen. acute renal failure with low blood pressure "
    "i really cannot think straight since they doubled my dose. congenital malformation of the spine, type 2 "
    "thanks everyone, we will see the doctor next week. red itchy patches all over both arms and legs "
    "elevated liver enzymes after surgery. worried, sad and angry most days. no change in hearing or vision"
)
_SAMPLE_WORDS_A_PHRASE = 3


def quantized_graph(folder: Path) -> bytes:
    """For a saved encoder, from `token_ids` to `states`, the last layer's vector for each token."""
    words, tokenizer = _SAMPLE.split(), SavedTokenizer(folder)
    starts = range(0, len(words), _SAMPLE_WORDS_A_PHRASE)
    sample = [tokenizer.ids(" ".join(words[start : start + _SAMPLE_WORDS_A_PHRASE])) for start in starts]
    model = _graph(folder, sample[0])
    _Rewriter(model, _channel_sizes(model, sample)).rewrite()
    model.opset_import.append(helper.make_opsetid(_CONTRIB, 1))
    return model.SerializeToString()


def _graph(folder: Path, token_ids: list[int]) -> onnx.ModelProto:
    config = json.loads((folder / CONFIG_FILE).read_bytes())
    if bert.is_plain_bert(config) and (weights := bert.read_weights(folder / bert.WEIGHTS_FILE, config)):
        return bert.bert_graph(weights, config)
    from mcn_lib.encoders.tracing import traced_graph

    return traced_graph(folder, token_ids)


def _channel_sizes(model: onnx.ModelProto, sample: list[list[int]]) -> dict[str, np.ndarray]:
    """For each input of a product with weights, the largest size that each of its channels takes."""
    weights = {tensor.name for tensor in model.graph.initializer}
    names = sorted({n.input[0] for n in model.graph.node if n.op_type == "MatMul" and n.input[1] in weights})
    outputs = len(model.graph.output)
    model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    del model.graph.output[outputs:]
    runs = [session.run(names, {"token_ids": np.array([ids], np.int64)}) for ids in sample]
    return {
        name: np.abs(np.concatenate([v.reshape(-1, v.shape[-1]) for v in values])).max(axis=0)
        for name, *values in zip(names, *runs, strict=True)
    }


class _Rewriter:
    def __init__(self, model: onnx.ModelProto, channel_sizes: dict[str, np.ndarray]) -> None:
        self._graph = model.graph
        self._weights = {tensor.name: tensor for tensor in model.graph.initializer}
        self._factors = {
            name: np.maximum(sizes, _LEAST_CHANNEL) ** _SMOOTHING for name, sizes in channel_sizes.items()
        }
        self._added: dict[str, np.ndarray] = {}
        self._quantized: set[str] = set()

    def rewrite(self) -> None:
        nodes = [new for node in self._graph.node for new in self._replacements(node)]
        used = {name for node in nodes for name in node.input}
        for row in reversed(range(len(self._graph.initializer))):
            if self._graph.initializer[row].name not in used:
                del self._graph.initializer[row]
        self._graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in self._added.items())
        rewritten = helper.make_graph(nodes, "nodes", [], [])
        del self._graph.node[:]
        self._graph.node.extend(rewritten.node)

    def _replacements(self, node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
        if node.op_type == "MatMul" and node.input[1] in self._weights:
            yield from self._product(*node.input, *node.output)
        elif node.op_type == "Gather" and self._is_float_table(node.input[0]):
            # The token embeddings are most of the file, and half precision loses nothing that 8 bits would keep.
            (table, rows), (output,) = node.input, node.output
            half = self._constant(f"{table}.half", numpy_helper.to_array(self._weights[table]), np.float16)
            lookup = helper.make_node("Gather", [half, rows], [f"{output}.half"])
            lookup.attribute.extend(node.attribute)
            yield lookup
            yield helper.make_node("Cast", lookup.output, [output], to=onnx.TensorProto.FLOAT)
        else:
            yield node

    def _is_float_table(self, name: str) -> bool:
        return name in self._weights and self._weights[name].data_type == onnx.TensorProto.FLOAT

    def _product(self, source: str, weights: str, output: str) -> Iterator[onnx.NodeProto]:
        step, middle = self._constant("step", 1 / 127, np.float32), self._constant("middle", 128, np.uint8)
        factors, largest, small = self._factors[source], f"{source}.largest", source + QUANTIZED
        if source not in self._quantized:
            self._quantized.add(source)
            smooth, size, unit = (f"{source}.{part}" for part in ("smooth", "size", "unit"))
            inverse = self._constant(source + FACTORS, 1 / factors, np.float32)
            yield helper.make_node("Mul", [source, inverse], [smooth])
            yield helper.make_node("Abs", [smooth], [size])
            yield helper.make_node("ReduceMax", [size, self._constant("last", [-1], np.int64)], [largest])
            yield helper.make_node("Div", [smooth, largest], [unit])
            yield helper.make_node("QuantizeLinear", [unit, step, middle], [small])
        matrix = numpy_helper.to_array(self._weights[weights]) * factors[:, None]
        scales = np.maximum(np.abs(matrix).max(axis=0), np.finfo(np.float32).tiny) / _LARGEST_WEIGHT
        inputs = [
            small,
            self._constant(f"{output}.weights", np.round(matrix / scales), np.int8),
            step,
            self._constant(f"{output}.scales", scales, np.float32),
            middle,
        ]
        yield helper.make_node(PRODUCT, inputs, [f"{output}.unit"], domain=_CONTRIB)
        yield helper.make_node("Mul", [f"{output}.unit", largest], [output])

    def _constant(self, name: str, value: object, kind: type) -> str:
        self._added[name] = np.asarray(value, kind)
        return name
