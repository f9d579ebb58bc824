"""Ranks regions by their geodesic distance from the picture's border."""

from dataclasses import dataclass, replace

from ..frame import Frame
from ..vision.arrays import stretch
from ..vision.geodesic import border_costs, geodesic_distances
from . import Step


@dataclass
class Geodesic(Step):
    """Gives both a feature and the regions' scores."""

    needs = ("graph",)
    adds = ("geodesic", "scores")

    def apply(self, frame: Frame) -> Frame:
        regions, distances = frame.regions, frame.graph.distances
        ranks = stretch(geodesic_distances(regions, distances, border_costs(regions, distances)[None])[0], 0.1)
        return replace(frame.with_feature("geodesic", ranks), scores=ranks)
