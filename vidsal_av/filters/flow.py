"""Adds dense optical flow."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from ..frame import Frame
from ..vision.arrays import Array
from ..vision.flow import dense_flow
from . import Step


@dataclass
class Flow(Step):
    """Flow to the previous frame. With `peek`, a shot's first frame waits for the second and borrows its motion.

    Patches of `patch` pixels, `stride` apart, are matched at a quarter of the image's size, or with `fine` at half.
    """

    fine: bool = False
    patch: Annotated[int, Meta(ge=4, le=12)] = 4
    stride: Annotated[int, Meta(ge=1, le=11)] = 2
    iterations: Annotated[int, Meta(ge=1, le=100)] = 8
    peek: bool = True
    adds = ("flow",)

    def __post_init__(self) -> None:
        self.lookahead_frames = int(self.peek)
        self.forget()

    def forget(self) -> None:
        self._previous: Frame | None = None
        self._waiting: list[Frame] = []

    def push(self, frame: Frame) -> list[Frame]:
        previous, self._previous = self._previous, frame
        if previous is None:
            self._waiting = [replace(frame, flow=np.zeros((*frame.gray.shape, 2), np.float32))]
            return [] if self.peek else [self._waiting.pop()]
        interval = frame.time - previous.time
        ready = [replace(frame, flow=self._between(frame, previous), interval=interval)]
        if self._waiting:
            first = self._waiting.pop()
            ready.insert(0, replace(first, flow=-self._between(first, frame), interval=interval))
        return ready

    def flush(self) -> list[Frame]:
        return self._waiting + super().flush()

    def _between(self, start: Frame, end: Frame) -> Array:
        return dense_flow(start.gray, end.gray, self.fine, self.patch, self.stride, self.iterations)
