"""Finds where shots start."""

from collections import deque
from dataclasses import dataclass, replace

from ..frame import Frame
from ..options import Seconds
from ..vision.change import plain_change, unexplained_change
from . import Positive, Step

_JUMP = 1.7  # A cut changes this many times more than the frames around it do.


@dataclass
class Shots(Step):
    """A cut is a sudden change that motion and exposure do not explain, and that does not soon undo itself.

    Going into or out of a blank picture, as fades do, starts a shot too. A flash is recognised if
    it is over within the look-ahead.
    """

    threshold: Positive = 0.3
    lookahead_seconds: Seconds = 0.06
    adds = ("starts_shot",)
    lookahead_frames = 1

    def forget(self) -> None:
        self._held: deque[Frame] = deque()
        self._last: Frame | None = None
        self._recent: deque[float] = deque([0.0], maxlen=3)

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
        fades = (last.visibility == 0) != (frame.visibility == 0)
        if fades or self._breaks(last, frame, change):
            if any(self._resumes(last, later, change) for later in self._held):
                self._last = last  # A flash: what follows is compared with what came before it.
                return frame
            self._recent.extend([0.0] * 3)
            return replace(frame, starts_shot=True)
        self._recent.append(change)
        return frame

    def _breaks(self, last: Frame, frame: Frame, change: float) -> bool:
        if change < self.threshold:
            return False
        following = plain_change(frame.thumbnail, self._held[0].thumbnail) if self._held else 0
        before = max(self._recent)
        sudden = change > _JUMP * min(before, following) and change > 1.1 * before if before else True
        return sudden and unexplained_change(last.thumbnail, frame.thumbnail) > self.threshold

    def _resumes(self, last: Frame, later: Frame, change: float) -> bool:
        if (last.visibility == 0) != (later.visibility == 0):
            return False
        return unexplained_change(last.thumbnail, later.thumbnail) < min(self.threshold, change / 2)
