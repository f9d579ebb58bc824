"""Black bars: telling them from a dark scene."""

import numpy as np

from .arrays import Array, quantile, size_of
from .box import Box

_DARKEST_GRAY = 24  # The brightest level of a bar. A mix-up of ranges turns black into 16.
_NOISE, _LIT = 14, 24  # In a black bar: what compression leaves, and what is plainly picture.
_GRAY_NOISE = 8  # Over a gray bar's own level.
_LEAST_MARK = 0.002  # Of a bar.
_THINNEST = 0.012
_TALLEST_MARK = 0.14  # Of the picture: two lines of subtitles, or a logo.


def picture_area(gray: Array) -> Box:
    """The part between the bars.

    Bars are black or nearly, come in pairs of like size, and end in a straight edge along which much of the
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
    level = int(max(quantile(gray[0], 0.5), quantile(gray[-1], 0.5)))
    if level > _DARKEST_GRAY:
        return 0, rows
    lit_shares = (gray > max(_NOISE, level + _GRAY_NOISE)).mean(axis=1)
    shown = _without_marks(np.flatnonzero(lit_shares > 0.02), lit_shares)
    if len(shown) < 0.2 * rows:
        return 0, rows
    top, bottom = int(shown[0]), int(rows - 1 - shown[-1])
    step = max(1, rows // 200)
    edges = gray[min(top + step, rows - 1)], gray[max(rows - 1 - bottom - step, 0)]
    lit = [(edge > _lit_level(level)).mean() for edge in edges]
    if min(top, bottom) < max(1, _THINNEST * rows):
        return 0, rows
    if abs(top - bottom) <= 0.02 * rows + 1 and max(lit) > 0.5 and min(lit) > 0.15:
        return top, rows - bottom
    return (top, rows - bottom) if min(lit) > 0.9 and abs(top - bottom) < 0.1 * rows else (0, rows)


def _lit_level(bar_level: int) -> int:
    return max(_LIT, bar_level + 2 * _GRAY_NOISE)


def _without_marks(shown: Array, lit_shares: Array) -> Array:
    """The rows of the picture proper. A subtitle or logo is a short, sparse run of rows that lies apart from it."""
    runs = np.split(shown, np.flatnonzero(np.diff(shown) > 1) + 1)
    solid = [run for run in runs if len(run) > _TALLEST_MARK * len(lit_shares) or lit_shares[run].max(initial=0) > 0.8]
    return np.concatenate(solid) if solid else shown


def _lit_shares(gray: Array, area: Box) -> list[float]:
    """How much of each bar is lit."""
    x, y, width, height = area.pixels(size_of(gray))
    sides = gray[: max(y - 1, 0)], gray[y + height + 1 :], gray[:, : max(x - 1, 0)], gray[:, x + width + 1 :]
    return [np.count_nonzero(_lit(bar)) / bar.size for bar in sides if bar.size]


def _lit(bar: Array) -> Array:
    return bar > _lit_level(min(int(quantile(bar[::2, ::2], 0.3)), _DARKEST_GRAY))


def bars_hold(gray: Array, area: Box) -> bool:
    """Whether what lies outside `area` is still dark. Captions and logos in the bars do not end them."""
    lit = _lit_shares(gray, area)
    return not lit or (max(lit) < 0.3 and min(lit) < 0.06)


def marks_in_bars(gray: Array, area: Box) -> tuple[Box, ...]:
    """Around what is lit in each bar."""
    line = 1.5 / gray.shape[1], 1.5 / gray.shape[0]  # Where a bar ends, its pixels are mixed with the picture's.
    inner = area.grown(*line)
    bars = Box(0, 0, 1, inner.top), Box(0, inner.bottom, 1, 1), Box(0, 0, inner.left, 1), Box(inner.right, 0, 1, 1)
    marks = []
    for bar in (each for each in bars if each.area):
        lit = _lit(bar.of(gray))
        if lit.mean() > _LEAST_MARK and (mark := Box.around(lit)):
            marks.append(mark.within(bar).rounded())
    return tuple(marks)
