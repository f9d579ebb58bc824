"""How much one picture differs from another, for finding cuts."""

from collections.abc import Iterator

import cv2
import numpy as np

from .arrays import Array
from .flow import dense_flow, warp

_CONTRAST_FLOOR = 6  # Gray levels; keeps noise in flat pictures from counting as change.
_DETAIL_WEIGHT = 1.1
_LIT, _MOST_LIFT = 90, 0.4  # A mean level; and the least power that levels are raised to.


def _brightened(first: Array, second: Array) -> tuple[Array, Array]:
    """Both with their shadows lifted alike, lest a few bright lights outweigh all else in a dark scene."""
    mean = max(cv2.mean(first)[1], cv2.mean(second)[1], 1)
    if mean >= _LIT:
        return first, second
    power = max(np.log(_LIT / 255) / np.log(mean / 255), _MOST_LIFT)
    curve = (255 * np.linspace(0, 1, 256) ** power).round().astype(np.uint8)
    return cv2.LUT(first, curve), cv2.LUT(second, curve)


def plain_change(first: Array, second: Array) -> float:
    """Mean difference of two RGB thumbnails, in units of their contrast."""
    return _difference(*_brightened(first, second))


def _difference(first: Array, second: Array) -> float:
    contrast = (cv2.meanStdDev(first)[1] + cv2.meanStdDev(second)[1]).sum() / 6
    return float(cv2.norm(first, second, cv2.NORM_L1) / first.size / (contrast + _CONTRAST_FLOOR))


def unexplained_change(first: Array, second: Array) -> float:
    """What is left of the change after allowing for motion and for a change of light."""
    first, second = _brightened(first, second)
    gain = np.clip((first.std() + 1) / (second.std() + 1), 0.5, 2)
    relit = cv2.addWeighted(second, gain, second, 0, first.mean() - gain * second.mean())
    pairs = [*_aligned(first, second), *_aligned(first, relit)]
    # A flash lights a scene unevenly, but leaves its details where they were.
    return min(min(_difference(*pair), _DETAIL_WEIGHT * (1 - _shared_detail(*pair))) for pair in pairs)


def _aligned(first: Array, second: Array) -> Iterator[tuple[Array, Array]]:
    """The pair, brought together in each way that motion could explain."""
    gray, other = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (first, second))
    # Smooth flow follows pans and subjects, but cannot bend one scene into another.
    yield first, warp(second, cv2.blur(dense_flow(gray, other), (15, 15)))
    height, width = gray.shape
    if min(height, width) >= 8:
        x, y = map(round, cv2.phaseCorrelate(gray.astype(np.float32), other.astype(np.float32))[0])
        if abs(x) < width / 3 and abs(y) < height / 3:  # A whip pan, too far for flow.
            yield _shifted(first, -x, -y), _shifted(second, x, y)


def _shifted(image: Array, x: int, y: int) -> Array:
    return image[max(y, 0) : image.shape[0] + min(y, 0), max(x, 0) : image.shape[1] + min(x, 0)]


def _shared_detail(first: Array, second: Array) -> float:
    """The correlation of what is left of two pictures without their smooth shading."""
    ours, theirs = (image - cv2.blur(image.astype(np.float32), (7, 7)) for image in (first, second))
    return float(np.vdot(ours, theirs) / (np.linalg.norm(ours) * np.linalg.norm(theirs) + ours.size))
