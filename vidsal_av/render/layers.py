"""The one compositor: a layer goes over a frame, plane by plane."""

from collections.abc import Sequence

import av
import cv2
import numpy as np

from vidsal_av.media.pixels.colour import from_srgb
from vidsal_av.media.pixels.planes import copied, planes
from vidsal_av.vision.arrays import Array, Size, fit_long_side, resize, size_of
from vidsal_av.vision.box import Box

from .palette import colour

Layer = Sequence[Array]
"""Three float32 planes of one size, small or large, in a frame's own values."""
_BLUR_SIDE, _BLUR_SIGMA = 160, 2.5


def composite(source: av.VideoFrame, layer: Layer, alpha: Array) -> av.VideoFrame:
    """A new frame with `layer` over `source` as far as `alpha` (0..1, of the layer's size) says."""
    result = copied(source)
    box = Box.around(cv2.dilate(alpha, np.ones((3, 3), np.uint8)) > 1 / 512)
    if box is None:
        return result
    # Both terms of the blend are made small and stretched, so only two cheap passes run at full size.
    alpha = box.of(alpha)
    for plane, values in zip(planes(result), layer, strict=False):
        part, top = box.of(plane), np.iinfo(plane.dtype).max
        kept, added = (_stretched(term, part) for term in ((1 - alpha) * top, alpha * box.of(values)))
        cv2.add(cv2.multiply(part, kept, scale=1 / top), added, part)
    return result


def _stretched(values: Array, like: Array) -> Array:
    return resize((values + np.float32(0.5)).astype(like.dtype), size_of(like))


def coloured(levels: Array, colours: Array, frame: av.VideoFrame) -> Layer:
    """A layer that shows each byte of `levels` as that row of the sRGB `colours`."""
    return [cv2.LUT(levels, table) for table in np.ascontiguousarray(from_srgb(colours, frame).T, np.float32)]


def flat(name: str, frame: av.VideoFrame, size: Size) -> Layer:
    return [np.full(size[::-1], value, np.float32) for value in from_srgb(colour(name), frame)[0]]


def blurred(frame: av.VideoFrame, hidden: Array | None = None, strength: float = 1) -> Layer:
    """The frame far out of focus. What `hidden` marks is left out, so that a subject does not glow into it."""
    size = fit_long_side(frame.width, frame.height, round(_BLUR_SIDE / strength))
    seen = np.ones(size[::-1], np.float32)
    if hidden is not None:
        seen = 1.0001 - cv2.resize(hidden, size, interpolation=cv2.INTER_AREA)
    small = [resize(resize(plane, (2 * size[0], 2 * size[1])), size) * seen for plane in planes(frame)[:3]]
    weighted = cv2.merge([*small, seen])
    # Deep behind the subject nothing near is seen, and what is far stands in.
    soft = cv2.scaleAdd(cv2.blur(weighted, (31, 31)), 0.01, cv2.GaussianBlur(weighted, (13, 13), _BLUR_SIGMA))
    *colours, weight = cv2.split(soft)
    return [plane / weight for plane in colours]


def fill(frame: av.VideoFrame, layer: Layer) -> av.VideoFrame:
    """Write the layer over the whole of a frame of your own."""
    for plane, values in zip(planes(frame), layer, strict=False):
        plane[:] = _stretched(values, plane)
    return frame
