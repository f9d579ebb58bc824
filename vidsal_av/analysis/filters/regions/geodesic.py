"""Ranks regions by their geodesic distance from the picture's border."""

from dataclasses import dataclass

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.arrays import stretch
from vidsal_av.vision.geodesic import border_costs, geodesic_distances

from . import GRAPH, SCORES


@dataclass
class Geodesic(Step):
    """Gives both a feature and the regions' scores."""

    needs = (GRAPH,)
    adds = (Feature("geodesic"), SCORES)

    def apply(self, frame: Frame) -> Frame:
        regions, distances = frame.regions, frame[GRAPH].distances
        ranks = stretch(geodesic_distances(regions, distances, border_costs(regions, distances)[None])[0], 0.1)
        return frame.with_feature("geodesic", ranks).with_signal(SCORES, ranks)
