"""The one place that runs ONNX."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import onnxruntime

from vidsal_av.core.errors import OptionError, reason
from vidsal_av.vision.arrays import Array

# The package's ORT_DISABLE_TELEMETRY comes too late if the caller loaded the library first, and older Windows builds
# ignore it.
onnxruntime.disable_telemetry_events()


class Runtime:
    """A loaded model. Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1  # Decoding and encoding need the other cores.
        settings.log_severity_level = 4
        self.path = path
        try:
            self._session = onnxruntime.InferenceSession(str(path), settings, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise OptionError(f"{path} is not an ONNX model that can be loaded: {reason(error)}") from None
        self.inputs: dict[str, list[Any]] = {entry.name: entry.shape for entry in self._session.get_inputs()}
        self.outputs: list[str] = [entry.name for entry in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, Array], outputs: Sequence[str]) -> dict[str, Array]:
        try:
            return dict(zip(outputs, self._session.run(outputs, inputs), strict=True))
        except Exception as error:
            raise OptionError(f"{self.path} does not turn an image into one map: {error}") from None


def loaded(name: str | Path) -> Runtime:
    try:
        return _loaded(str(name), Path(name).stat().st_mtime_ns)
    except OSError as error:
        raise OptionError(f"cannot read the model {name}: {reason(error)}") from None


@lru_cache(maxsize=8)
def _loaded(name: str, modified: int) -> Runtime:
    return Runtime(Path(name))
