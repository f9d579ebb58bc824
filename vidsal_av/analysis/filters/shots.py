"""Finds where shots start."""

import math
from collections import deque
from dataclasses import dataclass, replace

from vidsal_av.analysis.intake import THUMBNAIL, VISIBILITY
from vidsal_av.analysis.step import STARTS_SHOT, Positive, Step
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import Seconds
from vidsal_av.vision.change import plain_change, unexplained_change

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
    adds = (STARTS_SHOT,)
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
        change = plain_change(last[THUMBNAIL], frame[THUMBNAIL])
        bar = self._bar(frame, change)
        fades = (last[VISIBILITY] == 0) != (frame[VISIBILITY] == 0)
        if not (fades or (change > bar and unexplained_change(last[THUMBNAIL], frame[THUMBNAIL]) > bar)):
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
        following = plain_change(frame[THUMBNAIL], self._held[0][THUMBNAIL]) if self._held else 0
        if min(self._recent[-1], following) > _SUSTAINED * change:
            return math.inf
        calm = len(self._recent) > 1 and change > _CALM * max(*self._recent, following)
        return self.threshold * (_CALM_SHARE if calm else 1)

    def _resumes(self, last: Frame, later: Frame, bar: float) -> bool:
        if last[VISIBILITY] == 0 or later[VISIBILITY] == 0:
            return last[VISIBILITY] == later[VISIBILITY]
        return unexplained_change(last[THUMBNAIL], later[THUMBNAIL]) < bar
