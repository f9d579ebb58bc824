"""Fits the map to the picture's edges."""

from dataclasses import dataclass, replace
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from ..frame import Frame
from ..vision.guided import guided_filter, steepen
from . import Positive, Step


@dataclass
class Refine(Step):
    """A guided filter over `radius` half-size pixels, then `contrast` about one half."""

    radius: Annotated[int, Meta(ge=1, le=40)] = 1
    softness: Positive = 0.002
    contrast: Positive = 1.4
    needs = ("saliency",)
    adds = ("saliency",)

    def apply(self, frame: Frame) -> Frame:
        guide, coarse = (gray / np.float32(255) for gray in (cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY), frame.gray))
        refined = guided_filter(frame.saliency, guide, coarse, self.radius, self.softness)
        return replace(frame, saliency=steepen(refined, self.contrast))
