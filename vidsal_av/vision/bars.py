"""Black bars: telling them from a dark scene."""

import numpy as np

from .arrays import Array, size_of
from .box import Box

_BLACK = 14  # The brightest gray level of a bar, with room for compression noise.
_LIT = 24
_THINNEST = 0.012


def picture_area(gray: Array) -> Box:
    """The part between the bars.

    Bars are black, come in pairs of like size, and end in a straight edge along which much of the
    picture is lit. Darkness that fades into a scene, or surrounds a subject, has no such edge.
    """
    height, width = gray.shape
    top, bottom = _between_bars(gray)
    left, right = _between_bars(gray[top:bottom].T)
    if left:  # Side bars hide how much of a row is lit.
        top, bottom = _between_bars(gray[:, left:right])
    return Box(left / width, top / height, right / width, bottom / height)


def _between_bars(gray: Array) -> tuple[int, int]:
    rows = len(gray)
    if gray[0].sum() > _BLACK * gray.shape[1] or gray[-1].sum() > _BLACK * gray.shape[1]:
        return 0, rows
    shown = np.flatnonzero((gray > _BLACK).mean(axis=1) > 0.02)
    if len(shown) < 0.2 * rows:
        return 0, rows
    top, bottom = int(shown[0]), int(rows - 1 - shown[-1])
    step = max(1, rows // 200)
    edges = gray[min(top + step, rows - 1)], gray[max(rows - 1 - bottom - step, 0)]
    lit = [(edge > _LIT).mean() for edge in edges]
    if min(top, bottom) < max(1, _THINNEST * rows):
        return 0, rows
    if abs(top - bottom) <= 0.02 * rows + 1 and max(lit) > 0.5 and min(lit) > 0.15:
        return top, rows - bottom
    return (top, rows - bottom) if min(lit) > 0.9 and abs(top - bottom) < 0.1 * rows else (0, rows)


def bars_hold(gray: Array, area: Box) -> bool:
    """Whether what lies outside `area` is still black. A caption or logo in a bar does not end it."""
    x, y, width, height = area.pixels(size_of(gray))
    bars = gray[: max(y - 1, 0)], gray[y + height + 1 :], gray[:, : max(x - 1, 0)], gray[:, x + width + 1 :]
    lit = [np.count_nonzero(bar > _LIT) / bar.size for bar in bars if bar.size]
    return not lit or bool(max(lit) < 0.25 and min(lit) < 0.02)
