"""Fits the map to the picture's edges."""

from dataclasses import dataclass, replace
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from ..frame import Frame
from ..vision.arrays import size_of
from ..vision.guided import guided_filter, steepen
from . import Positive, Step


@dataclass
class Refine(Step):
    """A guided filter over `radius` half-size pixels, then `contrast` about one half."""

    radius: Annotated[int, Meta(ge=1, le=40)] = 1
    softness: Positive = 0.0005
    contrast: Positive = 1.6
    needs = ("saliency",)
    adds = ("saliency",)

    def apply(self, frame: Frame) -> Frame:
        guides = [channel / np.float32(255) for channel in cv2.split(frame.image)]
        refined = guided_filter(frame.saliency, guides, size_of(frame.gray), self.radius, self.softness)
        return replace(frame, saliency=steepen(refined, self.contrast))
