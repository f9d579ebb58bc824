"""Turns the pixels' saliency into a feature."""

from dataclasses import dataclass

from ..frame import Frame
from . import Step


@dataclass
class Pool(Step):
    """Each region's mean saliency so far, so that the integrator can weigh the network against other features."""

    needs = ("regions", "saliency")
    adds = ("pooled",)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("pooled", frame.regions.mean(frame.saliency))
