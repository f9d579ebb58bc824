"""Writes the network in the ONNX form that docs/model.md describes."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from network import Objectness
from torch import Tensor, nn


class _Probabilities(nn.Module):
    def __init__(self, network: Objectness) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor, motion: Tensor) -> tuple[Tensor, Tensor]:
        both = self.network(image, motion)[0].sigmoid()
        return both[:, :1], both[:, 1:]


def export(network: Objectness, path: Path) -> None:
    inputs, outputs = ["image", "motion"], ["saliency", "text"]
    axes = {name: {2: "height", 3: "width"} for name in inputs}
    axes |= {name: {2: "half_height", 3: "half_width"} for name in outputs}
    example, data = (torch.zeros(1, 3, 192, 320), torch.zeros(1, 1, 192, 320)), io.BytesIO()
    torch.onnx.export(
        _Probabilities(network).eval(),
        example,
        data,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    onnx.save(_halved(onnx.load_from_string(data.getvalue())), path)


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store large weights as float16. The runtime widens them once, as it loads."""
    for weight in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.size > 2048:
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    return model
