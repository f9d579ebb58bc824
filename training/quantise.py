"""Turns an exported network into 8-bit arithmetic, which runs about half again as fast and scores the same."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from vidsal_av.vision.arrays import Array

_ROOT_6 = np.float32(np.sqrt(6))
_EXACT_OPERATIONS = {"AveragePool", "DepthToSpace", "Div", "Sigmoid", "Slice", "Split", "Sub"}


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, inputs: Iterable[dict[str, Array]]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._inputs, None)


def quantise(model: onnx.ModelProto, examples: Iterable[dict[str, Array]], exact: str, path: Path) -> None:
    """The `examples` give each layer's range. Layers whose names match the pattern `exact` stay in floating point."""
    nodes = [part for node in model.graph.node for part in _in_integer_operations(node, model.graph, exact)]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, Path(folder, "float.onnx"))
        quantization.quantize_static(
            Path(folder, "float.onnx"),
            path,
            _Examples(examples),
            per_channel=True,
            reduce_range=True,  # Without VNNI, x86 processors overflow on weights of a full 8 bits.
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[node.name for node in nodes if _is_exact(node, exact)],
            extra_options={"CalibMovingAverage": True},
        )


def _is_exact(node: onnx.NodeProto, exact: str) -> bool:
    return node.op_type in _EXACT_OPERATIONS or bool(re.search(exact, node.name))


def _in_integer_operations(node: onnx.NodeProto, graph: onnx.GraphProto, exact: str) -> list[onnx.NodeProto]:
    """The same, in operations that ONNX Runtime has for integers."""
    if _is_exact(node, exact):
        return [node]
    if node.op_type == "ReduceMean":
        return [helper.make_node("GlobalAveragePool", node.input[:1], node.output, node.name)]
    return _hard_swish(node, graph) if node.op_type == "HardSwish" else [node]


def _hard_swish(node: onnx.NodeProto, graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """x * clip(x + 3, 0, 6) / 6 needs no division once the convolution before it is divided by the root of 6."""
    weights, (x,), name = {each.name: each for each in graph.initializer}, node.input, node.name
    convolution = next(each for each in graph.node if x in each.output)
    for place in (1, 2):
        weight = weights[convolution.input[place]]
        convolution.input[place] += ".swish"
        weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight) / _ROOT_6, convolution.input[place]))
    constants = {f"{name}/shift": 3 / _ROOT_6, f"{name}/low": np.float32(0), f"{name}/high": _ROOT_6}
    graph.initializer.extend(numpy_helper.from_array(value, key) for key, value in constants.items())
    shift, low, high = constants
    return [
        helper.make_node("Add", [x, shift], [f"{name}/shifted"], f"{name}/Add"),
        helper.make_node("Clip", [f"{name}/shifted", low, high], [f"{name}/gate"], f"{name}/Clip"),
        helper.make_node("Mul", [x, f"{name}/gate"], node.output, f"{name}/Mul"),
    ]
