"""Joins regions into the colour-and-motion graph."""

from dataclasses import dataclass, replace

import numpy as np

from ..frame import Frame
from ..options import Unit
from ..vision.graph import region_graph
from . import Positive, Step


@dataclass
class Graph(Step):
    """Motion's weight rises from a fifth of `motion_weight` to all of it as the fast parts reach `brisk_speed`.

    That speed is in long sides per second against the background. At a weight of 0 only colour counts.
    """

    motion_weight: Unit = 0.5
    brisk_speed: Positive = 0.1
    adds = ("graph",)

    def __post_init__(self) -> None:
        self.needs = ("regions", "flow_histograms", "speed") if self.motion_weight else ("regions",)

    def apply(self, frame: Frame) -> Frame:
        weight = self.motion_weight
        if weight:
            weight *= float(np.interp(np.quantile(frame.speed[::3, ::3], 0.98), (0, self.brisk_speed), (0.2, 1)))
        return replace(frame, graph=region_graph(frame.regions, frame.flow_histograms, weight))
