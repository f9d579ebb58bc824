"""Finds slides and computer screens: rectangles of one flat colour with fine print on them."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Array, size_of
from .box import WHOLE, Box
from .subjects import parts_of

_SAME_LEVELS = 3
_DARK_PAPER = 110
_LEAST_PAPER = 0.15  # Of the picture.
_INK_LEVELS, _LEAST_INK, _LEAST_STROKES = 40, 0.012, 25
_EDGE_LEVELS, _EDGE_SHARE = 4, 0.6
_CHANGED_LEVELS, _MOST_CHANGE = 25, 0.25


def screen_in(gray: Array, people: Sequence[Box]) -> Box | None:
    """A wall is flat too, but bears no print; so people's outlines are not counted as any."""
    counts = np.convolve(np.bincount(gray[::2, ::2].ravel(), minlength=256), np.ones(3), "same")
    if counts.max() < _LEAST_PAPER * gray.size / 4:
        return None
    paper = cv2.absdiff(gray, np.full_like(gray, counts.argmax())) <= _SAME_LEVELS
    for person in people:
        person.clipped(WHOLE).of(paper)[:] = False
    closed = cv2.morphologyEx(paper.view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    if not (sheets := parts_of(closed, 0.5, _LEAST_PAPER)) or sheets[0].marked.mean() < 0.6:
        return None
    box, stroke = sheets[0].box, np.ones((5, 5), np.uint8)
    finds_strokes = cv2.MORPH_BLACKHAT if counts.argmax() > _DARK_PAPER else cv2.MORPH_TOPHAT
    ink = cv2.morphologyEx(gray, finds_strokes, stroke) > _INK_LEVELS
    ink &= cv2.blur(paper.view(np.uint8) * np.uint8(255), (9, 9)) > 70  # Print lies amid paper; texture does not.
    for person in people:
        person.clipped(WHOLE).of(ink)[:] = False
    printed = np.ascontiguousarray(box.of(ink))
    strokes = cv2.connectedComponents(printed.view(np.uint8))[0]
    return box if printed.mean() > _LEAST_INK and strokes > _LEAST_STROKES else None


def local_change(gray: Array, before: Array, people: Sequence[Box]) -> Box | None:
    """None where nothing has changed, or where a whole page has."""
    changed = cv2.absdiff(gray, before) > _CHANGED_LEVELS
    for person in people:
        person.clipped(WHOLE).of(changed)[:] = False
    parts = parts_of(cv2.dilate(changed.view(np.uint8), np.ones((9, 9), np.uint8)), 0.5, 0)
    return parts[0].box if parts and sum(part.box.area for part in parts) < _MOST_CHANGE else None


def panel_around(gray: Array, face: Box) -> Box:
    """Out to the nearest straight edges with one flat colour beyond them, or else to the picture's own."""
    x, y, width, height = face.grown(0.3 * face.width, 0.3 * face.height).clipped(WHOLE).pixels(size_of(gray))
    rows, columns = gray[y : y + height].T.astype(np.float32), gray[:, x : x + width].astype(np.float32)
    middle_x, middle_y = x + width // 2, y + height // 2
    left, right = middle_x - _reach(rows[middle_x::-1], width) + 1, middle_x + _reach(rows[middle_x:], width)
    top, bottom = middle_y - _reach(columns[middle_y::-1], height) + 1, middle_y + _reach(columns[middle_y:], height)
    return Box(left / len(rows), top / len(columns), right / len(rows), bottom / len(columns))


def _reach(lines: Array, face: int) -> int:
    """How many of the lines, which lead away from a face's middle, lie inside its panel."""
    is_flat = np.ptp(lines, axis=1) <= _SAME_LEVELS
    for place in np.flatnonzero(is_flat[:-1] & is_flat[1:]).tolist():
        # The line just before the flat ones may be a mix of both sides.
        if place > max(face / 4, 2) and (np.abs(lines[place - 2] - lines[place]) > _EDGE_LEVELS).mean() > _EDGE_SHARE:
            return place - 1
    return len(lines)
