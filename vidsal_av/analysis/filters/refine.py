"""Fits the map to the picture's edges."""

from dataclasses import dataclass, replace
from typing import Annotated

import cv2
from msgspec import Meta

from vidsal_av.analysis.intake import GRAY
from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import SALIENCY, Frame
from vidsal_av.vision.arrays import resize, size_of
from vidsal_av.vision.guided import fit_to_edges


@dataclass
class Refine(Step):
    """A guided filter over `radius` half-size pixels, then `contrast` about one half.

    Without `colour` it follows edges in brightness alone, at half the cost.
    """

    radius: Annotated[int, Meta(ge=1, le=40)] = 1
    softness: Positive = 0.0005
    contrast: Positive = 1.5
    colour: bool = True
    needs = (SALIENCY,)
    adds = (SALIENCY,)
    keeps_attention = True
    finishes_map = True

    def apply(self, frame: Frame) -> Frame:
        coarse = resize(frame.saliency, size_of(frame[GRAY]))
        channels = cv2.split(frame.image) if self.colour else [cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)]
        fitted = fit_to_edges(coarse, channels, 255, size_of(frame.image), self.radius, self.softness, self.contrast)
        return replace(frame, saliency=fitted)
