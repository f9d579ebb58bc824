"""The boundary score feature."""

from dataclasses import dataclass

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.edges import boundaries


@dataclass
class Boundary(Step):
    """A region's mean contour strength (Singh et al., Eq. 6)."""

    needs = (REGIONS,)
    adds = (Feature("boundary"),)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("boundary", frame.regions.mean(boundaries(frame.image)))
