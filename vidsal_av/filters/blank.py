"""No analysis at all."""

from dataclasses import dataclass, replace

import numpy as np

from ..frame import Frame
from . import Step


@dataclass
class Blank(Step):
    """Ends a chain that is run only for its upright frames or its cuts."""

    adds = ("saliency",)

    def apply(self, frame: Frame) -> Frame:
        return replace(frame, saliency=np.zeros((1, 1), np.float32))
