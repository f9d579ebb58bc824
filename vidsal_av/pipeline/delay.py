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
MOST_BYTES_OF_A_FILE = 900_000_000  # It takes 1080p at 60 frames a second, which a second decode would slow.
_USUAL_SHARE = 0.85  # The rest is for padding, maps and an uneven frame rate.
_NO_ARRAY = np.empty(0, np.float32)


def fits_in_memory(source: SourceInfo, seconds: float) -> bool:
    """Says whether a file's frames can be held for so long. If not, it is better decoded twice than written to disk."""
    codec = source.video.codec_context if source.video else None
    if not (codec and codec.format):
        return True
    frame_bytes = codec.width * codec.height * codec.format.padded_bits_per_pixel / 8
    return frame_bytes * float(source.rate) * seconds < _USUAL_SHARE * MOST_BYTES_OF_A_FILE


class DelayLine:
    """First in, first out. Past a limit, a frame's pixels wait on disk."""

    def __init__(self, is_of_a_file: bool = False) -> None:
        self._most_bytes = MOST_BYTES_OF_A_FILE if is_of_a_file else MOST_BYTES
        self._held: deque[tuple[Frame, Size | None]] = deque()
        """Each frame, and its size if its pixels are on disk."""
        self._spool = Spool(0)
        self.bytes_held = 0

    def put(self, frame: Frame) -> None:
        frame = replace(frame, image=_NO_ARRAY, saliency=_NO_ARRAY, signals=frame.observation().signals)
        if self.bytes_held + _bytes_of(frame) <= self._most_bytes:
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
