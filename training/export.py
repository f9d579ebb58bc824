"""Turns a network into the ONNX that the product runs."""

import io
from collections.abc import Iterator

import onnx
import torch
from torch import Tensor, nn

from vidsal_av.vision.arrays import Array


def exported(network: nn.Module, inputs: dict[str, Tensor], axes: dict[str, dict[int, str]]) -> onnx.ModelProto:
    """`axes` names the free axes of each input and output."""
    example = {name: batch[:1] for name, batch in inputs.items()}
    data = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        tuple(example.values()),
        data,
        input_names=list(example),
        output_names=[name for name in axes if name not in example],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    return onnx.load_from_string(data.getvalue())


def one_by_one(inputs: dict[str, Tensor]) -> Iterator[dict[str, Array]]:
    for index in range(len(next(iter(inputs.values())))):
        yield {name: batch[index : index + 1].contiguous().numpy() for name, batch in inputs.items()}
