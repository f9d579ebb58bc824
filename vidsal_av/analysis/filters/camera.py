"""Separates the camera's motion from the subject's."""

from dataclasses import dataclass
from math import exp

import numpy as np

from vidsal_av.analysis.intake import GRAY
from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.options import Seconds
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.camera import camera_flow
from vidsal_av.vision.flow import length

from .flow import FLOW

SPEED = Key[Array]("speed")
"""Each pixel's speed against the background, in long sides per second."""


@dataclass
class Camera(Step):
    """Adds speed against the background averaged over about `memory_seconds`."""

    memory_seconds: Seconds = 0.015
    needs = (FLOW,)
    adds = (SPEED,)
    starts_thread = True

    def forget(self) -> None:
        self._velocity: Array | None = None
        self._weight = 0.0

    def push(self, frame: Frame) -> list[Frame]:
        # Velocity is averaged before its length is taken, so noise and repeated frames cancel out.
        if interval := frame[FLOW].interval:
            total = frame[FLOW].velocity
            kept = self._weight * exp(-interval / max(self.memory_seconds, 1e-6))
            self._weight = kept + interval
            if self._velocity is not None and kept > 1e-6:
                total += (self._velocity - total) * np.float32(kept / self._weight)
            self._velocity = total
        return super().push(frame)

    def apply(self, frame: Frame) -> Frame:
        if self._velocity is None:
            return frame.with_signal(SPEED, np.zeros(frame[GRAY].shape, np.float32))
        pixels = np.float32(max(frame[GRAY].shape) / 24)  # The fit's noise floor suits pixels per frame.
        camera = camera_flow(self._velocity * pixels) / pixels
        return frame.with_signal(SPEED, length(self._velocity - camera))
