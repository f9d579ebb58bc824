"""Carries saliency along the flow, to steady it and to fill in skipped frames."""

from dataclasses import dataclass, replace
from math import exp

import cv2
import numpy as np

from vidsal_av.analysis.intake import GRAY, VISIBILITY
from vidsal_av.analysis.step import SKIPPED, Step
from vidsal_av.core.frame import SALIENCY, Frame
from vidsal_av.core.options import Seconds
from vidsal_av.vision.arrays import Array, resize, size_of
from vidsal_av.vision.flow import invert, warp

from .flow import FLOW

_MOST_HELD = 60


@dataclass(frozen=True)
class _Evidence:
    """A weighted mean of maps, all brought to one frame."""

    saliency: Array
    weight: float

    def moved(self, flow: Array, fading: float) -> _Evidence:
        return _Evidence(warp(self.saliency, flow), max(self.weight * fading, 1e-30))

    def joined(self, other: _Evidence | None) -> _Evidence:
        if other is None:
            return self
        weight = self.weight + other.weight
        return _Evidence(
            cv2.addWeighted(self.saliency, self.weight / weight, other.saliency, other.weight / weight, 0), weight
        )


@dataclass
class Carry(Step):
    """Each frame gets the mean of the analysed frames' maps, warped to it and weighted by nearness in time.

    A map's weight falls to 1/e over `memory_seconds`. Later frames count as far as the look-ahead reaches.
    Skipped frames also get each signal whose key says how to carry it.
    """

    memory_seconds: Seconds = 0.13
    lookahead_seconds: Seconds = 0.35
    needs = (FLOW, SALIENCY)
    adds = (SALIENCY,)
    fills_skipped = True
    keeps_attention = True

    def forget(self) -> None:
        self._held: list[tuple[Frame, _Evidence]] = []
        self._last: tuple[Frame, _Evidence] | None = None
        self._forward: dict[int, Array] = {}

    def push(self, frame: Frame) -> list[Frame]:
        past = self._own(frame)
        if self._last:
            before, flow = self._last[1], frame[FLOW]
            past = (before.moved(flow.offsets, self._fading(frame)) if flow.interval else before).joined(past)
            frame = _with_carried_signals(frame, self._last[0]) if frame.get(SKIPPED, False) else frame
        self._last = frame, past or _Evidence(np.zeros(frame[GRAY].shape, np.float32), 1e-30)
        self._held.append(self._last)
        if frame.time - self._held[0][0].time < self.lookahead_seconds and len(self._held) < _MOST_HELD:
            return []
        # One backward pass serves the older half of what is held.
        middle = (frame.time + self._held[0][0].time) / 2
        overdue = frame.time - self.lookahead_seconds
        return self._release(sum(held.time <= max(middle, overdue) for held, _ in self._held))

    def flush(self) -> list[Frame]:
        return self._release(len(self._held)) + super().flush()

    def _release(self, count: int) -> list[Frame]:
        ready, future = [], None
        for index, (frame, past) in reversed(list(enumerate(self._held))):
            if index < count:
                saliency, drift = past.joined(future).saliency, frame[FLOW].drift
                saliency = saliency if drift is None else warp(saliency, drift)
                ready.append(replace(frame.with_signal(SKIPPED, False), saliency=saliency))
            own = self._own(frame)
            future = own.joined(future) if own else future
            if future and index and frame[FLOW].interval:
                future = future.moved(self._forward_flow(frame), self._fading(frame))
        for frame in ready:
            self._forward.pop(frame.number, None)
        del self._held[:count]
        return ready[::-1]

    def _forward_flow(self, frame: Frame) -> Array:
        """Flow under a pixel long is as good on one frame's grid as on the other's."""
        if frame.number not in self._forward:
            flow = frame[FLOW]
            short = flow.peak_speed * flow.interval * max(frame[GRAY].shape) < 1
            self._forward[frame.number] = -flow.offsets if short else invert(flow.offsets)
        return self._forward[frame.number]

    def _own(self, frame: Frame) -> _Evidence | None:
        if frame.get(SKIPPED, False):
            return None
        return _Evidence(resize(frame.saliency, size_of(frame[GRAY])), frame[VISIBILITY] + 1e-3)

    def _fading(self, frame: Frame) -> float:
        return exp(-frame[FLOW].interval / max(self.memory_seconds, 1e-6))


def _with_carried_signals(frame: Frame, previous: Frame) -> Frame:
    for key, value in previous.signals.values():
        if key.carry and key not in frame:
            frame = frame.with_signal(key, key.carry(value, frame))
    return frame
