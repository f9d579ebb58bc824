"""Adds dense optical flow."""

from dataclasses import dataclass, replace
from functools import partial
from math import exp
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from ..frame import Frame
from ..options import Unit
from ..vision.arrays import Array
from ..vision.flow import Search, dense_flow, reach
from . import Step

_LONGEST_COAST_SECONDS = 0.12
_MOST_COASTED = 16  # Frames. They are kept until the next measurement, whatever the frame rate.
_CALMING_SECONDS = 0.1  # A repeated frame amid fast motion must not pass for calm.
_STARTLING, _NOISE_LEVELS = 1.5, 0.5  # A frame that changes this many times as much as those before it is measured.


@dataclass
class Flow(Step):
    """Flow to the previous frame. With `peek`, a shot's first frame waits for the second and borrows its motion.

    Patches of `patch` pixels, `stride` apart, are matched at a quarter of the image's size, or with `fine` at half.
    A change of exposure is allowed for overall, or with `local_light` in each patch.
    Frames go on at the last velocity, unmeasured, until the fastest parts would have moved `coast` long sides or
    something starts to move.
    """

    fine: bool = False
    patch: Annotated[int, Meta(ge=4, le=12)] = 4
    stride: Annotated[int, Meta(ge=1, le=11)] = 2
    iterations: Annotated[int, Meta(ge=1, le=100)] = 4
    local_light: bool = False
    peek: bool = True
    coast: Unit = 0
    adds = ("flow",)

    def __post_init__(self) -> None:
        self.lookahead_frames = int(self.peek)
        self.forget()

    def forget(self) -> None:
        self._since: list[Frame] = []  # The frame last measured, and those after it.
        self._changes: list[float] = []  # From each of those to the next.
        self._waiting: list[Frame] = []
        self._velocity: Array | None = None
        self._briskness, self._usual_change = 0.0, 0.0

    def push(self, frame: Frame) -> list[Frame]:
        self._since.append(frame)
        if len(self._since) == 1:
            self._waiting = [replace(frame, flow=np.zeros((*frame.gray.shape, 2), np.float32))]
            return [] if self.peek else [self._waiting.pop()]
        previous = self._since[-2]
        interval = frame.time - previous.time
        self._changes.append(_change(previous, frame))
        if self._velocity is None or self._changes[-1] > _STARTLING * self._usual_change + _NOISE_LEVELS:
            self._velocity = self._measure(self._since[-2:])
        elif self._is_due(frame.time - self._since[0].time, interval):
            self._velocity = self._measure(self._since)
        moving = partial(replace, interval=interval, briskness=self._briskness)
        ready, self._waiting = [moving(first, flow=-self._between(first, frame)) for first in self._waiting], []
        return [*ready, moving(frame, flow=self._velocity * np.float32(interval))]

    def flush(self) -> list[Frame]:
        return self._waiting + super().flush()

    def _is_due(self, seconds: float, interval: float) -> bool:
        """Whether the next frame would be too late to measure."""
        if seconds + interval / 2 > _LONGEST_COAST_SECONDS or len(self._since) > _MOST_COASTED:
            return True
        return self._briskness * (seconds + interval) >= self.coast

    def _measure(self, frames: list[Frame]) -> Array:
        """The mean velocity over those frames."""
        seconds = frames[-1].time - frames[0].time
        velocity = self._between(frames[-1], frames[0]) / np.float32(seconds)
        self._briskness = max(reach(velocity), self._briskness * exp(-seconds / _CALMING_SECONDS))
        self._usual_change = max(self._changes[1 - len(frames) :])
        self._since, self._changes = frames[-1:], []
        return velocity

    def _between(self, start: Frame, end: Frame) -> Array:
        search = Search(self.fine, self.patch, self.stride, self.iterations, self.local_light)
        return dense_flow(start.gray, end.gray, search)


def _change(before: Frame, after: Frame) -> float:
    """The root mean square difference in gray levels, in which a small part's large change stands out."""
    return cv2.norm(before.gray, after.gray, cv2.NORM_L2) / before.gray.size**0.5
