"""To and from the ONNX files that the product runs."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from vidsal_av.vision.arrays import Array

from .quantise import convolutions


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


def blend(model: onnx.ModelProto, earlier: Path, share: float) -> None:
    """Move the weights that share of the way back to those that training started from."""
    weights = {each.name: each for each in model.graph.initializer}
    ours = (node.input[1:] for node in model.graph.node if node.op_type == "Conv")
    for names, theirs in zip(ours, convolutions(onnx.load(earlier)), strict=True):
        for name, old in zip(names, theirs, strict=True):
            mixed = (1 - share) * onnx.numpy_helper.to_array(weights[name]) + share * old
            weights[name].CopyFrom(onnx.numpy_helper.from_array(mixed.astype(np.float32), name))


@torch.no_grad()
def restore(network: nn.Module, path: Path, batch: Sequence[Tensor]) -> None:
    """Make the network compute what an exported one does. Layers that the file lacks stay as they are.

    Export folds each batch norm into its convolution. They are parted again here, with the statistics of `batch`.
    """
    waiting = [(torch.tensor(weight), torch.tensor(bias)) for weight, bias in convolutions(onnx.load(path))]
    folded: list[tuple[Tensor, Tensor]] = []  # The gain and bias that the next batch norm must take over.

    def fill_convolution(conv: nn.Conv2d, _: object) -> None:
        folded.clear()
        if not waiting or waiting[0][0].shape != conv.weight.shape:
            return
        weight, bias = waiting.pop(0)
        if conv.bias is not None:
            conv.weight.copy_(weight)
            conv.bias.copy_(bias)
            return
        gain = weight.flatten(1).norm(dim=1).clamp(min=1e-8) / conv.weight.flatten(1).norm(dim=1).clamp(min=1e-3)
        conv.weight.copy_(weight / gain.view(-1, 1, 1, 1))
        folded.append((gain, bias))

    def fill_norm(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0], dim=(0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        for gain, bias in folded:
            norm.weight.copy_(gain * (variance + norm.eps).sqrt())
            norm.bias.copy_(bias + gain * mean)

    fillers = {nn.Conv2d: fill_convolution, nn.BatchNorm2d: fill_norm}
    hooks = [
        module.register_forward_pre_hook(fill)
        for module in network.modules()
        for kind, fill in fillers.items()
        if isinstance(module, kind)
    ]
    network.eval()(*batch)
    for hook in hooks:
        hook.remove()
