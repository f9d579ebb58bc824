"""Decoded frames as a player shows them: upright, progressive, of one size, in one planar format."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
import numpy as np

from ..errors import InputError
from ..vision.arrays import Size
from .colour import BT709, RGB, UNSPECIFIED, is_full_range
from .lavfi import Lavfi, LavfiFilter
from .planes import nearest_format, side_data, timed_like

LONGEST_SIDE = 16384
MOST_PIXELS = 16384 * 8704
_YUV = [f"yuv{chroma}p{bits}" for bits in ("", "10le", "12le", "16le") for chroma in (420, 422, 444)]
_YUVA = [f"yuva{chroma}p{bits}" for bits in ("", "10le", "16le") for chroma in (420, 422, 444)]
_PLANAR = [*_YUV, *_YUVA, "yuvj420p", "yuvj422p", "yuvj444p", "gbrp", "gbrap", "gbrp16le", "gbrap16le"]
_TURNS: dict[tuple[int, ...], list[LavfiFilter]] = {  # By the signs of the display matrix's a, b, c and d.
    (0, 1, -1, 0): [("transpose", "clock")],
    (0, -1, 1, 0): [("transpose", "cclock")],
    (0, 1, 1, 0): [("transpose", "cclock_flip")],
    (0, -1, -1, 0): [("transpose", "clock_flip")],
    (-1, 0, 0, 1): [("hflip", "")],
    (1, 0, 0, -1): [("vflip", ""), ("copy", "")],  # vflip alone leaves a negative stride.
    (-1, 0, 0, -1): [("vflip", ""), ("hflip", "")],
}


def check_size(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise InputError(f"frames of {width}x{height} are past the limit of 16K (16384x8704)")


def shown_size(frame: av.VideoFrame, pixel_aspect: Fraction) -> Size:
    """The size in square pixels, reached by stretching so that no detail is lost."""
    stretch = float(pixel_aspect)
    return round(frame.width * max(stretch, 1)), round(frame.height / min(stretch, 1))


def _orientation(frame: av.VideoFrame) -> tuple[int, ...]:
    if not (matrix := side_data(frame, "DISPLAYMATRIX")):
        return ()
    corner = np.frombuffer(matrix, np.int32)[[0, 1, 3, 4]].astype(float)
    return tuple(np.round(corner / max(np.abs(corner).max(), 1) * 0.9).astype(int).tolist())


def _planar_format(frame: av.VideoFrame) -> str:
    name = frame.format.name
    if name in _PLANAR:
        return name
    if name == "pal8":
        return "gbrap"
    if len(frame.format.components) == 1:  # Gray gets chroma planes for an overlay to colour.
        return "yuv420p" if frame.format.components[0].bits <= 8 else "yuv420p16le"
    return nearest_format(_PLANAR, name, alpha=True)


class Upright:
    """A stream's frames, all made like its first. Those that need nothing pass through untouched."""

    def __init__(self, pixel_aspect: Fraction = Fraction(1)) -> None:
        self.pixel_aspect = pixel_aspect
        """Of the frames that come out, once one has gone in."""
        self._kind: tuple[object, ...] = ()
        self._first: tuple[int, int, str, int, bool] | None = None
        self._turn: list[LavfiFilter] = []
        self._interlaced = False
        self._graph: Lavfi | None = None
        self._waiting: deque[av.VideoFrame] = deque()

    def push(self, frame: av.VideoFrame) -> list[av.VideoFrame]:
        self._interlaced |= frame.interlaced_frame
        kind = frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range, self._interlaced
        ready = []
        if kind != self._kind:
            check_size(frame.width, frame.height)
            ready, steps = self.flush(), self._steps(frame)
            self._kind, self._graph = kind, Lavfi(frame, steps) if steps else None
        if self._graph is None:
            return [*ready, frame]
        self._waiting.append(frame)
        return ready + self._retimed(self._graph.push(frame))

    def flush(self) -> list[av.VideoFrame]:
        graph, self._graph, self._kind = self._graph, None, ()
        return self._retimed(graph.push(None)) if graph else []

    def _retimed(self, frames: list[av.VideoFrame]) -> list[av.VideoFrame]:
        """The deinterlacer halves the time base; give each frame its own time back."""
        return [timed_like(frame, self._waiting.popleft()) for frame in frames]

    def _steps(self, frame: av.VideoFrame) -> list[LavfiFilter]:
        if self._first is None:
            self._turn = _TURNS.get(_orientation(frame), [])
            if self._turn and self._turn[0][0] == "transpose":
                self.pixel_aspect = 1 / self.pixel_aspect
            full = is_full_range(frame) or len(frame.format.components) <= 2
            self._first = frame.width, frame.height, _planar_format(frame), frame.colorspace, full
        width, height, format, matrix, full = self._first
        steps: list[LavfiFilter] = []
        if self._interlaced and min(frame.width, frame.height) >= 8:
            steps.append(("bwdif", "mode=send_frame:deint=interlaced"))
        if (frame.width, frame.height, frame.format.name, frame.colorspace, is_full_range(frame)) != self._first:
            colours = f"out_range={'pc' if full else 'tv'}"
            if matrix not in (RGB, UNSPECIFIED) or (frame.format.is_rgb and not format.startswith("gbr")):
                colours += f":out_color_matrix={matrix if matrix not in (RGB, UNSPECIFIED) else BT709}"
            reshaped = abs(frame.width * height / (frame.height * width) - 1) > 0.02
            fit = ":force_original_aspect_ratio=decrease:force_divisible_by=2" * reshaped
            steps += [("scale", f"{width}:{height}:{colours}:flags=bicubic+accurate_rnd{fit}"), ("format", format)]
            steps += [("pad", f"{width}:{height}:-1:-1")] * reshaped
        if self._turn:
            # Left on the frame, the matrix would be applied a second time by whoever shows it.
            steps += [*self._turn, ("format", format), ("sidedata", "mode=delete:type=DISPLAYMATRIX")]
        return steps


def upright(frames: Iterable[av.VideoFrame], pixel_aspect: Fraction) -> Iterator[tuple[av.VideoFrame, Fraction]]:
    """A whole stream, each frame with its pixel aspect."""
    turner = Upright(pixel_aspect)
    for frame in frames:
        yield from ((ready, turner.pixel_aspect) for ready in turner.push(frame))
    yield from ((ready, turner.pixel_aspect) for ready in turner.flush())
