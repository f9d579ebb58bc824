"""Says who is speaking."""

from collections import defaultdict, deque
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from vidsal_av.analysis.hearing import VOICES
from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import SOUND, Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.options import Seconds
from vidsal_av.models.speech import RATE, Spectrogram, read_lips
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.every import Every
from vidsal_av.vision.speech import Series, speaking_chances

from .faces import FACES

SPEAKING = Key[dict[int, float]]("speaking")
"""The chance, by each face's number."""
_PAST_SECONDS = 2.6
_JUDGEMENTS_PER_SECOND = 6
_LEAD_SECONDS = 0.25  # A judgement stands until the next, and a turn is plain only once it has begun.
_LEAST_READINGS = 4
_UNREAD_SECONDS = 0.2  # Lips are not known further than this from a reading.
_LATE_SOUND_SECONDS = 0.8  # Sound that lags its picture by more, as a live source's may, is not waited for.
_MOST_HELD = 60


@dataclass
class Speaker(Step):
    """Judges from lips and sound together, or from lips alone where no voice has been heard."""

    lookahead_seconds: Seconds = 0.4
    needs = (FACES, SOUND)
    adds = (SPEAKING,)

    def forget(self) -> None:
        self._held: deque[Frame] = deque()
        self._lips: defaultdict[int, deque[tuple[float, ...]]] = defaultdict(deque)
        self._voices: tuple[Spectrogram, ...] = ()
        self._chances: dict[int, float] = {}
        self._clock = Every(_JUDGEMENTS_PER_SECOND)
        self._newest = -inf

    def push(self, frame: Frame) -> list[Frame]:
        self._held.append(frame)
        self._newest = frame.time
        self._voices = frame.get(VOICES, ())
        for tracked in frame[FACES]:
            if tracked.lips:
                self._lips[tracked.id].append((frame.time, *tracked.lips))
        ready = []
        while self._held and (self._is_due(self._held[0]) or not self._held[0][FACES]):
            ready.append(self._judged(self._held.popleft()))
        return ready

    def flush(self) -> list[Frame]:
        return [self._judged(frame) for frame in self._held] + super().flush()

    def _is_due(self, frame: Frame) -> bool:
        return self._newest - frame.time >= self.lookahead_seconds or len(self._held) > _MOST_HELD

    def _judged(self, frame: Frame) -> Frame:
        frame = self._with_life_foreseen(frame)
        living = [each.id for each in frame[FACES] if each.face.alive >= 0.5]
        if self._clock.is_due(frame.time):
            self._forget_before(frame.time - _PAST_SECONDS)
            self._chances = self._judge(min(frame.time + _LEAD_SECONDS, self._newest), living)
        return frame.with_signal(SPEAKING, {face: self._chances.get(face, 0) for face in living})

    def _with_life_foreseen(self, frame: Frame) -> Frame:
        """Someone who was still enough to pass for a picture is known to be alive only just after starting to talk."""
        soon = {each.id: each.face.alive for each in self._held[-1][FACES]} if self._held else {}
        faces = (
            replace(each, face=replace(each.face, alive=max(each.face.alive, soon.get(each.id, 0))))
            for each in frame[FACES]
        )
        return frame.with_signal(FACES, tuple(faces))

    def _judge(self, time: float, faces: list[int]) -> dict[int, float]:
        readings = {face: np.array(self._lips[face]).T for face in faces if len(self._lips[face]) >= _LEAST_READINGS}
        if not readings:
            return {}
        first = min(each[0, 0] for each in readings.values())
        times = self._newest - np.arange(int((self._newest - first) * RATE) + 1, -1, -1) / RATE
        tracks = [each for each in self._voices if each.end > time - _LATE_SOUND_SECONDS]
        sound = _heard(tracks, times) if tracks else None
        chances = speaking_chances(times - time, _seen(list(readings.values()), times), sound)
        return dict(zip(readings, chances.round(2).tolist(), strict=True))

    def _forget_before(self, time: float) -> None:
        for readings in self._lips.values():
            while readings and readings[0][0] < time:
                readings.popleft()
        self._lips = defaultdict(deque, {face: readings for face, readings in self._lips.items() if readings})


def _seen(faces: list[Array], times: Array) -> Series:
    """Each face is a row of the times at which it was read, and a row for each measure of its lips."""
    lips = np.array([[np.interp(times, read, each) for each in measures] for read, *measures in faces])
    known = np.array([np.abs(times[:, None] - read).min(axis=1) < _UNREAD_SECONDS for read, *_ in faces])
    return Series(*read_lips(lips.transpose(0, 2, 1)), known)


def _heard(tracks: list[Spectrogram], times: Array) -> Series:
    channels = []
    for track in tracks:
        chances, codes = track.voice
        steps = np.floor((times - track.end) * RATE).astype(int) + chances.shape[1]
        nearest = steps.clip(0, chances.shape[1] - 1)
        channels.append((chances[:, nearest], codes[:, nearest], np.tile(steps == nearest, (len(chances), 1))))
    return Series(*map(np.concatenate, zip(*channels, strict=True)))
