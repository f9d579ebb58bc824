"""The window-based objectness feature."""

from dataclasses import dataclass

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.arrays import stretch
from vidsal_av.vision.windows import window_objectness


@dataclass
class Objectness(Step):
    """How likely the windows over a region are to frame an object (Singh et al., Eq. 5). It uses no network."""

    needs = (REGIONS,)
    adds = (Feature("objectness"),)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("objectness", stretch(frame.regions.mean(window_objectness(frame.image)), 0.05))
