"""The colour dissimilarity feature."""

from dataclasses import dataclass

from ..frame import Frame
from ..vision.contrast import colour_dissimilarity
from . import Positive, Step


@dataclass
class Colour(Step):
    """How unlike the rest of the picture a region's colour is. `position_factor` favours near regions."""

    position_factor: Positive = 1
    needs = ("regions",)
    adds = ("colour",)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("colour", colour_dissimilarity(frame.regions, self.position_factor))
