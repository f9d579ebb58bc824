"""Tells two fields woven into one picture from a progressive picture. Pictures are uint8 gray, with every row."""

import cv2
import numpy as np

from .arrays import Array

_MOVED_LEVELS = 12
_LEAST_MOVING = 0.001  # Of the picture.
_PROGRESSIVE = 0.8  # Roughness between neighbouring rows, over that between rows of one field.
_LOPSIDED, _EXPLAINED = 1.2, 0.2
_TOOTH_LEVELS, _LEAST_TEETH = 6, 0.04  # The latter is of what moves.


def looks_combed(gray: Array) -> bool:
    """Whether a single picture has the teeth of a comb. Fine stripes pass for them too."""
    return cv2.countNonZero(_teeth(gray)) > 0.002 * gray.size


def combed_where_moving(gray: Array, neighbour: Array) -> bool | None:
    """Judged against the frame before or after. None where too little moves, or the evidence is weak."""
    moving = cv2.threshold(cv2.absdiff(gray, neighbour)[2:-2], _MOVED_LEVELS, 1, cv2.THRESH_BINARY)[1]
    if cv2.countNonZero(moving) < _LEAST_MOVING * moving.size:
        return None
    near, far = (_mean(_roughness(gray, gray, reach), moving) + 0.5 for reach in (1, 2))
    if near < _PROGRESSIVE * far or _scrolls_by_odd_rows(gray, neighbour):
        return False
    # One of the neighbour's fields is next in time to one of ours, and the other is three fields away.
    rewoven = _roughness(gray, neighbour, 1)
    closer, farther = sorted(_mean(rewoven[parity::2], moving[parity::2]) + 0.5 for parity in (0, 1))
    has_teeth = _mean(_teeth(gray), moving) > _LEAST_TEETH
    if has_teeth and (farther > _LOPSIDED * closer or near > 2 * far):
        return True
    return False if closer > 1.5 * near else None


def _mean(levels: Array, where: Array) -> float:
    """OpenCV's own mean is forty times slower under a mask."""
    return cv2.norm(levels, cv2.NORM_L1, where) / max(cv2.countNonZero(where), 1)


def _scrolls_by_odd_rows(gray: Array, neighbour: Array) -> bool:
    """As credits may. Their thin lines then hop between the fields, just as a comb's teeth do."""
    changes = [cv2.norm(gray[3:-3], neighbour[3 + rows :][: len(gray) - 6], cv2.NORM_L1) for rows in (0, -3, -1, 1, 3)]
    return min(changes[1:]) < _EXPLAINED * changes[0]


def _teeth(gray: Array) -> Array:
    """1 amid three rows that each differ more from their neighbours than from their own field. A thin line does not."""
    excess = cv2.subtract(_roughness(gray, gray, 1), _roughness(gray, gray, 2))
    return cv2.erode(cv2.threshold(excess, _TOOTH_LEVELS, 1, cv2.THRESH_BINARY)[1], np.ones((3, 1), np.uint8))


def _roughness(outer: Array, middle: Array, reach: int) -> Array:
    """How far each row of `middle` lies from the mean of the rows of `outer` that are `reach` above and below it."""
    rows = len(outer)
    above = outer[2 - reach : rows - 2 - reach]
    below = outer[2 + reach : rows - 2 + reach]
    return cv2.absdiff(cv2.addWeighted(above, 0.5, below, 0.5, 0), middle[2:-2])
