"""The colour dissimilarity feature."""

from dataclasses import dataclass

from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.contrast import colour_dissimilarity


@dataclass
class Colour(Step):
    """How unlike the rest of the picture a region's colour is. `position_factor` favours near regions."""

    position_factor: Positive = 1
    needs = (REGIONS,)
    adds = (Feature("colour"),)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("colour", colour_dissimilarity(frame.regions, self.position_factor))
