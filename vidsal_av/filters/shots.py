"""Finds where shots start."""

import math
from collections import deque
from dataclasses import dataclass, replace

from ..frame import Frame
from ..options import Seconds
from ..vision.change import plain_change, unexplained_change
from . import Positive, Step

_CALM = 5  # Frames are calm beside a change this many times their own.
_CALM_SHARE = 0.3
_SUSTAINED = 0.65  # The frames on both sides change by at least this share as much.


@dataclass
class Shots(Step):
    """A cut is a sudden change that motion and exposure do not explain, and that does not soon undo itself.

    Going into or out of a blank picture, as fades do, starts a shot too. A flash is recognised if
    it is over within the look-ahead.
    """

    threshold: Positive = 0.65
    lookahead_seconds: Seconds = 0.06
    adds = ("starts_shot",)
    lookahead_frames = 1

    def forget(self) -> None:
        self._held: deque[Frame] = deque()
        self._last: Frame | None = None
        self._recent: deque[float] = deque(maxlen=12)

    def push(self, frame: Frame) -> list[Frame]:
        self._held.append(frame)
        ready = []
        while len(self._held) > 1 and frame.time - self._held[0].time > self.lookahead_seconds:
            ready.append(self._judge(self._held.popleft()))
        return ready

    def flush(self) -> list[Frame]:
        return [self._judge(self._held.popleft()) for _ in range(len(self._held))] + super().flush()

    def _judge(self, frame: Frame) -> Frame:
        last, self._last = self._last, frame
        if last is None:
            return frame
        change = plain_change(last.thumbnail, frame.thumbnail)
        bar = self._bar(frame, change)
        fades = (last.visibility == 0) != (frame.visibility == 0)
        if not (fades or (change > bar and unexplained_change(last.thumbnail, frame.thumbnail) > bar)):
            self._recent.append(change)
            return frame
        if any(self._resumes(last, later, min(self.threshold, change / 2)) for later in self._held):
            self._last = last  # A flash: what follows is compared with what came before it.
            return frame
        self._recent.clear()
        return replace(frame, starts_shot=True)

    def _bar(self, frame: Frame, change: float) -> float:
        """The change that a cut must pass here: less amid calm, as in a jump cut, and none will do amid a whip pan."""
        if change < self.threshold * _CALM_SHARE or not self._recent:
            return self.threshold
        following = plain_change(frame.thumbnail, self._held[0].thumbnail) if self._held else 0
        if min(self._recent[-1], following) > _SUSTAINED * change:
            return math.inf
        calm = len(self._recent) > 1 and change > _CALM * max(*self._recent, following)
        return self.threshold * (_CALM_SHARE if calm else 1)

    def _resumes(self, last: Frame, later: Frame, bar: float) -> bool:
        if last.visibility == 0 or later.visibility == 0:
            return last.visibility == later.visibility
        return unexplained_change(last.thumbnail, later.thumbnail) < bar
