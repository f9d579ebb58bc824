"""Runs a salient-object network. docs/model.md gives the inputs and outputs."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from vidsal_av.core.errors import OptionError, reason
from vidsal_av.vision.arrays import Array, resize, size_of

BUILT_IN = Path(__file__).with_name("objectness.onnx")
_STRIDE = 32


class Model:
    """Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1  # Decoding and encoding need the other cores.
        settings.log_severity_level = 4
        self._path = path
        try:
            self._session = onnxruntime.InferenceSession(str(path), settings, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise OptionError(f"{path} is not an ONNX model that can be loaded: {reason(error)}") from None
        inputs = {entry.name: entry.shape for entry in self._session.get_inputs()}
        self._takes_motion = inputs.pop("motion", None) is not None
        if len(inputs) != 1 or len(shape := next(iter(inputs.values()))) != 4:
            raise OptionError(f"{path} must take one image of shape (1, 3, height, width), and optionally 'motion'")
        self._image_name = next(iter(inputs))
        self._size = (shape[3], shape[2]) if all(isinstance(side, int) for side in shape[2:]) else None
        outputs = [entry.name for entry in self._session.get_outputs()]
        self._outputs = outputs[:1] + ["text"] * ("text" in outputs[1:])

    def predict(self, rgb: Array, motion: Array, side: int) -> tuple[Array, Array]:
        """Maps of the subject and of overlaid text. Pictures of any shape get the area of 16:9 at `side`."""
        width, height = size_of(rgb)
        scale = side * 0.77 / np.sqrt(width * height) / _STRIDE
        size = self._size or (
            min(max(2, round(width * scale)), 32) * _STRIDE,
            min(max(2, round(height * scale)), 32) * _STRIDE,
        )
        inputs = {self._image_name: resize(rgb, size).transpose(2, 0, 1)[None] / np.float32(255)}
        if self._takes_motion:
            inputs["motion"] = resize(motion, size)[None, None]
        try:
            maps = [output.reshape(output.shape[-2:]) for output in self._session.run(self._outputs, inputs)]
        except Exception as error:
            raise OptionError(f"{self._path} does not turn an image into one map: {error}") from None
        if not (maps[0].min() > -0.01 and maps[0].max() < 1.01):
            raise OptionError(f"{self._path} gives values outside 0..1: end it with a sigmoid")
        return maps[0].astype(np.float32).clip(0, 1), maps[1] if len(maps) > 1 else np.zeros_like(maps[0])


def load_model(name: str) -> Model:
    try:
        return _loaded(name, Path(name).stat().st_mtime_ns)
    except OSError as error:
        raise OptionError(f"cannot read the model {name}: {reason(error)}") from None


@lru_cache(maxsize=4)
def _loaded(name: str, modified: int) -> Model:
    return Model(Path(name))
