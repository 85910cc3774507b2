"""Any transformer as an ONNX graph, by watching torch run it."""

import io
import warnings
from pathlib import Path

import onnx
import torch

from mcn_lib.encoders.bert import OPSET
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.errors import InputError


class _TokenStates(torch.nn.Module):
    """It takes no mask, since a batch holds phrases of one length."""

    def __init__(self, transformer: torch.nn.Module) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        return self.transformer(input_ids=token_ids).last_hidden_state


def traced_graph(folder: Path, token_ids: list[int]) -> onnx.ModelProto:
    transformer = SentenceEncoder.load(folder).transformer
    transformer.set_attn_implementation("eager")
    graph, axes = io.BytesIO(), {0: "phrases", 1: "tokens"}
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _TokenStates(transformer).eval(),
                (torch.tensor([token_ids, token_ids]),),
                graph,  # type: ignore[arg-type]
                input_names=["token_ids"],
                output_names=["states"],
                dynamic_axes={"token_ids": axes, "states": axes},
                opset_version=OPSET,
                dynamo=False,
            )
    except RuntimeError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"This encoder has no ONNX form: {cause} Set normalizer.quantize=false.") from error
    return onnx.load_from_string(graph.getvalue())
