"""The motion difference feature."""

from dataclasses import dataclass

import numpy as np

from vidsal_av.analysis.filters.flow import FLOW
from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.flow import length


@dataclass
class Motion(Step):
    """Change of velocity between the two latest flows (Singh et al., Eq. 3 and 4).

    It is scaled by the frame's largest change plus `floor` long sides per second, so that noise stays faint.
    """

    floor: Positive = 0.05
    needs = (FLOW, REGIONS)
    adds = (Feature("motion"),)

    def forget(self) -> None:
        self._velocity: Array | None = None

    def apply(self, frame: Frame) -> Frame:
        previous, change = self._velocity, np.zeros(len(frame.regions))
        if frame[FLOW].interval:
            self._velocity = velocity = frame[FLOW].velocity
            if previous is not None:
                change = frame.regions.mean(length(velocity - previous))
        return frame.with_feature("motion", (change - change.min()) / (np.ptp(change) + self.floor))
