"""Makes the finished map of each frame that needs one."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from vidsal_av.core.frame import PRESENCE, SAMPLED, Frame
from vidsal_av.reframe.samples import SAMPLE_SECONDS
from vidsal_av.vision.arrays import Array, fit_long_side, peak_level, resize, size_of
from vidsal_av.vision.every import Every

from .cutting import ADDED_CUT
from .intake import SIDE, VISIBILITY
from .step import Filter


class MapMaker:
    """It takes over the filters at a chain's end that only finish the map, and leaves the `other_filters`."""

    def __init__(self, filters: Iterable[Filter]) -> None:
        self.other_filters = list(filters)
        self._finishing: list[Filter] = []
        while self.other_filters and getattr(self.other_filters[-1], "finishes_map", False):
            self._finishing.insert(0, self.other_filters.pop())
        self._clock = Every(1 / SAMPLE_SECONDS)
        self._map: Array = np.empty(0)
        self._presence = 0.0

    def with_map(self, frame: Frame, is_wanted: bool) -> Frame:
        """Gives the frame its own map if that is wanted or the frame is sampled, and otherwise the last one."""
        if frame.starts_shot and ADDED_CUT not in frame:
            self._clock = Every(1 / SAMPLE_SECONDS)
        is_sampled = self._clock.is_due(frame.time)
        if is_sampled or is_wanted:
            for step in self._finishing:
                (frame,) = step.push(frame)
            self._map = _map_of(frame)
        if is_sampled:
            self._presence = round(peak_level(self._map), 3)
        frame = frame.with_signal(SAMPLED, is_sampled).with_signal(PRESENCE, frame.get(PRESENCE, self._presence))
        return replace(frame, map=self._map)


def _map_of(frame: Frame) -> Array:
    """The saliency over the whole picture, at the size and the 256 levels that a stored analysis has."""
    levels = np.zeros(fit_long_side(*frame.size, SIDE, 2)[::-1], np.uint8)
    inside = frame.area.of(levels)
    inside[:] = cv2.convertScaleAbs(resize(frame.saliency, size_of(inside)), alpha=255 * frame[VISIBILITY])
    return levels / np.float32(255)
