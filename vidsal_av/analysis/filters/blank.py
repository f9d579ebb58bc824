"""No analysis at all."""

from dataclasses import dataclass, replace

import numpy as np

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import SALIENCY, Frame


@dataclass
class Blank(Step):
    """Ends a chain that is run only for its upright frames or its cuts."""

    adds = (SALIENCY,)

    def apply(self, frame: Frame) -> Frame:
        return replace(frame, saliency=np.zeros((1, 1), np.float32))
