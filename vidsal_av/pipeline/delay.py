"""Holds source frames for as long as the plan needs."""

import pickle
from collections import deque
from dataclasses import replace

import av
import numpy as np

from vidsal_av.core.frame import Frame
from vidsal_av.media.pixels.planes import blank_like, byte_size, planes
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.spool import Spool
from vidsal_av.vision.arrays import Size

MOST_BYTES = 400_000_000
_NO_ARRAY = np.empty(0, np.float32)


def overflow(source: SourceInfo, seconds: float) -> float:
    """Says what share of its frames would wait on disk, were they held for so long."""
    codec = source.video.codec_context if source.video else None
    if not (codec and codec.format):
        return 0
    held = codec.width * codec.height * codec.format.padded_bits_per_pixel / 8 * float(source.rate) * seconds
    return 1 - MOST_BYTES / max(held, MOST_BYTES)


class DelayLine:
    """First in, first out. Past MOST_BYTES, a frame's pixels wait on disk."""

    def __init__(self) -> None:
        self._held: deque[tuple[Frame, Size | None]] = deque()
        """Each frame, and its size if its pixels are on disk."""
        self._spool = Spool(0)
        self.bytes_held = 0

    def put(self, frame: Frame) -> None:
        frame = replace(frame, image=_NO_ARRAY, saliency=_NO_ARRAY, signals=frame.observation().signals)
        if self.bytes_held + _bytes_of(frame) <= MOST_BYTES:
            self._held.append((frame, None))
            self.bytes_held += _bytes_of(frame)
            return
        self._spool.put(pickle.dumps(frame.map))
        for plane in planes(frame.source):
            self._spool.put(plane.tobytes())
        timing_and_tags: av.VideoFrame = blank_like(frame.source, (2, 2))
        self._held.append(
            (replace(frame, source=timing_and_tags, map=_NO_ARRAY), (frame.source.width, frame.source.height))
        )

    def get(self) -> Frame:
        frame, size = self._held.popleft()
        if size is None:
            self.bytes_held -= _bytes_of(frame)
            return frame
        frame = replace(frame, source=blank_like(frame.source, size), map=pickle.loads(self._spool.get() or b""))
        for plane in planes(frame.source):
            plane[:] = np.frombuffer(self._spool.get() or b"", plane.dtype).reshape(plane.shape)
        return frame

    def close(self) -> None:
        self._spool.close()


def _bytes_of(frame: Frame) -> int:
    return byte_size(frame.source) + frame.map.nbytes
