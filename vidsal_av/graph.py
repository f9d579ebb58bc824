"""A stand-in for `av.filter.Graph`."""

import errno
from collections import deque
from fractions import Fraction

import av

from .chain import Chain
from .framing.crop import Crop
from .framing.planner import chain_share, planner_share
from .options import FileName
from .render import Look
from .render.emphasis import Emphasis
from .render.overlay import Overlay
from .vision.arrays import Array

_EOF = 0x20464F45  # FFmpeg's AVERROR_EOF.


class Graph:
    """Push frames or arrays, and pull rendered frames with their timing and colour tags.

    Frames come out upright, and in the pixel format they went in with unless the rendering needs
    another. `lookahead` bounds the delay in seconds. The rest is as for `Chain.load`.
    """

    def __init__(
        self,
        output: Look | Crop | Emphasis | None = None,
        chain: FileName | Chain = "default",
        *,
        lookahead: float | None = None,
        pixel_aspect: Fraction | None = None,
        rate: float = 30,
        array_format: str = "rgb24",
    ) -> None:
        output, crops = output or Overlay(), isinstance(output, Crop)
        if not isinstance(chain, Chain):
            share = chain_share(lookahead) if crops else lookahead
            chain = Chain.load(chain, lookahead=share, pixel_aspect=pixel_aspect, rate=rate, array_format=array_format)
        left = planner_share(lookahead, chain)
        self._chain, self._renderer = chain, output.renderer(left) if isinstance(output, Crop) else output.renderer()
        self._keeps_format = crops or isinstance(output, Overlay | Emphasis)
        self._format: str | None = None
        self._ready: deque[av.VideoFrame] = deque()
        self._ended = False

    def configure(self) -> None:
        """There is nothing to set up; this is for loops written for PyAV's graph."""

    def push(self, frame: av.VideoFrame | Array | None) -> None:
        """None ends the stream."""
        if self._ended:
            if frame is None:
                return
            raise av.EOFError(_EOF, "End of file")
        if self._keeps_format and isinstance(frame, av.VideoFrame) and not frame.format.has_palette:
            self._format = self._format or (frame.format.name if len(frame.format.components) > 2 else None)
        for analysed in self._chain.push(frame):
            self._ready += self._renderer.push(analysed)
        if frame is None:
            self._ended = True
            self._ready += self._renderer.flush()

    def pull(self) -> av.VideoFrame:
        """Raises `av.BlockingIOError` when it needs more input, and `av.EOFError` after the last frame."""
        if self._ready:
            return self._ready.popleft().reformat(format=self._format)
        if self._ended:
            raise av.EOFError(_EOF, "End of file")
        raise av.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")

    vpush, vpull = push, pull
