"""The guided filter (He et al. 2013): a map takes on the edges of a picture."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from .arrays import Array, Size, resize, size_of
from .box import Box


def fit_to_edges(
    values: Array, channels: Sequence[Array], peak: int, size: Size, radius: int, softness: float, contrast: float
) -> Array:
    """A map at `size` with the edges of a picture, whose channels run from 0 to `peak`. Empty parts cost nothing."""
    result = np.zeros(size[::-1], np.float32)
    reach = np.ones((4 * radius + 3,) * 2, np.uint8)
    if box := Box.around(cv2.dilate((values > 0.002).view(np.uint8), reach)):
        part = box.of(result)
        guides = [resize(box.of(channel), size_of(part)) * np.float32(1 / peak) for channel in channels]
        part[:] = steepen(guided_filter(box.of(values), guides, radius, softness), contrast)
    return result


def guided_filter(values: Array, guides: Sequence[Array], radius: int, softness: float) -> Array:
    """`values` at the guides' size, as a local linear function of them that is fitted at its own size.

    Guides are a picture's channels in 0..1. Colours across an edge lie on a line, so one shared
    variance stands in for the usual matrix inverse. Edges whose variance is under `softness` are smoothed over.
    """

    def mean(image: Array) -> Array:
        return cv2.blur(image, (2 * radius + 1, 2 * radius + 1))

    size = size_of(guides[0])
    smalls = [resize(guide, size_of(values)) for guide in guides]
    offset, means = mean(values), [mean(small) for small in smalls]
    variance = mean(reduce(np.add, map(np.square, smalls))) - reduce(np.add, map(np.square, means)) + softness
    slopes = [(mean(small * values) - middle * offset) / variance for small, middle in zip(smalls, means, strict=True)]
    result = resize(mean(offset - reduce(np.add, map(np.multiply, slopes, means, strict=False))), size)
    for slope, guide in zip(slopes, guides, strict=True):
        cv2.accumulateProduct(resize(mean(slope), size), guide, result)
    return result


def steepen(values: Array, gain: float) -> Array:
    """Raise the contrast about one half, and clip to 0..1."""
    steep = cv2.addWeighted(values, gain, values, 0, 0.5 - 0.5 * gain)
    return np.clip(steep, 0, 1, out=steep)
