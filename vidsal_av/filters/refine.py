"""Fits the map to the picture's edges."""

from dataclasses import dataclass, replace
from typing import Annotated

import cv2
from msgspec import Meta

from ..frame import Frame
from ..vision.arrays import resize, size_of
from ..vision.guided import fit_to_edges
from . import Positive, Step


@dataclass
class Refine(Step):
    """A guided filter over `radius` half-size pixels, then `contrast` about one half."""

    radius: Annotated[int, Meta(ge=1, le=40)] = 1
    softness: Positive = 0.0005
    contrast: Positive = 1.5
    needs = ("saliency",)
    adds = ("saliency",)

    def apply(self, frame: Frame) -> Frame:
        coarse, channels, size = (
            resize(frame.saliency, size_of(frame.gray)),
            cv2.split(frame.image),
            size_of(frame.image),
        )
        return replace(
            frame, saliency=fit_to_edges(coarse, channels, 255, size, self.radius, self.softness, self.contrast)
        )
