"""The window-based objectness feature."""

from dataclasses import dataclass

from ..frame import Frame
from ..vision.arrays import stretch
from ..vision.windows import window_objectness
from . import Step


@dataclass
class Objectness(Step):
    """How likely the windows over a region are to frame an object (Singh et al., Eq. 5). It uses no network."""

    needs = ("regions",)
    adds = ("objectness",)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("objectness", stretch(frame.regions.mean(window_objectness(frame.image)), 0.05))
