"""The 8-bit graph's arithmetic in torch, so that a GPU gives the concepts that a CPU does.

ONNX Runtime has no GPU kernel for the graph's products, and in full precision one phrase in twenty-five would get
another concept. Whole numbers of this size multiply and add exactly in float32.
"""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper

from mcn_lib.encoders.export import FACTORS, PRODUCT, QUANTIZED
from mcn_lib.encoders.sentence import SentenceEncoder


class _Product(torch.nn.Module):
    def __init__(self, constants: list[torch.Tensor], bias: torch.Tensor | None) -> None:
        super().__init__()
        self.factors, self.weights, self.step, self.scales = (
            torch.nn.Parameter(constant.float(), requires_grad=False) for constant in constants
        )
        self.bias = bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        smooth = states * self.factors
        largest = smooth.abs().amax(dim=-1, keepdim=True)
        product = (smooth / largest / self.step).round() @ self.weights * (self.scales * self.step) * largest
        return product if self.bias is None else product + self.bias


def emulate(encoder: SentenceEncoder, graph_file: Path) -> None:
    """Changes the encoder, which can then no longer be trained or saved."""
    graph = onnx.load(graph_file).graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    layers = dict(encoder.named_modules())
    for node in graph.node:
        # The exporter names each value by the path of the layer that gives it.
        path = ".".join(node.output[0].split("/")[1:-1])
        if node.op_type == PRODUCT and isinstance(layer := layers.get(path), torch.nn.Linear):
            names = (node.input[0].removesuffix(QUANTIZED) + FACTORS, *node.input[1:4])
            values = [torch.tensor(numpy_helper.to_array(constants[name])) for name in names]
            encoder.set_submodule(path, _Product(values, layer.bias))
    for layer in layers.values():
        if isinstance(layer, torch.nn.Embedding):
            layer.weight.data = layer.weight.data.half().float()
