"""From decoded frames to the records that filters work on."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from .frame import Frame
from .media.clock import Clock
from .media.colour import matrix_of, to_srgb
from .media.planes import blank_like, depth, has_alpha, planes
from .media.upright import Upright, shown_size
from .vision.arrays import Array, Size, fit_long_side, resize, size_of
from .vision.bars import bars_hold, picture_area
from .vision.box import WHOLE, Box

SIDE = 320
_TICKS = 705_600_000  # To a second. Every usual frame rate and time base divides it.
_BLANK, _CLEAR = 8, 24  # The range of levels in a frame with nothing to see, and in one past a fade.


class Intake:
    """Turns frames upright, shrinks them and trims black bars.

    Bars last for as long as they stay black, so a dark shot of a letterboxed film keeps them.
    """

    def __init__(self, pixel_aspect: Fraction, rate: float) -> None:
        self._upright, self._scaler = Upright(pixel_aspect), VideoReformatter()
        self._area, self._number, self._clock = WHOLE, 0, Clock(_TICKS, round(_TICKS / rate))

    def push(self, decoded: av.VideoFrame) -> list[Frame]:
        return [self._record(source) for source in self._upright.push(decoded)]

    def flush(self) -> list[Frame]:
        return [self._record(source) for source in self._upright.flush()]

    def _record(self, source: av.VideoFrame) -> Frame:
        whole, before = self._shrunk(source), self._area
        self._follow_bars(source, whole)
        if self._area != before:
            whole = self._shrunk(source)
        image = np.ascontiguousarray(resize(self._area.of(whole), self._image_size(source)))
        half = cv2.resize(image, None, fx=0.5, fy=0.5)
        thumbnail = cv2.resize(half, None, fx=0.5, fy=0.5)
        contrast = max(high - low for low, high, *_ in map(cv2.minMaxLoc, cv2.split(thumbnail)))
        timed = source.time_base and source.pts is not None
        self._number += 1
        return Frame(
            source=source,
            pixel_aspect=self._upright.pixel_aspect,
            number=self._number - 1,
            time=self._clock.repair(round(source.time * _TICKS) if timed else None) / _TICKS,
            area=self._area,
            image=image,
            gray=cv2.cvtColor(half, cv2.COLOR_RGB2GRAY),
            thumbnail=thumbnail,
            visibility=min(max((contrast - _BLANK) / (_CLEAR - _BLANK), 0), 1),
            starts_shot=self._number == 1 or self._area != before,
        )

    def _image_size(self, source: av.VideoFrame) -> Size:
        width, height = shown_size(source, self._upright.pixel_aspect)
        return fit_long_side(width * self._area.width, height * self._area.height, SIDE, 4)

    def _shrunk(self, source: av.VideoFrame) -> Array:
        """The whole frame, at the size that gives the part between the bars its analysis size."""
        width, height = self._image_size(source)
        small = blank_like(source, (2 * round(width / self._area.width / 2), 2 * round(height / self._area.height / 2)))
        small.colorspace = small.colorspace if source.format.is_rgb else matrix_of(source)
        for ours, theirs in zip(planes(small), planes(source), strict=True):
            ours[:] = resize(theirs, size_of(ours))
        rgb = to_srgb(small, (small.width, small.height), self._scaler, Interpolation.BILINEAR)
        if has_alpha(source):  # What is transparent is not there to be seen.
            alpha = planes(small)[3] / np.float32(2 ** depth(source) - 1)
            rgb = cv2.blendLinear(rgb, np.full_like(rgb, 128), alpha, 1 - alpha)
        return rgb

    def _follow_bars(self, source: av.VideoFrame, whole: Array) -> None:
        gray = cv2.cvtColor(whole, cv2.COLOR_RGB2GRAY)
        if self._area != WHOLE and not bars_hold(gray, self._area):
            self._area = WHOLE
        if _smaller(picture_area(gray), self._area, size_of(gray)):
            # The small picture says that there are bars; only the full one says where they end.
            exact = picture_area(source.reformat(format="gray", threads=1).to_ndarray())
            if _smaller(exact, self._area, size_of(gray)):
                self._area = exact


def _smaller(found: Box, area: Box, size: Size) -> bool:
    narrower, lower = (area.width - found.width) * size[0], (area.height - found.height) * size[1]
    return max(narrower, lower) > 4 and min(narrower, lower) > -4
