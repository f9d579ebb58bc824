"""The colour-and-motion graph over a frame's regions (Fu et al. 2014, Eq. 1, 2 and 4)."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .regions import Regions, distances

SHARPNESS = 10
# Floors under the normalisers, so that noise in a flat or still frame is not stretched to full scale.
COLOUR_FLOOR = 0.1
_MOTION_FLOOR = 0.05


@dataclass(frozen=True, eq=False)
class RegionGraph:
    links: Array
    """(N, N): neighbours, their neighbours, and all pairs on the picture's border (Yang et al. 2013)."""
    distances: Array
    """(N, N): at most 1 on the links."""

    def affinities(self, links: Array) -> Array:
        return np.exp(-SHARPNESS * self.distances) * links


def region_graph(regions: Regions, histograms: Array, motion_weight: float) -> RegionGraph:
    near = regions.touching.astype(np.float32)
    border = regions.sides.any(axis=0)
    links = regions.touching | (near @ near > 0) | np.outer(border, border)
    np.fill_diagonal(links, False)
    mixed = (1 - motion_weight) * _normalised(regions.colours, links, COLOUR_FLOOR)
    if motion_weight:
        mixed += motion_weight * _normalised(histograms, links, _MOTION_FLOOR)
    return RegionGraph(links, mixed)


def _normalised(descriptors: Array, links: Array, floor: float) -> Array:
    apart = distances(descriptors, descriptors)
    return apart / max((apart * links).max(), floor)
