"""Turns the pixels' saliency into a feature."""

from dataclasses import dataclass

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import REGIONS, SALIENCY, Frame
from vidsal_av.core.keys import Feature


@dataclass
class Pool(Step):
    """Each region's mean saliency so far, so that the integrator can weigh the network against other features."""

    needs = (REGIONS, SALIENCY)
    adds = (Feature("pooled"),)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("pooled", frame.regions.mean(frame.saliency))
