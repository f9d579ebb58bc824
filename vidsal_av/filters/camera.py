"""Separates the camera's motion from the subject's."""

from dataclasses import dataclass, replace
from math import exp

import numpy as np

from ..frame import Frame
from ..options import Seconds
from ..vision.arrays import Array
from ..vision.camera import camera_flow
from ..vision.flow import length
from . import Step


@dataclass
class Camera(Step):
    """Adds the camera's flow, and speed against the background averaged over about `memory_seconds`."""

    memory_seconds: Seconds = 0.015
    needs = ("flow",)
    adds = ("camera_flow", "speed")

    def forget(self) -> None:
        self._velocity: Array | None = None
        self._weight = 0.0

    def push(self, frame: Frame) -> list[Frame]:
        # Velocity is averaged before its length is taken, so noise and repeated frames cancel out.
        if frame.interval:
            total = frame.flow / np.float32(frame.interval * max(frame.gray.shape))
            kept = self._weight * exp(-frame.interval / max(self.memory_seconds, 1e-6))
            self._weight = kept + frame.interval
            if self._velocity is not None and kept > 1e-6:
                total += (self._velocity - total) * np.float32(kept / self._weight)
            self._velocity = total
        return super().push(frame)

    def apply(self, frame: Frame) -> Frame:
        if self._velocity is None:
            return replace(frame, camera_flow=frame.flow, speed=np.zeros(frame.gray.shape, np.float32))
        pixels = np.float32(max(frame.gray.shape) / 24)  # The fit's noise floor suits pixels per frame.
        camera = camera_flow(self._velocity * pixels) / pixels
        shift = camera * np.float32(frame.interval * max(frame.gray.shape))
        return replace(frame, camera_flow=shift, speed=length(self._velocity - camera))
