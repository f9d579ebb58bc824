"""How far a map can be trusted, from the map alone."""

import cv2
import numpy as np

from .arrays import Array, ramp

_DECIDED = 0.55, 0.95  # A map's mean level, weighted by itself: of a guess, and of a sure outline.
_STEADY = 0.2, 0.85  # Its overlap with the map before.


def certainty(saliency: Array, before: Array | None) -> float:
    """Low where the map is half-hearted, as on scenery or between candidates, or unlike the one `before`."""
    total = cv2.sumElems(saliency)[0] + 1e-3
    decided = ramp(cv2.norm(saliency, cv2.NORM_L2SQR) / total, *_DECIDED)
    if before is None:
        return decided
    shared = cv2.sumElems(cv2.min(saliency, before))[0]
    return decided * float(np.sqrt(ramp(shared / (total + cv2.sumElems(before)[0] - shared), *_STEADY)))
