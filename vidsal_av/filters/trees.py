"""Objectness from boosted trees, with no neural network."""

from dataclasses import dataclass, replace

from ..frame import Frame
from ..models.trees import predict
from ..vision.camera import relative_speed
from ..vision.cues import Cues
from . import Step


@dataclass
class Trees(Step):
    """Weighs some fifty cues of place, colour, texture and speed. Gives both a feature and the regions' scores."""

    needs = ("regions", "speed")
    adds = ("trees", "scores")

    def apply(self, frame: Frame) -> Frame:
        chances = predict(Cues(frame.regions, frame.gray, relative_speed(frame.speed)))
        return replace(frame.with_feature("trees", chances), scores=chances)
