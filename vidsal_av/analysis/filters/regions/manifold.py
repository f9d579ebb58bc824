"""Ranks regions by manifold ranking. See docs/methods.md before commercial use."""

from dataclasses import dataclass

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.manifold import manifold_saliency

from . import GRAPH, SCORES


@dataclass
class Manifold(Step):
    """Gives both a feature and the regions' scores."""

    needs = (GRAPH,)
    adds = (Feature("manifold"), SCORES)

    def apply(self, frame: Frame) -> Frame:
        ranks = manifold_saliency(frame[GRAPH].affinities(frame[GRAPH].links), frame.regions.sides)
        return frame.with_feature("manifold", ranks).with_signal(SCORES, ranks)
