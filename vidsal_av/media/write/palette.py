"""Brings frames down to a GIF's 256 colours."""

import av
import cv2
import numpy as np
from PIL import Image

from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.vision.arrays import Array

_TRANSPARENT = 255  # The last entry. In the table of nearest colours, it marks what is not yet looked up.
_SAMPLES = 20_000
_STALE, _LEAST_ERROR = 1.15, 0.3  # A palette serves until its error has grown so many times, and by so many levels.
_DITHER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8) // 3  # Bayer's.
_CELL_BITS = 2  # Colours that differ only in so many low bits share their nearest entry.
_CELLS = 256 >> _CELL_BITS


class Palette:
    """It is kept for as long as it fits, which is quicker than one a frame, and does not flicker."""

    def __init__(self) -> None:
        self._colours = np.zeros((1, 3), np.float32)
        self._nearest = np.zeros(_CELLS**3, np.uint8)
        self._worst_error = -1.0

    def indexed(self, frame: av.VideoFrame) -> av.VideoFrame:
        """From rgba to pal8."""
        rgba = frame.to_ndarray()
        rgb = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB)
        hidden = rgba[..., 3] < 128
        step = max(int((hidden.size / _SAMPLES) ** 0.5), 1)
        samples = rgb[::step, ::step][~hidden[::step, ::step]]
        if len(samples) and self._error(samples) > self._worst_error:
            self._choose(samples)
        indices = self._indices(_dithered(rgb))
        indices[hidden] = _TRANSPARENT
        argb = np.zeros((256, 4), np.uint8)
        argb[:_TRANSPARENT, 0] = 255
        argb[: len(self._colours), 1:] = self._colours
        return timed_like(av.VideoFrame.from_ndarray((indices, argb), "pal8"), frame)

    def _choose(self, samples: Array) -> None:
        reduced = Image.fromarray(samples[None]).quantize(_TRANSPARENT, Image.Quantize.MAXCOVERAGE, kmeans=60)
        self._colours = np.array(reduced.getpalette(), np.float32).reshape(-1, 3)[:_TRANSPARENT]
        self._nearest[:] = _TRANSPARENT
        self._worst_error = _STALE * self._error(samples) + _LEAST_ERROR

    def _error(self, samples: Array) -> float:
        """The root mean square, in which a small part of a new colour stands out."""
        return float(np.sqrt(np.square(self._colours[self._indices(samples)] - samples).mean()))

    def _indices(self, rgb: Array) -> Array:
        red, green, blue = np.moveaxis(rgb >> _CELL_BITS, -1, 0).astype(np.int32)
        cells = (red * _CELLS + green) * _CELLS + blue
        unknown = np.unique(cells[self._nearest.take(cells) == _TRANSPARENT])
        middles = (np.column_stack(np.unravel_index(unknown, (_CELLS,) * 3)) + 0.5) * 2**_CELL_BITS - 0.5
        closeness = middles.astype(np.float32) @ (2 * self._colours.T) - np.square(self._colours).sum(axis=1)
        self._nearest[unknown] = closeness.argmax(axis=1)
        return self._nearest.take(cells)


def _dithered(rgb: Array) -> Array:
    height, width = rgb.shape[:2]
    pattern = np.tile(_DITHER, (height // 4 + 1, width // 4 + 1))[:height, :width]
    return cv2.addWeighted(rgb, 1, cv2.merge([pattern] * 3), 1, -float(_DITHER.mean()))
