"""The map at full size, with the picture's own edges."""

import cv2
import numpy as np

from ..media.planes import depth, planes
from ..vision.arrays import Array, Size, resize, size_of
from ..vision.box import Box
from ..vision.guided import guided_filter, steepen
from . import Analysed

_SOFTNESS = 5e-4


def matte(frame: Analysed, size: Size, contrast: float = 1) -> Array:
    """Float32 saliency, 0..1, at `size`. Only the part around the subject is worked on."""
    result = np.zeros(size[::-1], np.float32)
    box = Box.around(cv2.dilate(frame.map, np.ones((7, 7), np.uint8)) > 0)
    if box is None:
        return result
    values, part = box.of(frame.map), box.of(result)
    unit = np.float32(1 / (2 ** depth(frame.source) - 1))
    guides = [resize(box.of(plane), size_of(part)) * unit for plane in planes(frame.source)[:3]]
    part[:] = steepen(guided_filter(values, guides, size_of(values), 1, _SOFTNESS), contrast)
    return result
