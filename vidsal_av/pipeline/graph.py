"""A stand-in for `av.filter.Graph`."""

import errno
from collections import deque
from collections.abc import Iterable
from fractions import Fraction

import av

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.intake import Decoded
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import FileName
from vidsal_av.reframe.planner import Planner
from vidsal_av.render.crop import Crop, Cropper
from vidsal_av.render.emphasis import Emphasis
from vidsal_av.render.look import Look, Renderer
from vidsal_av.render.overlay import Overlay

from .reframing import VIEWS, Reframer, chain_lookahead, planner_lookahead

_EOF = 0x20464F45  # FFmpeg's AVERROR_EOF.


class Graph:
    """A graph analyses and renders frames by push and pull, as `av.filter.Graph` does.

    Frames come out upright, with their timing and colour tags, and in the pixel format that they went in with unless
    the rendering needs another. `lookahead` bounds the delay in seconds. The other parameters are as for `Chain.load`,
    and override a `Chain`'s own.
    """

    def __init__(
        self,
        output: Look | Crop | Emphasis | None = None,
        chain: FileName | Chain | None = None,
        *,
        lookahead: float | None = None,
        pixel_aspect: Fraction | None = None,
        rate: float | None = None,
        array_format: str | None = None,
    ) -> None:
        output = output or Overlay()
        share = chain_lookahead(lookahead) if isinstance(output, Crop) else lookahead
        if not isinstance(chain, Chain):
            chain = Chain.load(chain or getattr(output, "usual_chain", "default"), lookahead=share)
        elif share is not None:
            chain = chain.copy(lookahead=share)
        self._chain = Chain(
            chain.filters,
            pixel_aspect=pixel_aspect or chain.pixel_aspect,
            rate=chain.rate if rate is None else rate,
            array_format=array_format or chain.array_format,
        )
        self._chain.maps_every_frame = not isinstance(output, Crop) or bool(output.spans())
        self._reframer: Reframer | None = None
        self._renderer: Renderer
        if isinstance(output, Crop):
            if len(output.variants()) > 1:
                raise OptionError("a graph gives one aspect and size: make one for each")
            self._reframer = Reframer([Planner(output, planner_lookahead(lookahead, chain))])
            self._renderer = Cropper(output, lambda frame: frame[VIEWS][0])
        else:
            self._renderer = output.renderer()
        self._keeps_format = isinstance(output, Crop | Overlay | Emphasis)
        self._format: str | None = None
        self._ready: deque[av.VideoFrame] = deque()
        self._ended = False

    def configure(self) -> None:
        """Do nothing. It exists for loops that were written for PyAV's graph."""

    def push(self, frame: Decoded | None) -> None:
        """Take a video frame, an array or audio. Push audio no later than its picture, and None at the end."""
        if self._ended:
            if frame is None:
                return
            raise av.EOFError(_EOF, "End of file")
        if self._keeps_format and isinstance(frame, av.VideoFrame) and not frame.format.has_palette:
            self._format = self._format or (frame.format.name if len(frame.format.components) > 2 else None)
        for analysed in self._chain.push(frame):
            self._render(self._reframer.push(analysed) if self._reframer else [analysed])
        if frame is None:
            self._ended = True
            self._render(self._reframer.flush() if self._reframer else [])
            self._ready += self._renderer.flush()

    def pull(self) -> av.VideoFrame:
        """Return the next frame. Raise `av.BlockingIOError` if more input is needed, or `av.EOFError` at the end."""
        if self._ready:
            return self._ready.popleft().reformat(format=self._format)
        if self._ended:
            raise av.EOFError(_EOF, "End of file")
        raise av.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")

    def _render(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            self._ready += self._renderer.push(frame)

    vpush, vpull = push, pull
