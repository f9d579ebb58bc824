"""The separate parts of a map."""

from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Array
from .box import Box

_SPECK = 0.0005


@dataclass(frozen=True, eq=False)
class Part:
    box: Box
    share: float
    """Of the picture."""
    level: float
    """The map's mean over it."""
    marked: Array
    """Which pixels of its box are its own."""


def parts_of(values: Array, threshold: float, smallest: float = _SPECK) -> list[Part]:
    """Each connected part above the threshold, largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((values > threshold).view(np.uint8))
    (height, width), parts = values.shape, []
    for label, (x, y, across, down, area) in enumerate(stats.tolist()):
        if label and area >= smallest * values.size:
            marked = labels[y : y + down, x : x + across] == label
            level = cv2.mean(values[y : y + down, x : x + across], marked.view(np.uint8))[0]
            box = Box(x / width, y / height, (x + across) / width, (y + down) / height)
            parts.append(Part(box, area / values.size, round(level, 3), marked))
    return sorted(parts, key=lambda part: -part.share)
