"""A stored analysis as a filter."""

from collections.abc import Iterator
from dataclasses import replace

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import SALIENCY, Frame, Observation

from .reading import ROUNDING_SECONDS, StoredAnalysis


class Replay(Step):
    """Stands in for a whole chain, giving each frame what was stored for its time."""

    adds = (SALIENCY,)

    def __init__(self, stored: StoredAnalysis) -> None:
        self._stored = stored
        self._stream: Iterator[Observation] | None = None
        self._now: Observation

    def apply(self, frame: Frame) -> Frame:
        self._stored.check_covers(frame.time)
        if self._stream is None or frame.time < self._now.time - ROUNDING_SECONDS:  # Thumbnails go through twice.
            self._stream = self._stored.observations(frame.size)
            self._now = next(self._stream)
            self._next = next(self._stream, None)
        while self._next and self._next.time <= frame.time + 1e-4:
            self._now, self._next = self._next, next(self._stream, None)
        starts = frame.number == 0 or self._now.starts_shot
        signals = {**frame.signals, **self._now.signals}
        return replace(frame, map=self._now.map_reader()(), signals=signals, starts_shot=starts)
