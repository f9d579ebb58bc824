"""Adds dense optical flow."""

from dataclasses import dataclass
from math import exp
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from vidsal_av.analysis.intake import GRAY
from vidsal_av.analysis.step import SKIPPED, Positive, Step
from vidsal_av.core.frame import Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.options import Unit
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.flow import Search, dense_flow, reach

CALM, BRISK = 0.1, 0.3  # Peak speeds, in long sides per second.
_LONGEST_EXTRAPOLATION_SECONDS = 0.12
_MOST_EXTRAPOLATED = 16  # Frames. They are kept until the next measurement, whatever the frame rate.
_CALMING_SECONDS = 0.1  # A repeated frame amid fast motion must not pass for calm.
_STARTLING, _NOISE_LEVELS = 1.5, 0.5  # A frame that changes this many times as much as those before it is measured.


@dataclass(frozen=True, eq=False)
class FrameFlow:
    """This is the dense optical flow between a frame and the one before."""

    offsets: Array
    """The offsets, of shape (height, width, 2), say where each pixel was in the previous frame."""
    interval: float = 0
    """The offsets span this many seconds, or 0 where there is no flow."""
    peak_speed: float = 0
    """The fastest parts have lately moved at this speed, in long sides of the picture a second."""
    drift: Array | None = None
    """A frame that gets no flow of its own has these likely offsets from the last one that did."""

    @property
    def velocity(self) -> Array:
        """The velocity is the offsets in long sides of the picture a second."""
        return self.offsets / np.float32((self.interval or 1) * max(self.offsets.shape[:2]))


FLOW: Key[FrameFlow] = Key("flow")
"""This key holds a frame's `FrameFlow`, once the filter `flow` has run."""


@dataclass
class Flow(Step):
    """Flow to the previous frame. With `peek`, a shot's first frame waits for the second and borrows its motion.

    Patches of `patch` pixels, `stride` apart, are matched at a quarter of the image's size, or with `fine` at half.
    A change of exposure is allowed for overall, or with `local_light` in each patch.
    The last velocity is extrapolated until the fastest parts would have moved `coast` long sides or
    something starts to move.
    With `per_second`, no more frames a second than that get flow. Those between are skipped, for `carry` to fill in.
    """

    fine: bool = False
    patch: Annotated[int, Meta(ge=4, le=12)] = 4
    stride: Annotated[int, Meta(ge=1, le=11)] = 2
    iterations: Annotated[int, Meta(ge=1, le=100)] = 4
    local_light: bool = False
    peek: bool = True
    coast: Unit = 0
    per_second: Positive | None = None
    adds = (FLOW,)

    def __post_init__(self) -> None:
        if self.per_second:
            self.adds = (FLOW, SKIPPED)  # type: ignore[assignment]
        self.lookahead_frames = int(self.peek)
        self.forget()

    def forget(self) -> None:
        self._since: list[Frame] = []  # The frame last measured, and those after it.
        self._changes: list[float] = []  # From each of those to the next.
        self._waiting: list[Frame] = []
        self._velocity: Array | None = None
        self._peak_speed, self._usual_change = 0.0, 0.0

    def push(self, frame: Frame) -> list[Frame]:
        if self.per_second and self._velocity is not None:
            seconds = frame.time - self._since[-1].time
            if seconds < 1 / self.per_second:
                passed = FrameFlow(np.zeros_like(self._velocity), 0, self._peak_speed, self._velocity * seconds)
                return [frame.with_signal(FLOW, passed).with_signal(SKIPPED, True)]
        self._since.append(frame)
        if len(self._since) == 1:
            self._waiting = [frame.with_signal(FLOW, FrameFlow(np.zeros((*frame[GRAY].shape, 2), np.float32)))]
            return [] if self.peek else [self._waiting.pop()]
        previous = self._since[-2]
        interval = frame.time - previous.time
        self._changes.append(_change(previous, frame))
        if self._velocity is None or self._changes[-1] > _STARTLING * self._usual_change + _NOISE_LEVELS:
            self._velocity = self._measure(self._since[-2:])
        elif self._is_due(frame.time - self._since[0].time, interval):
            self._velocity = self._measure(self._since)
        flows = [(first, -self._between(first, frame)) for first in self._waiting]
        flows.append((frame, self._velocity * np.float32(interval)))
        self._waiting = []
        return [each.with_signal(FLOW, FrameFlow(offsets, interval, self._peak_speed)) for each, offsets in flows]

    def flush(self) -> list[Frame]:
        return self._waiting + super().flush()

    def _is_due(self, seconds: float, interval: float) -> bool:
        """Whether the next frame would be too late to measure."""
        if seconds + interval / 2 > _LONGEST_EXTRAPOLATION_SECONDS or len(self._since) > _MOST_EXTRAPOLATED:
            return True
        return self._peak_speed * (seconds + interval) >= self.coast

    def _measure(self, frames: list[Frame]) -> Array:
        """The mean velocity over those frames."""
        seconds = frames[-1].time - frames[0].time
        velocity = self._between(frames[-1], frames[0]) / np.float32(seconds)
        self._peak_speed = max(reach(velocity), self._peak_speed * exp(-seconds / _CALMING_SECONDS))
        self._usual_change = max(self._changes[1 - len(frames) :])
        self._since, self._changes = frames[-1:], []
        return velocity

    def _between(self, start: Frame, end: Frame) -> Array:
        search = Search(self.fine, self.patch, self.stride, self.iterations, self.local_light)
        return dense_flow(start[GRAY], end[GRAY], search)


def _change(before: Frame, after: Frame) -> float:
    """The root mean square difference in gray levels, in which a small part's large change stands out."""
    return cv2.norm(before[GRAY], after[GRAY], cv2.NORM_L2) / before[GRAY].size ** 0.5
