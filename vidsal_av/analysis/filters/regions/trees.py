"""Objectness from boosted trees, with no neural network."""

from dataclasses import dataclass

from vidsal_av.analysis.filters.camera import SPEED
from vidsal_av.analysis.intake import GRAY
from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.keys import Feature
from vidsal_av.models.trees import predict
from vidsal_av.vision.camera import relative_speed
from vidsal_av.vision.cues import Cues

from . import SCORES


@dataclass
class Trees(Step):
    """Weighs some fifty cues of place, colour, texture and speed. Gives both a feature and the regions' scores."""

    needs = (REGIONS, SPEED)
    adds = (Feature("trees"), SCORES)

    def apply(self, frame: Frame) -> Frame:
        chances = predict(Cues(frame.regions, frame[GRAY], relative_speed(frame[SPEED])))
        return frame.with_feature("trees", chances).with_signal(SCORES, chances)
