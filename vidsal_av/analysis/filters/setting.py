"""Finds what is in use on a slide or a computer's screen."""

from dataclasses import dataclass
from math import exp

import cv2
import numpy as np

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import SALIENCY, Frame
from vidsal_av.core.region import Region
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.every import Every
from vidsal_av.vision.screens import blocks_of_print, changed_in, print_in

_PER_SECOND = 4
_ACTIVITY_SECONDS = 3  # Over this time, a change stops counting.
_LEAST_SHARE = 0.03
_MOST_BLOCKS = 8


@dataclass
class Setting(Step):
    """Adds the blocks of print on the screen that the network found. They score by their size and by recent change."""

    needs = (SALIENCY,)

    def forget(self) -> None:
        self._clock = Every(_PER_SECOND)
        self._last: tuple[float, Array, Array] | None = None
        """The time, the gray picture and the activity."""
        self._blocks: list[Region] = []

    def apply(self, frame: Frame) -> Frame:
        screen = next((region for region in frame.detections if region.kind == "screen"), None)
        if screen is None:
            self.forget()
        elif self._clock.is_due(frame.time):
            self._blocks = self._blocks_on(screen, frame)
        return frame.with_regions(*self._blocks)

    def _blocks_on(self, screen: Region, frame: Frame) -> list[Region]:
        gray = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
        on_screen = np.zeros(gray.shape, bool)
        screen.box.relative_to(frame.area).of(on_screen)[:] = True
        for other in (region.box for region in frame.detections if region.kind in ("inset", "caption")):
            other.grown(0.01, 0.02).clipped(frame.area).relative_to(frame.area).of(on_screen)[:] = False
        activity = np.zeros(gray.shape, np.float32)
        if self._last:
            time, before, earlier = self._last
            faded = earlier * np.float32(exp((time - frame.time) / _ACTIVITY_SECONDS))
            activity = np.maximum(faded, changed_in(gray, before) & on_screen)
        self._last = frame.time, gray, activity
        ink = print_in(gray) & on_screen
        blocks = blocks_of_print(gray, ink, activity)[:_MOST_BLOCKS]
        return [
            Region("content", box.within(frame.area).rounded(), round(share * screen.score, 2))
            for box, share in blocks
            if share >= _LEAST_SHARE
        ]
