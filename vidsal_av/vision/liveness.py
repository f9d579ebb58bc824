"""Tells a living face from a picture of one. However a picture is moved, it can be laid back on itself."""

from collections import deque
from math import exp, sqrt

import cv2
import numpy as np

from .arrays import Array
from .every import Every

_SIDE = 32  # Pixels at which crops are compared.
_MARGIN = 7  # Pixels of that around the eyes, nose and mouth.
_BLUR = 1.3  # Pixels. It hides how the crops were sampled.
_LOOKS_PER_SECOND = 4
_SURE_LOOKS_PER_SECOND = 0.7  # A face that is plainly alive is looked at only so often.
_REMEMBERED = 4  # Each crop is compared with the one that was taken so many looks before.
# What each change adds to the logit. A filmed picture and a person who keeps still both give the middle ones.
_CHANGES = (0.012, 0.03, 0.048, 0.08, 0.16)
_GAINS = (-1.5, -0.7, 0.0, 0.3, 3.0)
_STIRRING = 0.06  # After such a change, having kept still is no longer held against a face.
_FIRST_LOGIT = 3.5  # Most faces in video are alive.
_LEAST_LOGIT = -4.0
_SURE_LOGIT = 10.0
_MOST_LOGIT = 20.0  # The higher, the longer a person may keep still.
_ALIGNING = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-4
_UNMASKED = np.ones((_SIDE, _SIDE), np.uint8)


class Liveness:
    """Gathers the evidence of one face's crops over time."""

    def __init__(self) -> None:
        self._crops: deque[Array] = deque(maxlen=_REMEMBERED)
        self._logit = _FIRST_LOGIT
        self._clock = Every(_LOOKS_PER_SECOND)

    @property
    def chance(self) -> float:
        return 1 / (1 + exp(-self._logit))

    def see(self, time: float, crop: Array) -> None:
        """`crop` is square, gray and float32, with the face in its middle two thirds."""
        if not self._clock.is_due(time):
            return
        small = cv2.resize(crop, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        if self._crops:
            changed = change(self._crops[0], small)
            if changed > _STIRRING:
                self._logit = max(self._logit, 0)
            step = float(np.interp(changed, _CHANGES, _GAINS))
            self._logit = min(max(self._logit + step, _LEAST_LOGIT), _MOST_LOGIT)
        self._crops.append(small)
        self._clock.per_second = _SURE_LOOKS_PER_SECOND if self._logit > _SURE_LOGIT else _LOOKS_PER_SECOND


def change(before: Array, after: Array) -> float:
    """Gives the share of the face's contrast that moving a flat picture and changing its exposure cannot explain."""
    before, after = cv2.GaussianBlur(before, (0, 0), _BLUR), cv2.GaussianBlur(after, (0, 0), _BLUR)
    place = np.array([[1, 0, _MARGIN], [0, 1, _MARGIN]], np.float32)
    middle = before[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    try:
        correlation, _ = cv2.findTransformECC(middle, after, place, cv2.MOTION_AFFINE, _ALIGNING, _UNMASKED, 1)
    except cv2.error:  # The two have nothing in common.
        return 1
    return sqrt(max(1 - correlation**2, 0))
