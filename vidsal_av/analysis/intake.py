"""From decoded frames to the records that filters work on."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import MARKS_IN_BARS, SOUND, Frame
from vidsal_av.core.keys import Key
from vidsal_av.media.clock import Clock
from vidsal_av.media.pixels.planes import time_of
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.pixels.upright import Upright, shown_size, upright
from vidsal_av.vision.arrays import Array, Size, fit_long_side, ramp, resize
from vidsal_av.vision.bars import marks_in_bars
from vidsal_av.vision.box import WHOLE

from .bars import Bars
from .hearing import Hearing

type Decoded = av.VideoFrame | av.AudioFrame | Array
GRAY = Key[Array]("gray")
"""The image's brightness at half size."""
THUMBNAIL = Key[Array]("thumbnail")
"""The image at a quarter of its size."""
VISIBILITY = Key[float]("visibility")
"""0 for a blank frame, rising to 1 as a fade ends."""
GIVEN = (GRAY, THUMBNAIL, VISIBILITY, MARKS_IN_BARS, SOUND)
"""What filters have without any filter adding it."""

SIDE = 320
_TICKS = 705_600_000  # To a second. Every usual frame rate and time base divides it.
_BLANK, _CLEAR = 8, 24  # The range of levels in a frame with nothing to see, and in one past a fade.


class Intake:
    """Turns one stream's frames upright, shrinks them, trims black bars, and gives each its sound."""

    def __init__(self, pixel_aspect: Fraction, rate: float, array_format: str, listens: bool) -> None:
        self._upright = Upright(pixel_aspect)
        self._sampler = PictureSampler()
        self._bars = Bars()
        self._area = WHOLE
        self._number = 0
        self._clock = Clock(_TICKS, round(_TICKS / rate))
        self._rate, self._array_format, self._arrays = rate, array_format, 0
        self._hearing = Hearing() if listens else None

    def push(self, decoded: Decoded) -> list[Frame]:
        if isinstance(decoded, av.AudioFrame):
            if self._hearing:
                self._hearing.push(decoded)
            return []
        if not isinstance(decoded, av.VideoFrame | np.ndarray):
            raise TypeError(f"a chain takes decoded frames or arrays, not {type(decoded).__name__}")
        picture = self._from_array(decoded) if isinstance(decoded, np.ndarray) else decoded
        return [self._record(source) for source in self._upright.push(picture)]

    def flush(self) -> list[Frame]:
        return [self._record(source) for source in self._upright.flush()]

    def _from_array(self, array: Array) -> av.VideoFrame:
        try:
            frame = av.VideoFrame.from_ndarray(array.copy(), "gray" if array.ndim == 2 else self._array_format)
        except (ValueError, AssertionError) as error:
            raise OptionError(f"a {array.dtype} array of shape {array.shape} is not {self._array_format}") from error
        frame.pts = self._arrays
        frame.time_base = 1 / Fraction(self._rate).limit_denominator(1001)
        self._arrays += 1
        return frame

    def _record(self, source: av.VideoFrame) -> Frame:
        timed = source.time_base and source.pts is not None
        time = self._clock.repair(round(time_of(source) * _TICKS) if timed else None) / _TICKS
        whole, before = self._shrunk(source), self._area
        self._area = self._bars.area(source, cv2.cvtColor(whole, cv2.COLOR_RGB2GRAY), time)
        if self._area != before:
            whole = self._shrunk(source)
        image = np.ascontiguousarray(resize(self._area.of(whole), self._image_size(source)))
        half = cv2.resize(image, None, fx=0.5, fy=0.5)
        thumbnail = cv2.resize(half, None, fx=0.5, fy=0.5)
        duration = source.duration * float(source.time_base or 0)
        signals: dict[Key[Any], object] = {
            GRAY: cv2.cvtColor(half, cv2.COLOR_RGB2GRAY),
            THUMBNAIL: thumbnail,
            VISIBILITY: _visibility(thumbnail),
        }
        if self._area != WHOLE:
            signals[MARKS_IN_BARS] = marks_in_bars(whole[..., 1], self._area)
        if self._hearing:
            signals |= self._hearing.until(time + (duration or 1 / self._rate))
        self._number += 1
        return Frame(
            source=source,
            pixel_aspect=self._upright.pixel_aspect,
            size=shown_size(source, self._upright.pixel_aspect),
            number=self._number - 1,
            time=time,
            duration=duration,
            area=self._area,
            image=image,
            starts_shot=self._number == 1 or self._area != before,
            signals={key.name: (key, value) for key, value in signals.items()},
        )

    def _image_size(self, source: av.VideoFrame) -> Size:
        width, height = shown_size(source, self._upright.pixel_aspect)
        return fit_long_side(width * self._area.width, height * self._area.height, SIDE, 4)

    def _shrunk(self, source: av.VideoFrame) -> Array:
        """The whole frame, at the size that gives the part between the bars its analysis size."""
        width, height = self._image_size(source)
        size = 2 * round(width / self._area.width / 2), 2 * round(height / self._area.height / 2)
        return self._sampler.rgb(source, WHOLE, size)


def _visibility(thumbnail: Array) -> float:
    contrast = max(high - low for low, high, *_ in map(cv2.minMaxLoc, cv2.split(thumbnail)))
    return ramp(contrast, _BLANK, _CLEAR)


def unanalysed(decoded: Iterable[av.VideoFrame], pixel_aspect: Fraction) -> Iterator[Frame]:
    """Records of a reader's frames that hold nothing but the upright picture and its time."""
    for number, (source, aspect) in enumerate(upright(decoded, pixel_aspect)):
        yield Frame(
            source=source,
            pixel_aspect=aspect,
            size=shown_size(source, aspect),
            number=number,
            time=time_of(source),
            duration=source.duration * float(source.time_base or 0),
            starts_shot=number == 0,
        )
