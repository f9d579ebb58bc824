"""Puts every sound track on the picture's clock, and notes whether anyone has been heard."""

from collections import defaultdict
from math import inf, sqrt
from typing import Any

import av
import numpy as np

from vidsal_av.core.frame import SOUND
from vidsal_av.core.keys import Key
from vidsal_av.core.sound import Sound
from vidsal_av.media.read.listener import other_track_of
from vidsal_av.models.speech import RATE, Spectrogram, band_powers
from vidsal_av.vision.arrays import Array

VOICES = Key[tuple[Spectrogram, ...]]("voices")
"""The last few seconds of each sound track. It comes with `SOUND`, but only where there has been a voice."""

_DRIFT_SECONDS = 0.04  # Timestamps are coarse, so samples are counted until the two are this far apart.
_MOST_SECONDS = 60  # Of sound that waits for its picture.
_MOST_CHANNELS = 16  # Of a track.
_KEPT_SECONDS = 3.2
_MEASURING_SECONDS = 0.2  # So much sound is gathered before it is measured.
_VOICE_MEMORY_SECONDS = 120  # Sound that has held no voice for so long is taken for music, or for a dead microphone.


class Hearing:
    """Takes decoded sound of any kind, and gives it out frame by frame."""

    def __init__(self) -> None:
        self._tracks: defaultdict[int | None, _Track] = defaultdict(_Track)
        self._last_voice = -inf

    def push(self, decoded: av.AudioFrame) -> None:
        self._tracks[other_track_of(decoded)].push(decoded)

    def until(self, time: float) -> dict[Key[Any], object]:
        """Gives the signals of all that has come and lies before that time."""
        signals: dict[Key[Any], object] = {}
        for number, track in self._tracks.items():
            start, samples = track.until(time)
            if number is None:
                signals[SOUND] = Sound(start, (samples.sum(axis=1) / sqrt(samples.shape[1])).clip(-1, 1))
        recent = tuple(track.recent for track in self._tracks.values() if track.recent)
        if time - self._last_voice > _VOICE_MEMORY_SECONDS / 2 and any(each.holds_a_voice for each in recent):
            self._last_voice = time
        if time - self._last_voice < _VOICE_MEMORY_SECONDS:
            signals[VOICES] = recent
        return signals


class _Track:
    """Its channels stay apart, since a mix may drown the voice or cancel it."""

    def __init__(self) -> None:
        self._resampler = av.AudioResampler()
        self._kind = tuple[object, ...]()
        self._restart(-inf, 0)

    def _restart(self, start: float, channels: int) -> None:
        self._start = start
        self._nothing = np.empty((0, channels), np.float32)
        self._waiting: list[Array] = []
        self._count = 0
        self._unmeasured: list[Array] = []
        self.recent: Spectrogram | None = None

    def push(self, decoded: av.AudioFrame) -> None:
        kind = decoded.format.name, decoded.layout.name, decoded.rate
        if kind != self._kind:
            self._kind = kind
            self._resampler = av.AudioResampler("flt", None, Sound.rate)
        time = max(self._end, 0) if decoded.time is None else decoded.time
        channels = decoded.layout.nb_channels
        if abs(time - self._end) >= 1 or channels != self._nothing.shape[1]:
            self._restart(time, channels)
        gap = time - self._end
        if gap > _DRIFT_SECONDS:
            self._add(np.zeros((round(gap * Sound.rate), channels), np.float32))
        if gap >= -_DRIFT_SECONDS:  # Otherwise it would overlap what came before.
            for converted in self._resampler.resample(decoded):
                self._add(converted.to_ndarray().reshape(-1, channels).copy())
        if self._count > 2 * _MOST_SECONDS * Sound.rate:
            self.until(self._end - _MOST_SECONDS)

    def until(self, time: float) -> tuple[float, Array]:
        """Gives up the (samples, channels) that lie before that time, with the time of the first."""
        start = self._start
        wanted = min(max(round((time - start) * Sound.rate), 0), self._count)
        parts, taken = [self._nothing], 0
        while taken < wanted:
            parts.append(self._waiting.pop(0))
            taken += len(parts[-1])
        samples = np.concatenate(parts)
        self._waiting[:0] = [samples[wanted:]] if taken > wanted else []
        self._start += wanted / Sound.rate
        self._count -= wanted
        if wanted:
            self._measure(samples[:wanted, :_MOST_CHANNELS])
        return start, samples[:wanted]

    def _measure(self, samples: Array) -> None:
        self._unmeasured.append(samples)
        if sum(map(len, self._unmeasured)) < _MEASURING_SECONDS * Sound.rate:
            return
        samples = np.concatenate(self._unmeasured)
        left_over = len(samples) % (Sound.rate // RATE)
        self._unmeasured = [samples[len(samples) - left_over :]]
        powers = band_powers(samples.T)
        if self.recent:
            powers = np.concatenate([self.recent.powers, powers], axis=1)
        self.recent = Spectrogram(self._start - left_over / Sound.rate, powers[:, -round(_KEPT_SECONDS * RATE) :])

    @property
    def _end(self) -> float:
        return self._start + self._count / Sound.rate

    def _add(self, samples: Array) -> None:
        self._waiting.append(samples)
        self._count += len(samples)
