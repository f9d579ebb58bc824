"""The motion difference feature."""

from dataclasses import dataclass

import numpy as np

from ..frame import Frame
from ..vision.arrays import Array
from ..vision.flow import length
from . import Positive, Step


@dataclass
class Motion(Step):
    """Change of velocity between the two latest flows (Singh et al., Eq. 3 and 4).

    It is scaled by the frame's largest change plus `floor` long sides per second, so that noise stays faint.
    """

    floor: Positive = 0.05
    needs = ("flow", "regions")
    adds = ("motion",)

    def forget(self) -> None:
        self._velocity: Array | None = None

    def apply(self, frame: Frame) -> Frame:
        previous, change = self._velocity, np.zeros(len(frame.regions))
        if frame.interval:
            self._velocity = velocity = frame.flow / np.float32(frame.interval * max(frame.gray.shape))
            if previous is not None:
                change = frame.regions.mean(length(velocity - previous))
        return frame.with_feature("motion", (change - change.min()) / (np.ptp(change) + self.floor))
