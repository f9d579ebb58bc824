"""Says who is speaking."""

from collections import defaultdict, deque
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import SOUND, Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.options import Seconds
from vidsal_av.core.sound import Sound
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.speech import RATE, band_powers, speaking_chances

from .faces import FACES

SPEAKING = Key[dict[int, float]]("speaking")
"""The chance, by each face's number."""
_PAST_SECONDS, _EVERY_SECONDS = 1.4, 0.1
_LEAST_READINGS = 5
_LATE_SOUND_SECONDS = 0.6  # Sound that lags its picture by more, as a live source's may, is not waited for.
_MOST_HELD = 60


@dataclass
class Speaker(Step):
    """From lips and sound together, or from lips alone where there is no sound track."""

    lookahead_seconds: Seconds = 0.4
    needs = (FACES, SOUND)
    adds = (SPEAKING,)

    def forget(self) -> None:
        self._held: deque[Frame] = deque()
        self._lips: defaultdict[int, deque[tuple[float, float]]] = defaultdict(deque)
        self._unheard: deque[Sound] = deque()
        self._powers: deque[tuple[float, float, float]] = deque()
        self._chances: dict[int, float] = {}
        self._due, self._newest = -inf, -inf

    def push(self, frame: Frame) -> list[Frame]:
        self._held.append(frame)
        self._newest = frame.time
        for tracked in frame[FACES]:
            if tracked.is_fresh:
                self._lips[tracked.id].append((frame.time, tracked.face.mouth_open))
        if frame[FACES] and SOUND in frame:
            self._unheard.append(frame[SOUND])
        ready = []
        while self._held and (self._is_due(self._held[0]) or not self._held[0][FACES]):
            ready.append(self._judged(self._held.popleft()))
        return ready

    def flush(self) -> list[Frame]:
        return [self._judged(frame) for frame in self._held] + super().flush()

    def _is_due(self, frame: Frame) -> bool:
        return self._newest - frame.time >= self.lookahead_seconds or len(self._held) > _MOST_HELD

    def _judged(self, frame: Frame) -> Frame:
        if frame.time >= self._due:
            self._due = frame.time + _EVERY_SECONDS - 1e-3
            self._forget_before(frame.time - _PAST_SECONDS)
            self._chances = self._judge(frame.time)
        return frame.with_signal(SPEAKING, self._chances)

    def _judge(self, time: float) -> dict[int, float]:
        lips = {face: np.array(readings).T for face, readings in self._lips.items() if len(readings) >= _LEAST_READINGS}
        if not lips:
            self._unheard.clear()
            return {}
        before = max(int((time - min(times[0] for times, _ in lips.values())) * RATE), 0)
        times = time + np.arange(-before, int((self._newest - time) * RATE) + 1) / RATE
        gaps = np.array([np.interp(times, *readings) for readings in lips.values()])
        return dict(zip(lips, speaking_chances(gaps, self._heard(times), before).round(2).tolist(), strict=True))

    def _heard(self, times: Array) -> Array | None:
        """The sound is measured only here, so that video with no face pays nothing for it."""
        if self._unheard:
            samples = np.concatenate([each.samples for each in self._unheard])
            length = Sound.rate // RATE
            end = self._unheard[-1].start + len(self._unheard[-1].samples) / Sound.rate
            count, left = divmod(len(samples), length)
            middles = end - len(samples) / Sound.rate + (np.arange(count) + 0.5) / RATE
            powers = band_powers(samples[: count * length].reshape(count, length), Sound.rate)
            self._powers += zip(middles.tolist(), *powers.T.tolist(), strict=True)
            self._unheard = deque([Sound(end - left / Sound.rate, samples[count * length :])])
        if not self._powers or self._powers[-1][0] < times[-1] - _LATE_SOUND_SECONDS:
            return None
        middles, *bands = np.array(self._powers).T
        return np.column_stack([np.interp(times, middles, band) for band in bands])

    def _forget_before(self, time: float) -> None:
        records: list[deque[Any]] = [self._powers, *self._lips.values()]
        for series in records:
            while series and series[0][0] < time:
                series.popleft()
        self._lips = defaultdict(deque, {face: readings for face, readings in self._lips.items() if readings})
