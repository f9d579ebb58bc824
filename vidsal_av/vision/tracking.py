"""Follows a small patch from picture to picture."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from .arrays import Array, size_of

_PATCH = 0.045  # Half a patch's side, as a share of the long side.
_REACH = 0.12  # How far it is sought.
_LEARNING = 0.15
_FOUND = 0.5  # The best match's error, at most, beside the usual one.
_SAME_COLOUR = 40  # Levels.
_SURROUNDINGS = 0.04  # The weight of what has another colour.


def track_point(pictures: Iterable[Array], place: tuple[float, float]) -> Iterator[tuple[float, float]]:
    """Where the thing at that place of the first picture is in each, in shares. While it is hidden it stays put."""
    template = None
    for picture in pictures:
        size = np.array(size_of(picture))
        half, reach = (max(round(share * size.max()), 2) for share in (_PATCH, _REACH))
        side = (2 * half + 1,) * 2
        centre = np.multiply(place, size).tolist()
        if template is None:
            template = cv2.getRectSubPix(picture, side, centre, patchType=cv2.CV_32F)
            weights = _weights(template)
        else:
            around = cv2.getRectSubPix(picture, (2 * (half + reach) + 1,) * 2, centre, patchType=cv2.CV_32F)
            errors = cv2.matchTemplate(around, template, cv2.TM_SQDIFF, mask=weights)
            far = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]) / reach
            least, _, best, _ = cv2.minMaxLoc((errors + 1) * (1 + far**2))
            if least < _FOUND * np.median(errors):
                centre = np.clip(np.add(centre, best) - reach, 0, size - 1).tolist()
                template += _LEARNING * (cv2.getRectSubPix(picture, side, centre, patchType=cv2.CV_32F) - template)
                place = centre[0] / size[0], centre[1] / size[1]
        yield float(place[0]), float(place[1])


def _weights(patch: Array) -> Array:
    """The middle and what has its colour count most, since around a small thing the patch is mostly background."""
    half = len(patch) // 2
    bell = cv2.getGaussianKernel(len(patch), 0.45 * half, cv2.CV_32F)
    differences = np.square(patch - patch[half, half]).reshape(*patch.shape[:2], -1).sum(axis=2)
    return np.sqrt(bell @ bell.T * (np.exp(differences / -(_SAME_COLOUR**2)) + _SURROUNDINGS)).astype(np.float32)
