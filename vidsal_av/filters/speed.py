"""The camera-compensated speed feature."""

from dataclasses import dataclass

from ..frame import Frame
from ..vision.camera import relative_speed
from . import Step


@dataclass
class Speed(Step):
    """How fast a region moves against the background, as a share of the frame's fast parts."""

    needs = ("speed", "regions")
    adds = ("relative_speed",)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("relative_speed", frame.regions.mean(relative_speed(frame.speed)))
