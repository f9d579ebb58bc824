"""Images that hold linear light as floating-point numbers, such as EXR."""

from functools import cache

import av
import numpy as np

from vidsal_av.vision.arrays import Array

from .lavfi import Lavfi
from .planes import timed_like

LINEAR_CODECS = ("exr", "hdr", "pfm", "phm")
_WHITE = 65535


def srgb_levels(light: Array) -> Array:
    """16-bit levels on the curve of sRGB (IEC 61966-2-1). Light of 1 and more is white."""
    return _levels_of_halves().take(np.clip(light, 0, 1).astype(np.float16).view(np.uint16))


def from_linear(frame: av.VideoFrame) -> av.VideoFrame:
    """The same picture in 16-bit sRGB. The source's colours are multiplied by its alpha, and these are not."""
    values = _channels(frame)
    has_alpha = values.shape[2] in (2, 4)
    light = values[..., [2, 0, 1] if frame.format.is_rgb else [0, 0, 0]]  # The planes are green, blue and red.
    if not has_alpha:
        return timed_like(av.VideoFrame.from_ndarray(srgb_levels(light), "rgb48le"), frame)
    alpha = np.clip(np.nan_to_num(values[..., -1:]), 0, 1)
    levels = srgb_levels(np.minimum(light, alpha) / np.maximum(alpha, 1 / _WHITE))
    levels = np.dstack([levels, np.round(alpha * _WHITE).astype(np.uint16)])
    return timed_like(av.VideoFrame.from_ndarray(levels, "rgba64le"), frame)


def _channels(frame: av.VideoFrame) -> Array:
    """(height, width, channels), in the order in which they are stored."""
    if frame.planes[0].line_size < 0:  # PFM is stored from the bottom up.
        (frame,) = Lavfi(frame, [("copy", "")]).push(frame)
    kind = np.dtype(f"{'>' if frame.format.is_big_endian else '<'}f{frame.format.components[0].bits // 8}")
    packed = len(frame.format.components) // len(frame.planes)
    shape = frame.height, frame.width, packed
    views: list[Array] = [
        np.ndarray(shape, kind, memoryview(plane), strides=(plane.line_size, packed * kind.itemsize, kind.itemsize))
        for plane in frame.planes
    ]
    return np.concatenate(views, axis=2, dtype=np.float32)


@cache
def _levels_of_halves() -> Array:
    """By the bits of a half-precision number."""
    light = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    light = np.clip(np.where(np.isnan(light), 0, light).astype(float), 0, 1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.round(signal * _WHITE).astype(np.uint16)
