"""The boundary score feature."""

from dataclasses import dataclass

from ..frame import Frame
from ..vision.edges import boundaries
from . import Step


@dataclass
class Boundary(Step):
    """A region's mean contour strength (Singh et al., Eq. 6)."""

    needs = ("regions",)
    adds = ("boundary",)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_feature("boundary", frame.regions.mean(boundaries(frame.image)))
