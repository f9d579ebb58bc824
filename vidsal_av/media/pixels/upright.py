"""Decoded frames as a player shows them: upright, progressive, of one size, in one planar format."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
import numpy as np

from vidsal_av.core.errors import InputError
from vidsal_av.vision.arrays import Size

from .colour import BT709, RGB, UNSPECIFIED, is_full_range
from .interlace import Deinterlacer
from .lavfi import Lavfi, LavfiFilter
from .matrices import needs_usual_matrix, with_usual_matrix
from .planes import nearest_format, timed_like
from .side_data import side_data

LONGEST_SIDE = 16384
MOST_PIXELS = 16384 * 8704
_YUV = [f"yuv{chroma}p{bits}" for bits in ("", "10le", "12le", "16le") for chroma in (420, 422, 444)]
_YUVA = [f"yuva{chroma}p{bits}" for bits in ("", "10le", "16le") for chroma in (420, 422, 444)]
_YUV_PLANAR = [*_YUV, *_YUVA, "yuvj420p", "yuvj422p", "yuvj444p"]
_PLANAR = [*_YUV_PLANAR, "gbrp", "gbrap", "gbrp16le", "gbrap16le"]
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


def orientation(frame: av.VideoFrame) -> tuple[int, ...]:
    """The signs of its display matrix's a, b, c and d, if it has one."""
    if not (matrix := side_data(frame).get("DISPLAYMATRIX")):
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


def _kind_of(frame: av.VideoFrame) -> tuple[object, ...]:
    return frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range


def _unpacked(frame: av.VideoFrame) -> av.VideoFrame:
    """In a planar format, with its values as they are."""
    steps = [("setparams", "colorspace=unknown"), ("scale", "interl=-1"), ("format", _planar_format(frame))]
    (unpacked,) = Lavfi(frame, steps).push(frame)
    unpacked.colorspace = frame.colorspace
    return timed_like(unpacked, frame)


class Upright:
    """A stream's frames, all made like its first. Those that need nothing pass through untouched."""

    def __init__(self, pixel_aspect: Fraction = Fraction(1)) -> None:
        self.pixel_aspect = pixel_aspect
        """Of the frames that come out, once one has gone in."""
        self._kind: tuple[object, ...] = ()
        self._steps_kind: tuple[object, ...] = ()
        self._first: tuple[int, int, str, int, bool] | None = None
        self._turn: list[LavfiFilter] = []
        self._graph: Lavfi | None = None
        self._deinterlacer = Deinterlacer()

    def push(self, frame: av.VideoFrame) -> list[av.VideoFrame]:
        kind = _kind_of(frame)
        ready = []
        if kind != self._kind:
            check_size(frame.width, frame.height)
            ready, self._kind = self.flush(), kind
        if self._first is None:
            self._turn = _TURNS.get(orientation(frame), [])
        if frame.format.name not in _PLANAR and (frame.interlaced_frame or needs_usual_matrix(frame)):
            frame = _unpacked(frame)
        progressive = [frame]
        if frame.format.name in _YUV_PLANAR:
            progressive = self._deinterlacer.push(frame, frame.interlaced_frame)
        return ready + [self._fitted(each) for each in progressive]

    def flush(self) -> list[av.VideoFrame]:
        ready = [self._fitted(each) for each in self._deinterlacer.flush()]
        self._deinterlacer, self._steps_kind = Deinterlacer(), ()
        return ready

    def _fitted(self, frame: av.VideoFrame) -> av.VideoFrame:
        if needs_usual_matrix(frame):
            frame = with_usual_matrix(frame)
        kind = _kind_of(frame)
        if kind != self._steps_kind:
            steps = self._steps(frame)
            self._steps_kind = kind
            self._graph = Lavfi(frame, steps) if steps else None
        return timed_like(self._graph.push(frame)[0], frame) if self._graph else frame

    def _steps(self, frame: av.VideoFrame) -> list[LavfiFilter]:
        if self._first is None:
            if self._turn and self._turn[0][0] == "transpose":
                self.pixel_aspect = 1 / self.pixel_aspect
            full = is_full_range(frame) or len(frame.format.components) <= 2
            self._first = frame.width, frame.height, _planar_format(frame), frame.colorspace, full
        width, height, format, matrix, full = self._first
        steps: list[LavfiFilter] = []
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
