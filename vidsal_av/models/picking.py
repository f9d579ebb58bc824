"""Tells the network which person is wanted."""

from collections.abc import Sequence

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, Size

type Spot = tuple[float, float, float]
"""The x, y and size of a face in pixels. Any other place on a person has a size of 0."""
_LEAST_RADIUS = 7  # Pixels. The network sees this map at an eighth of its size.


def pick_map(size: Size, wanted: Sequence[Spot], unwanted: Sequence[Spot]) -> Array:
    """The network's input `pick`: discs of 1 on those who are wanted, and of -1 on the others."""
    pick = np.zeros(size[::-1], np.float32)
    for level, spots in ((-1, unwanted), (1, wanted)):
        for x, y, face_size in spots:
            cv2.circle(pick, (round(x), round(y)), max(round(face_size / 2), _LEAST_RADIUS), level, cv2.FILLED)
    return pick
