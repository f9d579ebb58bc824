"""Saliency flow: a region that was salient a moment ago stays so."""

from collections import deque
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from vidsal_av.analysis.intake import GRAY
from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.edges import gradient
from vidsal_av.vision.regions import Regions, distances

from . import SCORES


@dataclass
class SaliencyFlow(Step):
    """The mean of a region's score and its highest in the last `history` analysed frames (Singh et al., Eq. 10 and 11).

    Where a region did not exist yet, its nearest neighbour in place, colour and texture stands in,
    if one lies within `reach`.
    """

    history: Annotated[int, Meta(ge=1, le=60)] = 5
    reach: Positive = 0.15
    needs = (REGIONS, SCORES)
    adds = (SCORES,)

    def forget(self) -> None:
        self._past: deque[tuple[Regions, Array, Array]] = deque(maxlen=self.history)

    def apply(self, frame: Frame) -> Frame:
        regions = frame.regions
        looks = np.column_stack([regions.centres, regions.colours, regions.mean(gradient(frame[GRAY])) / 255])
        highest = np.full(len(regions), np.nan)
        for earlier, their_looks, their_scores in self._past:
            places = regions.places_in(earlier)
            new = places < 0
            if new.any():
                apart = distances(looks[new], their_looks)
                places[new] = np.where(apart.min(axis=1) < self.reach, apart.argmin(axis=1), -1)
            highest = np.fmax(highest, np.where(places >= 0, their_scores[places], np.nan))
        self._past.append((regions, looks, frame[SCORES]))  # Inputs, not outputs, or memory would never end.
        return frame.with_signal(SCORES, np.where(np.isnan(highest), frame[SCORES], (frame[SCORES] + highest) / 2))
