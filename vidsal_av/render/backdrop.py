"""A picture or a looping video to put behind a subject."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from vidsal_av.core.frame import Frame
from vidsal_av.media.pixels.colour import BT709, EXACT, from_srgb, is_full_range, is_hdr, matrix_of, to_srgb
from vidsal_av.media.pixels.planes import blank_like, end_of, is_see_through
from vidsal_av.media.pixels.upright import shown_size, upright
from vidsal_av.media.read.sources import open_reader
from vidsal_av.media.write.conform import flattened, without_profile
from vidsal_av.reframe.view import centred_in

from .layers import fill
from .window import cut


class Backdrop:
    """It covers the picture, keeps its own speed, and starts with the first frame that it is asked for."""

    def __init__(self, name: str) -> None:
        self._frames = _looped(name)
        self._scalers = [VideoReformatter() for _ in range(3)]
        self._end, self._picture, self._aspect = next(self._frames)
        self._start: float | None = None
        self._fitted: av.VideoFrame | None = None

    def behind(self, frame: Frame) -> av.VideoFrame:
        """In the format and colours of that frame's source. It serves later frames too, so do not write to it."""
        self._start = frame.time if self._start is None else self._start
        while self._end <= frame.time - self._start + 1e-3 and (later := next(self._frames, None)):
            (self._end, self._picture, self._aspect), self._fitted = later, None
        self._fitted = self._fitted or self._fitted_to(frame)
        return self._fitted

    def _fitted_to(self, frame: Frame) -> av.VideoFrame:
        source, size = frame.source, (frame.source.width, frame.source.height)
        shown = shown_size(self._picture, self._aspect)
        part = cut(self._picture, shown, centred_in(shown, frame.size[0] / frame.size[1]), size, self._scalers[0])
        rgb = to_srgb(flattened(part) if is_see_through(part) else part, size, self._scalers[1])
        if is_hdr(source):
            values = from_srgb(rgb.reshape(-1, 3), source).astype(np.float32).reshape(rgb.shape)
            return fill(blank_like(source), list(np.moveaxis(values, 2, 0)))
        matrices = {BT709: Colorspace.ITU709, 9: Colorspace.BT2020}
        matrix = None if source.format.is_rgb else matrices.get(matrix_of(source), Colorspace.ITU601)
        levels = ColorRange.JPEG if is_full_range(source) else ColorRange.MPEG
        picture = av.VideoFrame.from_ndarray(rgb)
        return self._scalers[2].reformat(
            picture, *size, source.format.name, None, matrix, EXACT, None, levels, threads=1
        )


def _looped(name: str) -> Iterator[tuple[float, av.VideoFrame, Fraction]]:
    """Each frame with the time that it ends and its pixel aspect. A still picture comes once."""
    with closing(open_reader(name)) as reader:
        lap_start, profile = 0.0, reader.info.colour_profile
        for _ in itertools.count():
            count, end = 0, 0.0
            for frame, aspect in upright(reader.frames(), reader.info.pixel_aspect):
                count, end = count + 1, end_of(frame)
                yield lap_start + end, without_profile(frame, profile) if profile else frame, aspect
            if count < 2 or not reader.info.seekable:
                return
            lap_start += end
