"""Lets the costly filters run only a few times a second."""

from dataclasses import dataclass, replace
from math import inf

from ..frame import Frame
from . import Positive, Step


@dataclass
class Pace(Step):
    """Marks all but `per_second` frames a second as skipped. A shot's first frame is never skipped."""

    per_second: Positive = 5
    adds = ("skipped",)

    def forget(self) -> None:
        self._due = -inf

    def apply(self, frame: Frame) -> Frame:
        if frame.time < self._due - 1e-3:
            return replace(frame, skipped=True)
        period = 1 / self.per_second
        self._due = (self._due if frame.time < self._due + period else frame.time) + period
        return frame
