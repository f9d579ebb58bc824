"""What a part of a picture looks like, just well enough to tell it from its neighbours after an occlusion."""

import cv2
import numpy as np

from .arrays import Array
from .box import WHOLE, Box


def colours_of(image: Array, box: Box) -> Array:
    """A histogram that sums to 1."""
    histogram = cv2.calcHist([box.clipped(WHOLE).of(image)], [0, 1, 2], None, [5, 5, 5], [0, 256] * 3).ravel()
    return histogram / max(histogram.sum(), 1)


def likeness(first: Array, second: Array) -> float:
    """0..1, by Bhattacharyya's coefficient."""
    return float(np.sqrt(first * second).sum())


def sizes_apart(first: Box, second: Box) -> float:
    """How far one box is from another: their offset in their own sizes, plus the log of their ratio."""
    across = abs(first.centre[0] - second.centre[0]) / max(first.width, second.width)
    down = abs(first.centre[1] - second.centre[1]) / max(first.height, second.height)
    return float(np.hypot(across, down) + abs(np.log((first.area + 1e-9) / (second.area + 1e-9))) / 2)
