"""The array type, and the few operations that every algorithm shares."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Size = tuple[int, int]
"""Width and height in pixels, in OpenCV's order."""


def size_of(image: Array) -> Size:
    return image.shape[1], image.shape[0]


def resize(image: Array, size: Size) -> Array:
    """Returns the image itself when it already has that size."""
    if size_of(image) == size:
        return image
    if image.shape[1] > 2 * size[0]:
        # A few spread samples a pixel tame aliasing, at a fraction of the cost of averaging them all. Where they lie
        # three or more pixels apart, interpolating each adds little.
        how = cv2.INTER_NEAREST_EXACT if image.shape[1] >= 6 * size[0] else cv2.INTER_LINEAR
        image = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=how)
    return cv2.resize(image, size)


def fit_long_side(width: float, height: float, long_side: int, multiple: int = 1) -> Size:
    """The size of that shape whose longer side is `long_side`."""
    scale = long_side / max(width, height) / multiple
    return max(1, round(width * scale)) * multiple, max(1, round(height * scale)) * multiple


@lru_cache(maxsize=8)
def pixel_grid(size: Size) -> Array:
    """The (x, y) of every pixel, as a read-only (height, width, 2) array."""
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
    grid.flags.writeable = False
    return grid


def bump(size: Size, edges: tuple[float, float, float, float], reach: float) -> Array:
    """A Gaussian of height 1 amid a box, whose deviation is that share of the box's size and at least half a pixel."""
    left, top, right, bottom = edges
    profiles = []
    for side, low, high in ((size[0], left, right), (size[1], top, bottom)):
        offsets = np.arange(side, dtype=np.float32) + np.float32(0.5 - side * (low + high) / 2)
        profiles.append(np.exp(offsets**2 / np.float32(-2 * max(reach * side * (high - low), 0.5) ** 2)))
    return np.outer(profiles[1], profiles[0])


def stretch(values: Array, floor: float = 1e-9) -> Array:
    """Rescale to 0..1. A spread under `floor` stays small, so noise is not blown up."""
    low = values.min()
    return (values - low) / max(values.max() - low, floor)


def quantile(values: Array, share: float) -> Any:
    """The value that this share of the values lies under. NumPy's own interpolates, and is many times slower."""
    rank = int(share * values.size)
    return np.partition(values, rank, axis=None)[rank]


def sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def to_bytes(unit: Array) -> Array:
    """Values in 0..1 as uint8."""
    return cv2.convertScaleAbs(unit, alpha=255)


def peak_level(values: Array) -> float:
    """The mean of a map's top half percent."""
    if not values.size:
        return 0
    ordered = np.sort(values[::3, ::3], axis=None)
    return float(ordered[-1 - len(ordered) // 200 :].mean())


def ramp(value: float, zero: float, one: float) -> float:
    """0 at `zero`, 1 at `one`, straight between them and flat beyond."""
    return float(min(max((value - zero) / (one - zero), 0), 1))
