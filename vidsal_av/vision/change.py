"""How much one picture differs from another, for finding cuts."""

import cv2
import numpy as np

from .arrays import Array
from .flow import dense_flow, warp

_CONTRAST_FLOOR = 6  # Gray levels; keeps noise in flat pictures from counting as change.


def plain_change(first: Array, second: Array) -> float:
    """Mean difference of two RGB thumbnails, in units of their contrast."""
    contrast = (cv2.meanStdDev(first)[1].mean() + cv2.meanStdDev(second)[1].mean()) / 2
    return float(cv2.norm(first, second, cv2.NORM_L1) / first.size / (contrast + _CONTRAST_FLOOR))


def unexplained_change(first: Array, second: Array) -> float:
    """What is left of the change after allowing for motion and for a change of exposure."""
    gain = np.clip((first.std() + 1) / (second.std() + 1), 0.5, 2)
    relit = cv2.addWeighted(second, gain, second, 0, first.mean() - gain * second.mean())
    return min(_after_motion(first, second), _after_motion(first, relit) * 1.25)


def _after_motion(first: Array, second: Array) -> float:
    grays = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (first, second)]
    # Smooth flow follows pans and subjects, but cannot bend one scene into another.
    changes = [plain_change(first, warp(second, cv2.blur(dense_flow(grays[0], grays[1]), (15, 15))))]
    if min(first.shape[:2]) >= 8:
        (x, y), _ = cv2.phaseCorrelate(*(gray.astype(np.float32) for gray in grays))
        height, width = grays[0].shape
        if abs(x) < width / 3 and abs(y) < height / 3:  # A whip pan, too far for flow.
            x, y = round(x), round(y)
            before = first[max(-y, 0) : height - max(y, 0), max(-x, 0) : width - max(x, 0)]
            after = second[max(y, 0) : height - max(-y, 0), max(x, 0) : width - max(-x, 0)]
            changes.append(plain_change(before, after))
    return min(changes)
