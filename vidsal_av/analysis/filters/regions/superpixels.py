"""Divides each frame into superpixels, afresh."""

from dataclasses import dataclass, replace

import numpy as np

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.vision.arrays import size_of
from vidsal_av.vision.slic import grid_points, lab_planes, seeds_at, slic

from . import Compactness, RegionCount, Rounds


@dataclass
class Superpixels(Step):
    """Plain SLIC from a grid. Every region of every frame is new."""

    count: RegionCount = 200
    compactness: Compactness = 20
    rounds: Rounds = 4
    adds = (REGIONS,)

    def forget(self) -> None:
        self._issued = 0

    def apply(self, frame: Frame) -> Frame:
        lab = lab_planes(frame.image)
        seeds = seeds_at(lab, grid_points(size_of(frame.image), self.count))
        regions = slic(lab, seeds, self.count, self.compactness, self.rounds)
        self._issued += len(regions)
        return frame.with_signal(REGIONS, replace(regions, ids=np.arange(self._issued - len(regions), self._issued)))
