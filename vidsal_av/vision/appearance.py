"""What a part of a picture looks like, just well enough to tell it from its neighbours after an occlusion."""

import cv2
import numpy as np

from .arrays import Array, size_of
from .box import WHOLE, Box


def colours_of(image: Array, box: Box, marked: Array | None = None) -> Array:
    """A histogram that sums to 1. `marked` says, at any size, which pixels of the box count."""
    part = box.clipped(WHOLE).of(image)
    mask = None if marked is None else cv2.resize(marked.view(np.uint8), size_of(part))
    histogram = cv2.calcHist([part], [0, 1, 2], mask, [5, 5, 5], [0, 256] * 3).ravel()
    return histogram / max(histogram.sum(), 1)


def likeness(first: Array, second: Array) -> float:
    """0..1, by Bhattacharyya's coefficient."""
    return float(np.sqrt(first * second).sum())


def sizes_apart(first: Box, second: Box) -> float:
    """How far one box is from another: their offset in their own sizes, plus the log of their ratio."""
    across = abs(first.centre[0] - second.centre[0]) / max(first.width, second.width)
    down = abs(first.centre[1] - second.centre[1]) / max(first.height, second.height)
    return float(np.hypot(across, down) + abs(np.log((first.area + 1e-9) / (second.area + 1e-9))) / 2)
