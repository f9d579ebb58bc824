"""The two-frame spatial-temporal smoother."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import Frame
from vidsal_av.vision.arrays import stretch
from vidsal_av.vision.smoothing import links_across, smooth

from . import GRAPH, SCORES


@dataclass
class Smoother(Step):
    """Evens scores between like regions of this frame and the one before (Fu et al., Eq. 6).

    `strength` is the paper's lambda and `previous_weight` its mu. Strong smoothing flattens the
    scores, which `rescale` undoes.
    """

    strength: Annotated[float, Meta(ge=0, le=1e6)] = 1
    previous_weight: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    rescale: bool = False
    needs = (GRAPH, SCORES)
    adds = (SCORES,)

    def forget(self) -> None:
        self._previous: Frame | None = None

    def apply(self, frame: Frame) -> Frame:
        previous, self._previous = self._previous, frame
        scores = frame[SCORES]
        trust = np.full(len(frame.regions), 1 - self.previous_weight)
        affinities = frame[GRAPH].affinities(frame.regions.touching)
        if previous:
            across = links_across(frame.regions, previous.regions)
            affinities = np.block(
                [[affinities, across], [across.T, previous[GRAPH].affinities(previous.regions.touching)]]
            )
            scores = np.concatenate([scores, previous[SCORES]])
            trust = np.concatenate([trust, np.full(len(previous.regions), self.previous_weight)])
        scores = smooth(scores, trust, affinities, self.strength)[: len(frame.regions)]
        return frame.with_signal(SCORES, stretch(scores, 1e-6) * frame[SCORES].max() if self.rescale else scores)
