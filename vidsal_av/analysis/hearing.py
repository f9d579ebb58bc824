"""Puts sound on the picture's clock."""

import av
import numpy as np

from vidsal_av.core.sound import Sound
from vidsal_av.vision.arrays import Array

_DRIFT_SECONDS = 0.04  # Timestamps are coarse, so samples are counted until the two are this far apart.
_MOST_SECONDS = 60  # Of sound that waits for its picture.


class Hearing:
    """Takes decoded sound of any kind, and gives it out frame by frame."""

    def __init__(self) -> None:
        self._resampler = av.AudioResampler()
        self._kind = tuple[object, ...]()
        self._waiting: list[Array] = []
        self._count = 0
        self._start: float | None = None

    def push(self, decoded: av.AudioFrame) -> None:
        kind = decoded.format.name, decoded.layout.name, decoded.rate
        if kind != self._kind:
            self._kind = kind
            self._resampler = av.AudioResampler("flt", "mono", Sound.rate)
        if self._start is None:
            self._start = decoded.time or 0.0
        gap = 0 if decoded.time is None else decoded.time - self._end
        if not -1 < gap < 1:
            self._start = self._end + gap
            self._waiting = []
            self._count = 0
        elif gap > _DRIFT_SECONDS:
            self._add(np.zeros(round(gap * Sound.rate), np.float32))
        if not -1 < gap < -_DRIFT_SECONDS:  # Or it would overlap what came before.
            for converted in self._resampler.resample(decoded):
                self._add(converted.to_ndarray()[0].copy())
        if self._count > 2 * _MOST_SECONDS * Sound.rate:
            self.until(self._end - _MOST_SECONDS)

    def until(self, time: float) -> Sound | None:
        """All that has come and lies before that time. None if the stream has had no sound."""
        if self._start is None:
            return None
        wanted = min(max(round((time - self._start) * Sound.rate), 0), self._count)
        parts, taken = [np.empty(0, np.float32)], 0
        while taken < wanted:
            parts.append(self._waiting.pop(0))
            taken += len(parts[-1])
        samples = np.concatenate(parts)
        self._waiting[:0] = [samples[wanted:]] if taken > wanted else []
        sound = Sound(self._start, samples[:wanted])
        self._start = self._start + wanted / Sound.rate
        self._count = self._count - wanted
        return sound

    @property
    def _end(self) -> float:
        return (self._start or 0) + self._count / Sound.rate

    def _add(self, samples: Array) -> None:
        self._waiting.append(samples)
        self._count += len(samples)
