"""The print on slides and computer screens, and the edges of pictures inside pictures."""

import cv2
import numpy as np

from .arrays import Array, size_of
from .box import WHOLE, Box
from .subjects import parts_of

_INK_LEVELS = 24
_BOLD_LEVELS = 110
_CHANGED_LEVELS = 25
_RULE_PIXELS = 25  # A straight line of this length is a border or a grid, not print.
_GAPS = np.ones((7, 11), np.uint8)  # Between the lines and the words of one block.
_BAR_ENDS = (0.12, 0.24, 0.92)  # Menus, ribbons and task bars lie beyond these shares of the height.
_WEIGHT_BY_HEIGHT = ((0.1, 0.3, 0.88, 0.93), (0.1, 1, 1, 0.1))
_ACTIVE_SHARE = 0.75  # Of the whole, which the blocks in use share by their change alone.
_PLAIN_ACTIVITY = 40  # Changed pixels. With this many, half of that share is given.
_EDGE_REACH = 0.03  # Of the long side: how far a rough box may be from the true edge.
_EDGE_LEVELS = 8


def print_in(gray: Array) -> Array:
    """The pixels with fine detail, as letters, charts and photographs have."""
    detail = (cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > _INK_LEVELS).view(np.uint8)
    across, down = (cv2.absdiff(gray, np.roll(gray, 1, axis)) > _INK_LEVELS // 2 for axis in (1, 0))
    rules = [
        cv2.morphologyEx((detail & ~edges).view(np.uint8), cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for edges, shape in ((across, (1, _RULE_PIXELS)), (down, (_RULE_PIXELS, 1)))
    ]
    return detail > cv2.dilate(cv2.max(rules[0], rules[1]), np.ones((3, 3), np.uint8))


def changed_in(gray: Array, before: Array) -> Array:
    return cv2.absdiff(gray, before) > _CHANGED_LEVELS


def blocks_of_print(gray: Array, ink: Array, activity: Array) -> list[tuple[Box, float]]:
    """Each block with its share of the print and the activity, the greatest first."""
    joined = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_CLOSE, _GAPS)
    rows = (np.arange(len(ink)) + 0.5) / len(ink)
    # Bars span the screen, and would join all else.
    joined[np.searchsorted(rows, _BAR_ENDS).clip(max=len(ink) - 1)] = 0
    by_height = np.interp(rows, *_WEIGHT_BY_HEIGHT)[:, None]
    weights, activity = ink * by_height, activity * by_height * joined
    # A heading lies where a menu would, but its letters are so large that they keep their contrast when blurred.
    weights += ink & (
        cv2.morphologyEx(cv2.blur(gray, (3, 3)), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > _BOLD_LEVELS
    )
    in_use = _ACTIVE_SHARE * activity / (activity.sum() + _PLAIN_ACTIVITY)
    weights = in_use + (1 - in_use.sum()) * weights / max(weights.sum(), 1)
    blocks = [(part.box, float(part.box.of(weights)[part.marked].sum())) for part in parts_of(joined, 0.5)]
    total = sum(weight for _, weight in blocks) + 1e-9
    return sorted(((box, weight / total) for box, weight in blocks), key=lambda block: -block[1])


def snapped_to_edges(rough: Box, gray: Array) -> Box:
    """Each side moves to the longest straight edge that is near it, or to the picture's own."""
    x, y, width, height = rough.clipped(WHOLE).pixels(size_of(gray))
    reach = round(_EDGE_REACH * max(gray.shape))
    left, right = (_nearest_edge(gray[y : y + height].T, place, reach) for place in (x, x + width))
    top, bottom = (_nearest_edge(gray[:, x : x + width], place, reach) for place in (y, y + height))
    snapped = Box(left, top, right, bottom)
    return snapped if snapped.area else rough


def _nearest_edge(lines: Array, place: int, reach: int) -> float:
    """As a share of the lines."""
    first, last = max(place - reach, 1), min(place + reach, len(lines) - 1)
    steps = (cv2.absdiff(lines[first : last + 1], lines[first - 1 : last]) > _EDGE_LEVELS).mean(axis=1)
    if steps.max() < 0.6 and not reach < place < len(lines) - reach:
        return float(place > reach)
    return (first + int(steps.argmax())) / len(lines)
