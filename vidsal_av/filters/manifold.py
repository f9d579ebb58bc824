"""Ranks regions by manifold ranking. See docs/methods.md before commercial use."""

from dataclasses import dataclass, replace

from ..frame import Frame
from ..vision.manifold import manifold_saliency
from . import Step


@dataclass
class Manifold(Step):
    """Gives both a feature and the regions' scores."""

    needs = ("graph",)
    adds = ("manifold", "scores")

    def apply(self, frame: Frame) -> Frame:
        ranks = manifold_saliency(frame.graph.affinities(frame.graph.links), frame.regions.sides)
        return replace(frame.with_feature("manifold", ranks), scores=ranks)
