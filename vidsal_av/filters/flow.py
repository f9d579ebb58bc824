"""Adds dense optical flow."""

from dataclasses import dataclass, replace

import numpy as np

from ..frame import Frame
from ..vision.flow import dense_flow
from . import Step


@dataclass
class Flow(Step):
    """Flow to the previous frame. With `peek`, a shot's first frame waits for the second and borrows its motion."""

    fine: bool = True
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
        ready = [replace(frame, flow=dense_flow(frame.gray, previous.gray, self.fine), interval=interval)]
        if self._waiting:
            first = self._waiting.pop()
            ready.insert(0, replace(first, flow=-dense_flow(first.gray, frame.gray, self.fine), interval=interval))
        return ready

    def flush(self) -> list[Frame]:
        return self._waiting + super().flush()
