"""Describes each region's motion."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from vidsal_av.analysis.filters.flow import FLOW
from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.vision.flow_histogram import flow_histograms

from . import FLOW_HISTOGRAMS


@dataclass
class FlowHistograms(Step):
    """The mean histogram of optical flows (Fu et al., Eq. 3), in long sides per second."""

    bins: Annotated[int, Meta(ge=2, le=72)] = 9
    needs = (FLOW, REGIONS)
    adds = (FLOW_HISTOGRAMS,)

    def apply(self, frame: Frame) -> Frame:
        velocity = -frame[FLOW].velocity
        histograms = flow_histograms(velocity, frame.regions.labels[::2, ::2], len(frame.regions), self.bins)
        return frame.with_signal(FLOW_HISTOGRAMS, histograms)
