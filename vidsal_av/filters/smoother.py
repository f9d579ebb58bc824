"""The two-frame spatial-temporal smoother."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from ..frame import Frame
from ..vision.arrays import stretch
from ..vision.smoothing import links_across, smooth
from . import Step


@dataclass
class Smoother(Step):
    """Evens scores between like regions of this frame and the one before (Fu et al., Eq. 6).

    `strength` is the paper's lambda and `previous_weight` its mu. Strong smoothing flattens the
    scores, which `rescale` undoes.
    """

    strength: Annotated[float, Meta(ge=0, le=1e6)] = 1
    previous_weight: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    rescale: bool = False
    needs = ("graph", "scores")
    adds = ("scores",)

    def forget(self) -> None:
        self._previous: Frame | None = None

    def apply(self, frame: Frame) -> Frame:
        previous, self._previous = self._previous, frame
        scores, trust = frame.scores, np.full(len(frame.regions), 1 - self.previous_weight)
        affinities = frame.graph.affinities(frame.regions.touching)
        if previous:
            across = links_across(frame.regions, previous.regions)
            affinities = np.block(
                [[affinities, across], [across.T, previous.graph.affinities(previous.regions.touching)]]
            )
            scores = np.concatenate([scores, previous.scores])
            trust = np.concatenate([trust, np.full(len(previous.regions), self.previous_weight)])
        scores = smooth(scores, trust, affinities, self.strength)[: len(frame.regions)]
        return replace(frame, scores=stretch(scores, 1e-6) * frame.scores.max() if self.rescale else scores)
