"""A video stream's time, counted from the start of the file as a player shows it."""

import math
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer
from av.video import VideoStream

from vidsal_av.media.clock import Clock

_SHORTEST_FRAME_SECONDS = 0.002  # A duration under this is missing, or a mere tick of the container's clock.


def exact(ratio: Any) -> Fraction:
    """One of PyAV's ratios, whose type depends on its version. 0 if it is not known."""
    return Fraction(ratio or 0)


class Timeline:
    def __init__(self, container: InputContainer, video: VideoStream) -> None:
        self._ticks = video.time_base or Fraction(1, 1000)
        # At least a thousand ticks a second leave room for repaired times between the given ones.
        self._finer = math.ceil(self._ticks * 1000)
        self.time_base = self._ticks / self._finer
        rates = (exact(video.guessed_rate), exact(video.average_rate))
        self.rate = next((rate for rate in rates if 0.1 <= rate <= 500), Fraction(25))
        self.origin = Fraction(max(container.start_time or 0, 0), av.time_base)
        """The file's own time for our 0."""
        if video.start_time is not None:
            self.origin = min(self.origin, video.start_time * self._ticks)
        self.duration = container.duration / av.time_base if container.duration else None
        self.restarts = av.format.Flags.ts_discont in av.format.Flags(container.format.flags)
        """Whether the format's clock may start again at any point, as a broadcast's does."""
        self._origin_ticks = round(self.origin / self.time_base)
        self._step = round(1 / self.rate / self.time_base)
        self._in_decoding_order = container.format.name == "avi"  # It stores no presentation times.

    def stream_ticks(self, seconds: float) -> int:
        return round((self.origin + Fraction(seconds)) / self._ticks)

    def new_clock(self) -> Clock:
        return Clock(float(1 / self.time_base), self._step)

    def retime(self, frame: av.VideoFrame, clock: Clock, reorder_depth: int) -> None:
        """Give a decoded frame a sound time and duration. `clock` remembers the frames before it."""
        given = frame.dts if frame.pts is None or self._in_decoding_order else frame.pts
        if given is not None and self._in_decoding_order:
            given -= reorder_depth * round(1 / self.rate / self._ticks)
        duration = frame.duration * self._finer
        if duration * float(self.time_base) < _SHORTEST_FRAME_SECONDS:
            duration = self._step
        frame.pts = clock.repair(None if given is None else given * self._finer - self._origin_ticks, duration)
        frame.duration, frame.time_base = duration, self.time_base
