"""Joins regions into the colour-and-motion graph."""

from dataclasses import dataclass

import numpy as np

from vidsal_av.analysis.filters.camera import SPEED
from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.options import Unit
from vidsal_av.vision.graph import region_graph

from . import FLOW_HISTOGRAMS, GRAPH


@dataclass
class Graph(Step):
    """Motion's weight rises from a fifth of `motion_weight` to all of it as the fast parts reach `brisk_speed`.

    That speed is in long sides per second against the background. At a weight of 0 only colour counts.
    """

    motion_weight: Unit = 0.5
    brisk_speed: Positive = 0.1
    adds = (GRAPH,)

    def __post_init__(self) -> None:
        self.needs = (REGIONS, FLOW_HISTOGRAMS, SPEED) if self.motion_weight else (REGIONS,)

    def apply(self, frame: Frame) -> Frame:
        weight = self.motion_weight
        if weight:
            weight *= float(np.interp(np.quantile(frame[SPEED][::3, ::3], 0.98), (0, self.brisk_speed), (0.2, 1)))
        return frame.with_signal(GRAPH, region_graph(frame.regions, frame.get(FLOW_HISTOGRAMS, np.empty(0)), weight))
