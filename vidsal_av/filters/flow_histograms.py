"""Describes each region's motion."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from ..frame import Frame
from ..vision.flow_histogram import flow_histograms
from . import Step


@dataclass
class FlowHistograms(Step):
    """The mean histogram of optical flows (Fu et al., Eq. 3), in long sides per second."""

    bins: Annotated[int, Meta(ge=2, le=72)] = 9
    needs = ("flow", "regions")
    adds = ("flow_histograms",)

    def apply(self, frame: Frame) -> Frame:
        velocity = frame.flow / np.float32(-(frame.interval or 1) * max(frame.gray.shape))
        histograms = flow_histograms(velocity, frame.regions.labels[::2, ::2], len(frame.regions), self.bins)
        return replace(frame, flow_histograms=histograms)
