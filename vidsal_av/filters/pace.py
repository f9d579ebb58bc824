"""Lets the costly filters run only a few times a second."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from ..frame import Frame
from . import Positive, Step

_CALM, _BRISK = 0.1, 0.3  # Long sides per second.


@dataclass
class Pace(Step):
    """Marks all but `per_second` frames a second as skipped, falling to `when_calm` as the motion dies down.

    A shot's first frame is never skipped.
    """

    per_second: Positive = 5
    when_calm: Positive | None = None
    adds = ("skipped",)

    def __post_init__(self) -> None:
        self.needs = ("flow",) if self.when_calm else ()
        self.forget()

    def forget(self) -> None:
        self._last = -inf

    def apply(self, frame: Frame) -> Frame:
        rates = self.when_calm or self.per_second, self.per_second
        period = 1 / float(np.interp(frame.briskness, (_CALM, _BRISK), rates))
        due = self._last + period
        if frame.time < due - 1e-3:
            return replace(frame, skipped=True)
        self._last = due if frame.time < due + period else frame.time
        return frame
