"""A plain BERT, as the default encoder is, with no torch: its weights as arrays, and as an ONNX graph."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

WEIGHTS_FILE = "model.safetensors"
OPSET = 20

_IR_VERSION = 9
_PLAIN = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
}
_LAYER_PARTS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)


def is_plain_bert(config: dict[str, Any]) -> bool:
    stated = {"position_embedding_type": "absolute", "is_decoder": False} | config
    return _PLAIN.items() <= stated.items()


def read_weights(file: Path, config: dict[str, Any]) -> dict[str, np.ndarray] | None:
    """As a `SentenceEncoder` holds them, in its order. None where only transformers knows the file's layout."""
    with safe_open(file, "np") as stored:
        names, present = list(_weight_names(config)), set(stored.keys())
        if not all(
            name in present and stored.get_slice(name).get_dtype() in ("F16", "F32") for name in names
        ):
            return None
        weights = {name: stored.get_tensor(name).astype(np.float32) for name in names}
    width = config["hidden_size"]
    pooler = {"pooler.dense.weight": (width, width), "pooler.dense.bias": (width,)}
    return weights | {name: np.zeros(shape, np.float32) for name, shape in pooler.items()}


def _weight_names(config: dict[str, Any]) -> Iterator[str]:
    yield from (f"embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type"))
    layers = range(config["num_hidden_layers"])
    for part in ["embeddings.LayerNorm", *(f"encoder.layer.{n}.{p}" for n in layers for p in _LAYER_PARTS)]:
        yield from (f"{part}.weight", f"{part}.bias")


def bert_graph(weights: dict[str, np.ndarray], config: dict[str, Any]) -> onnx.ModelProto:
    """From `token_ids` to `states`. It takes no mask, since a batch holds phrases of one length."""
    graph = _Graph(weights, config)
    states = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(f"encoder.layer.{number}", states)
    graph.nodes[-1].output[0] = "states"
    axes: list[str | int] = ["phrases", "tokens"]
    inputs = [helper.make_tensor_value_info("token_ids", TensorProto.INT64, axes)]
    outputs = [helper.make_tensor_value_info("states", TensorProto.FLOAT, [*axes, config["hidden_size"]])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=_IR_VERSION,
    )


class _Graph:
    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self) -> str:
        words, positions, kinds = (
            self._weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        length = self._add("Squeeze", self._add("Shape", "token_ids", start=1))
        places = self._add("Range", np.array(0, np.int64), length, np.array(1, np.int64))
        kind = self._add("Gather", kinds, np.array(0, np.int64))
        tokens = self._add("Add", self._add("Gather", words, "token_ids"), kind)
        return self._norm("embeddings", tokens, self._add("Gather", positions, places))

    def layer(self, path: str, states: str) -> str:
        attended = self._dense(f"{path}.attention.output.dense", self._attention(path, states))
        states = self._norm(f"{path}.attention.output", attended, states)
        wide = self._add("Gelu", self._dense(f"{path}.intermediate.dense", states))
        return self._norm(f"{path}.output", self._dense(f"{path}.output.dense", wide), states)

    def _attention(self, path: str, states: str) -> str:
        heads, width = self._config["num_attention_heads"], self._config["hidden_size"]

        def by_head(part: str, *order: int) -> str:
            whole = self._dense(f"{path}.attention.self.{part}", states)
            split = self._add("Reshape", whole, np.array([0, 0, heads, width // heads], np.int64))
            return self._add("Transpose", split, perm=order)

        scores = self._add("MatMul", by_head("query", 0, 2, 1, 3), by_head("key", 0, 2, 3, 1))
        shares = self._add(
            "Softmax", self._add("Mul", scores, np.array((width // heads) ** -0.5, np.float32))
        )
        mixed = self._add(
            "Transpose", self._add("MatMul", shares, by_head("value", 0, 2, 1, 3)), perm=(0, 2, 1, 3)
        )
        return self._add("Reshape", mixed, np.array([0, 0, width], np.int64))

    def _dense(self, path: str, states: str) -> str:
        self._add("MatMul", states, self._weights[f"{path}.weight"].T)
        # As torch's exporter names it, which is how `emulate` finds its layer.
        product = self.nodes[-1].output[0] = f"/transformer/{path}/MatMul"
        return self._add("Add", product, self._weights[f"{path}.bias"])

    def _norm(self, path: str, states: str, added: str) -> str:
        scale, bias = (self._weights[f"{path}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return self._add("LayerNormalization", self._add("Add", states, added), scale, bias, epsilon=epsilon)

    def _add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"{operator}{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name
