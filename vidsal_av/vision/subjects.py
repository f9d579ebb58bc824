"""The separate subjects in a map."""

import cv2
import numpy as np

from .arrays import Array
from .box import Box

_SPECK = 0.0005  # Of the picture.


def subject_boxes(saliency: Array, threshold: float) -> list[tuple[Box, float]]:
    """A box and the mean saliency for each connected part above the threshold, largest first."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats((saliency > threshold).view(np.uint8))
    totals, (height, width) = np.bincount(labels.ravel(), saliency.ravel()), saliency.shape
    parts = sorted(zip(stats[1:].tolist(), totals[1:count], strict=True), key=lambda part: -part[0][4])
    return [
        (Box(x / width, y / height, (x + across) / width, (y + down) / height), round(float(total / area), 3))
        for (x, y, across, down, area), total in parts
        if area >= _SPECK * saliency.size
    ]
