"""The map at full size, with the picture's own edges."""

import cv2
import numpy as np

from ..media.planes import depth, planes
from ..vision.arrays import Array, Size, resize, size_of
from ..vision.box import Box
from ..vision.guided import guided_filter, steepen
from . import Analysed


def matte(frame: Analysed, size: Size, contrast: float = 1) -> Array:
    """Float32 saliency, 0..1, at `size`. Only the part around the subject is worked on."""
    result = np.zeros(size[::-1], np.float32)
    box = Box.around(cv2.dilate(frame.map, np.ones((7, 7), np.uint8)) > 0)
    if box is None:
        return result
    values, part = box.of(frame.map), box.of(result)
    brightness = resize(box.of(planes(frame.source)[0]), size_of(part))
    guide = brightness * np.float32(1 / (2 ** depth(frame.source) - 1))
    coarse = resize(guide, (2 * values.shape[1], 2 * values.shape[0])) if part.size > 4 * values.size else guide
    coarse = resize(coarse, size_of(values))
    part[:] = steepen(guided_filter(values, guide, coarse, 1, 1e-3), contrast)
    return result
