"""Temporal superpixels."""

from dataclasses import dataclass, replace

import numpy as np

from vidsal_av.analysis.filters.flow import FLOW
from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.vision.arrays import size_of
from vidsal_av.vision.flow import sample
from vidsal_av.vision.regions import distances
from vidsal_av.vision.slic import grid_points, lab_planes, seeds_at, slic, spacing

from . import Compactness, RegionCount, Rounds

_GAP = 0.85  # A place this many spacings from every region's centre gets a new one.


@dataclass
class Tracker(Step):
    """Regions are carried by flow and refined by SLIC.

    One dies when it leaves the picture, is squeezed out, or changes colour by more than
    `colour_change` in Lab. New ones are born in the gaps.
    """

    count: RegionCount = 200
    compactness: Compactness = 20
    rounds: Rounds = 2
    colour_change: Positive = 15
    needs = (FLOW,)
    adds = (REGIONS,)

    def forget(self) -> None:
        self._centres = np.empty((0, 2))
        self._colours = np.empty((0, 3))
        self._ids = np.empty(0, int)
        self._issued = 0

    def push(self, frame: Frame) -> list[Frame]:
        # The flow sits on this frame's grid, so it is read where each centre is about to land.
        guess = self._centres - sample(frame[FLOW].offsets, self._centres)
        self._centres = self._centres - sample(frame[FLOW].offsets, guess)
        return super().push(frame)

    def apply(self, frame: Frame) -> Frame:
        lab, size = lab_planes(frame.image), size_of(frame.image)
        points = self._centres * max(size)
        stays = ((points >= 0) & (points < size)).all(axis=1)
        carried = np.hstack([points, self._colours])[stays]
        grid = grid_points(size, self.count)
        if len(carried):
            grid = grid[distances(grid, carried[:, :2]).min(axis=1) > _GAP * spacing(size, self.count)]
        seeds = np.vstack([carried, seeds_at(lab, grid)])
        regions = slic(lab, seeds, self.count, self.compactness, self.rounds if len(carried) else 2 * self.rounds)

        recoloured = np.linalg.norm(100 * regions.colours - seeds[regions.ids, 2:], axis=1) > self.colour_change
        old = (regions.ids >= 0) & (regions.ids < len(carried)) & ~recoloured
        ids = self._issued + np.cumsum(~old) - 1
        ids[old] = self._ids[stays][regions.ids[old]]
        self._issued += int((~old).sum())
        self._centres = regions.centres
        self._colours = 100 * regions.colours
        self._ids = ids
        return frame.with_signal(REGIONS, replace(regions, ids=ids))
