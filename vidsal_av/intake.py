"""From decoded frames to the records that filters work on."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from .frame import Frame
from .media.colour import to_srgb
from .media.planes import depth, has_alpha, planes
from .media.upright import Upright, shown_size
from .vision.arrays import Array, Size, fit_long_side, resize, size_of
from .vision.bars import bars_hold, picture_area
from .vision.box import WHOLE, Box

SIDE = 320
_BLANK, _CLEAR = 8, 24  # The range of levels in a frame with nothing to see, and in one past a fade.


class Intake:
    """Turns frames upright, shrinks them and trims black bars.

    Bars last for as long as they stay black, so a dark shot of a letterboxed film keeps them.
    """

    def __init__(self, pixel_aspect: Fraction, rate: float) -> None:
        self._upright, self._scaler = Upright(pixel_aspect), VideoReformatter()
        self._area, self._number, self._time, self._step = WHOLE, 0, 0.0, 1 / rate

    def push(self, decoded: av.VideoFrame) -> list[Frame]:
        return [self._record(source) for source in self._upright.push(decoded)]

    def flush(self) -> list[Frame]:
        return [self._record(source) for source in self._upright.flush()]

    def _record(self, source: av.VideoFrame) -> Frame:
        whole, before = self._shrunk(source), self._area
        self._follow_bars(source, whole[..., 1])
        if self._area != before:
            whole = self._shrunk(source)
        width, height = shown_size(source, self._upright.pixel_aspect)
        image = resize(
            self._area.of(whole), fit_long_side(width * self._area.width, height * self._area.height, SIDE, 4)
        )
        half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        thumbnail = cv2.resize(half, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        contrast = max(np.ptp(channel) for channel in cv2.split(thumbnail))
        given = source.time if source.time_base else None
        if self._number:
            self._time = given if given is not None and given > self._time else self._time + self._step
        else:
            self._time = given or 0.0
        self._number += 1
        return Frame(
            source=source,
            pixel_aspect=self._upright.pixel_aspect,
            number=self._number - 1,
            time=self._time,
            area=self._area,
            image=np.ascontiguousarray(image),
            gray=cv2.cvtColor(half, cv2.COLOR_RGB2GRAY),
            thumbnail=thumbnail,
            visibility=min(max((int(contrast) - _BLANK) / (_CLEAR - _BLANK), 0), 1),
            starts_shot=self._number == 1 or self._area != before,
        )

    def _shrunk(self, source: av.VideoFrame) -> Array:
        """The whole frame, at the size that gives the part between the bars its analysis size."""
        width, height = shown_size(source, self._upright.pixel_aspect)
        inner = fit_long_side(width * self._area.width, height * self._area.height, SIDE, 4)
        size: Size = round(inner[0] / self._area.width), round(inner[1] / self._area.height)
        rgb = to_srgb(source, size, self._scaler, Interpolation.AREA)
        if has_alpha(source):  # What is transparent is not there to be seen.
            alpha = resize(planes(source)[3], size) / np.float32(2 ** depth(source) - 1)
            rgb = cv2.blendLinear(rgb, np.full_like(rgb, 128), alpha, 1 - alpha)
        return rgb

    def _follow_bars(self, source: av.VideoFrame, gray: Array) -> None:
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
