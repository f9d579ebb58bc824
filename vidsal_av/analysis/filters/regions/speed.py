"""The camera-compensated speed feature."""

from dataclasses import dataclass

from vidsal_av.analysis.filters.camera import SPEED
from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.camera import relative_speed


@dataclass
class Speed(Step):
    """How fast a region moves against the background, as a share of the frame's fast parts."""

    needs = (SPEED, REGIONS)
    adds = (Feature("relative_speed"),)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("relative_speed", frame.regions.mean(relative_speed(frame[SPEED])))
