"""Lets the costly filters run only a few times a second."""

from dataclasses import dataclass

import numpy as np

from vidsal_av.analysis.step import SKIPPED, Positive, Step
from vidsal_av.core.frame import Frame
from vidsal_av.vision.every import Every

from .flow import BRISK, CALM, FLOW


@dataclass
class Pace(Step):
    """Marks all but `per_second` frames a second as skipped, falling to `when_calm` as the motion dies down.

    A shot's first frame is never skipped.
    """

    per_second: Positive = 5
    when_calm: Positive | None = None
    adds = (SKIPPED,)

    def __post_init__(self) -> None:
        self.needs = (FLOW,) if self.when_calm else ()
        self.forget()

    def forget(self) -> None:
        self._clock = Every(self.per_second)

    def apply(self, frame: Frame) -> Frame:
        peak_speed = frame[FLOW].peak_speed if self.when_calm else 0
        rates = self.when_calm or self.per_second, self.per_second
        self._clock.per_second = float(np.interp(peak_speed, (CALM, BRISK), rates))
        return frame if self._clock.is_due(frame.time) else frame.with_signal(SKIPPED, True)
