"""Runs a salient-object network. docs/model.md gives the inputs and outputs."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vidsal_av.core.errors import OptionError
from vidsal_av.vision.arrays import Array, Size, resize, size_of
from vidsal_av.vision.box import Box

from .runtime import loaded

BUILT_IN = Path(__file__).with_name("objectness.onnx")
_STRIDE = 32
_HINTS = ("motion", "prior", "pick")
_EXTRAS = ("text", "faces", "layout", "attention")
_FACE_LOGIT = -1.5  # Low, since the face reader looks at each candidate again.
_MOST_FACES = 24


@dataclass(frozen=True)
class LayoutMaps:
    caption: Array
    inset: Array
    screen: Array


@dataclass(frozen=True)
class Prediction:
    saliency: Array
    text: Array | None
    faces: list[tuple[float, Box]]
    """Where a face may be, with its logit, likeliest first."""
    layout: LayoutMaps | None
    attention: Array | None
    """The log of its density, up to a constant."""


class Model:
    def __init__(self, name: str) -> None:
        self._runtime = runtime = loaded(name)
        images = {name: shape for name, shape in runtime.inputs.items() if name not in _HINTS}
        if len(images) != 1 or len(shape := next(iter(images.values()))) != 4:
            wanted = "one image of shape (1, 3, height, width), and optionally 'motion', 'prior' and 'pick'"
            raise OptionError(f"{runtime.path} must take {wanted}")
        self._image_name = next(iter(images))
        self._size = (shape[3], shape[2]) if all(isinstance(side, int) for side in shape[2:]) else None
        self._outputs = runtime.outputs[:1] + [name for name in runtime.outputs[1:] if name in _EXTRAS]

    def input_size(self, shape: tuple[float, float], side: int) -> Size:
        """Pictures of any shape get the area of 16:9 at `side`."""
        scale = side * 0.77 / np.sqrt(shape[0] * shape[1]) / _STRIDE
        width, height = (min(max(2, round(length * scale)), 32) * _STRIDE for length in shape)
        return self._size or (width, height)

    def predict(self, rgb: Array, **hints: Array) -> Prediction:
        """`rgb` is of an `input_size`. The hints are of any size, and are zero where they are not given."""
        inputs: dict[str, Array] = {self._image_name: rgb.transpose(2, 0, 1)[None] / np.float32(255)}
        for name in self._runtime.inputs.keys() & _HINTS:
            hint = resize(hints[name], size_of(rgb)) if name in hints else np.zeros(rgb.shape[:2], np.float32)
            inputs[name] = hint[None, None]
        found = self._runtime.run(inputs, self._outputs)
        first = found[self._outputs[0]]
        if first.ndim < 2 or first.size != np.prod(first.shape[-2:]):
            raise OptionError(f"{self._runtime.path} does not turn an image into one map, but into {first.shape}")
        if not (first.min() > -0.01 and first.max() < 1.01):
            raise OptionError(f"{self._runtime.path} gives values outside 0..1: end it with a sigmoid")
        return Prediction(
            first.reshape(first.shape[-2:]).astype(np.float32).clip(0, 1),
            found["text"].reshape(found["text"].shape[-2:]) if "text" in found else None,
            _face_boxes(found["faces"][0]) if "faces" in found else [],
            LayoutMaps(*found["layout"][0]) if "layout" in found else None,
            found["attention"][0, 0] if "attention" in found else None,
        )


def _face_boxes(cells: Array) -> list[tuple[float, Box]]:
    """`cells` is (4, rows, columns): a logit, the way to the face's centre, and the log of its size, all in cells."""
    logits, (columns, rows) = cells[0], size_of(cells[0])
    peaks = np.argwhere((logits > _FACE_LOGIT) & (logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))))
    boxes = []
    for row, column in sorted(peaks.tolist(), key=lambda peak: -logits[*peak])[:_MOST_FACES]:
        logit, across, down, log_size = cells[:, row, column].tolist()
        x = column + 0.5 + across
        y = row + 0.5 + down
        half = float(np.exp(min(log_size, 5))) / 2
        boxes.append((logit, Box((x - half) / columns, (y - half) / rows, (x + half) / columns, (y + half) / rows)))
    return boxes
