"""Deinterlaces what is combed, whatever the flags say."""

from collections import deque

import av
import cv2
import numpy as np

from vidsal_av.vision.arrays import Array
from vidsal_av.vision.combing import combed_where_moving, looks_combed

from .lavfi import Lavfi
from .planes import depth, planes, timed_like

_COLUMNS = 96  # Combing runs down the picture, so a few columns tell.
_LEAST_SIDE = 16
_CALM_FRAMES = 60  # Plainly progressive frames in a row, after which the deinterlacer rests.


class Deinterlacer:
    """For frames of one planar format. It holds back a frame only while the video is under suspicion."""

    def __init__(self) -> None:
        self._graph: Lavfi | None = None
        self._waiting: deque[tuple[av.VideoFrame, Array]] = deque()
        self._previous: Array | None = None
        self._combed, self._calm = False, 0

    def push(self, frame: av.VideoFrame, flagged: bool) -> list[av.VideoFrame]:
        if min(frame.width, frame.height) < _LEAST_SIDE:
            return [frame]
        columns = _columns(frame)
        if self._graph is None:
            if not (flagged or self._is_suspect(columns)):
                self._previous = columns
                return [frame]
            self._graph = Lavfi(frame, [("bwdif", "mode=send_frame:deint=all")])
            self._calm = 0
        self._waiting.append((frame, columns))
        ready = [self._chosen(deinterlaced) for deinterlaced in self._graph.push(frame)]
        return ready + self.flush() if self._calm > _CALM_FRAMES and not flagged else ready

    def flush(self) -> list[av.VideoFrame]:
        graph, self._graph = self._graph, None
        return [self._chosen(deinterlaced) for deinterlaced in graph.push(None)] if graph else []

    def _is_suspect(self, columns: Array) -> bool:
        return looks_combed(columns) if self._previous is None else bool(combed_where_moving(columns, self._previous))

    def _chosen(self, deinterlaced: av.VideoFrame) -> av.VideoFrame:
        """Where nothing moves there is no telling, and the last verdict stands."""
        frame, columns = self._waiting.popleft()
        neighbour = self._waiting[0][1] if self._waiting else self._previous
        if neighbour is None:
            verdict: bool | None = frame.interlaced_frame and looks_combed(columns)
        else:
            verdict = combed_where_moving(columns, neighbour)
        self._previous = columns
        self._combed = self._combed if verdict is None else verdict
        self._calm = 0 if self._combed else self._calm + 1
        return timed_like(deinterlaced, frame) if self._combed else frame


def _columns(frame: av.VideoFrame) -> Array:
    luma = cv2.resize(planes(frame)[0], (min(_COLUMNS, frame.width), frame.height), interpolation=cv2.INTER_NEAREST)
    return luma if luma.dtype == np.uint8 else (luma // 2 ** (depth(frame) - 8)).astype(np.uint8)
