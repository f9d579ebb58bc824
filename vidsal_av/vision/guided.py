"""The guided filter (He et al. 2013): a map takes on the edges of a picture."""

import cv2
import numpy as np

from .arrays import Array, resize, size_of


def guided_filter(values: Array, guide: Array, coarse_guide: Array, radius: int, softness: float) -> Array:
    """`values` at the size of `guide`, as a local linear function of it.

    The function is fitted at the size of `coarse_guide`. Guides are one channel in 0..1, and edges
    whose variance is under `softness` are smoothed over.
    """

    def mean(image: Array) -> Array:
        return cv2.blur(image, (2 * radius + 1, 2 * radius + 1))

    values = resize(values, size_of(coarse_guide))
    mean_guide, mean_values = mean(coarse_guide), mean(values)
    variance = mean(coarse_guide * coarse_guide) - mean_guide * mean_guide
    slope = (mean(coarse_guide * values) - mean_guide * mean_values) / (variance + np.float32(softness))
    result = resize(mean(mean_values - slope * mean_guide), size_of(guide))
    return cv2.accumulateProduct(resize(mean(slope), size_of(guide)), guide, result)


def steepen(values: Array, gain: float) -> Array:
    """Raise the contrast about one half, and clip to 0..1."""
    steep = cv2.addWeighted(values, gain, values, 0, 0.5 - 0.5 * gain)
    return np.clip(steep, 0, 1, out=steep)
