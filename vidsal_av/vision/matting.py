"""Alpha at a picture's full size, from a small mask.

Near the mask's edge a pixel is a mix of the colours just inside and just outside it, and its place on the line between
the two is its alpha. Those colours change slowly, so they are found at the mask's size, and only the last step is done
for every pixel. Where the two are too alike to tell apart, the mask's own outline stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Array, resize, size_of
from .jit import compiled, inlined

OUTSIDE, EDGE, INSIDE = 0, 1, 2
_SURELY_OUT, _SURELY_IN = 0.08, 0.92
_NEAR_CELLS, _FAR_CELLS = 7, 25  # The widths over which each side's colour is averaged.
_CHROMA_WEIGHT = 2.5  # Shading changes brightness, and hardly changes hue.
_CLUTTER, _NOISE = 2.0, 3e-4  # What the two sides' own variance, and noise, take from trust in their colours.
_OUTLINE_CONTRAST = 5
_FAINT = 0.08  # Alpha nearer than this to 0 or 1 is noise.
_STEADYING, _CHANGED = 0.8, 0.035  # The share of its last alpha that a pixel keeps, until it changes by this much.


@dataclass(frozen=True)
class Edge:
    """All at the mask's size, in values from 0 to 1."""

    states: Array
    """OUTSIDE, EDGE or INSIDE."""
    front: Array
    back: Array
    """(height, width, 3): the colours of the subject and of the background."""
    terms: Array
    """(height, width, 6): the slopes and offset of alpha by colour, its trust, and the mask."""


def edge_of(mask: Array, planes: Sequence[Array], peak: int, is_rgb: bool) -> Edge:
    small = cv2.merge([resize(plane, size_of(mask)) for plane in planes]) * np.float32(1 / peak)
    near = np.ones((3, 3), np.uint8)
    lowest, highest = cv2.erode(mask, near), cv2.dilate(mask, near)
    states = (highest > _SURELY_OUT).view(np.uint8) + (lowest > _SURELY_IN).view(np.uint8)
    weights = np.array([1, 1, 1] if is_rgb else [1, _CHROMA_WEIGHT, _CHROMA_WEIGHT], np.float32)
    moments = np.dstack([small, cv2.transform(small * small, weights[None])])
    front, back = (_spread(moments, (states == state).astype(np.float32)) for state in (INSIDE, OUTSIDE))
    return Edge(states, front[..., :3], back[..., :3], _terms(states, front, back, weights, mask))


def _spread(values: Array, known: Array) -> Array:
    """Everywhere, the mean of the known values nearby; or of those farther off, where none are near."""
    half = max(known.shape[1] // 2, 1), max(known.shape[0] // 2, 1)  # The means are smooth, so this is as good.
    weighted = cv2.multiply(values, cv2.merge([known] * values.shape[2]))
    sums, weights = (
        cv2.scaleAdd(cv2.blur(each, (_FAR_CELLS // 2 | 1,) * 2), 0.02, cv2.blur(each, (_NEAR_CELLS // 2 | 1,) * 2))
        for each in (resize(weighted, half), resize(known, half))
    )
    means = (sums + np.float32(1e-6) * resize(values, half)) / (weights + np.float32(1e-6))[..., None]
    return cv2.resize(means, size_of(known))


@compiled
def _terms(states: Array, front: Array, back: Array, weights: Array, mask: Array) -> Array:
    """The last channel of `front` and `back` is the mean of the colours' weighted squares."""
    terms = np.zeros((*states.shape, 6), np.float32)
    for y in range(states.shape[0]):
        for x in range(states.shape[1]):
            apart = np.float32(1e-6)
            variance = front[y, x, 3] + back[y, x, 3]
            for channel in range(3):
                apart += weights[channel] * (front[y, x, channel] - back[y, x, channel]) ** 2
                variance -= weights[channel] * (front[y, x, channel] ** 2 + back[y, x, channel] ** 2)
            trust = apart / (apart + _CLUTTER * max(variance, 0) + _NOISE)
            for channel in range(3):  # Stored times the trust, so that they can be interpolated.
                slope = trust * weights[channel] * (front[y, x, channel] - back[y, x, channel]) / apart
                terms[y, x, channel] = slope
                terms[y, x, 3] -= slope * back[y, x, channel]
            terms[y, x, 4], terms[y, x, 5] = trust, mask[y, x]
    return terms


@compiled
def _cells(count: int, cells: int) -> tuple[Array, Array, Array, Array]:
    """For each of `count` pixels: its own cell, the two cells that it lies between, and how far it is to the second."""
    place = np.minimum(np.maximum((np.arange(count) + 0.5) * cells / count - 0.5, 0), cells - 1)
    before = place.astype(np.int32)
    return (
        (place + 0.5).astype(np.int32),
        before,
        np.minimum(before + 1, cells - 1),
        (place - before).astype(np.float32),
    )


@inlined
def _run_end(states: Array, cell: int) -> int:
    """The first cell after `cell` that is of another state."""
    end = cell + 1
    while end < len(states) and states[end] == states[cell]:
        end += 1
    return end


@inlined
def _mix_rows(row: Array, table: Array, above: int, below: int, down: float, first: int, end: int) -> None:
    """Interpolates the cells from `first` to `end` down the picture, so that each pixel need only do so across."""
    for cell in range(max(first - 1, 0), min(end + 1, len(row))):
        for channel in range(row.shape[1]):
            upper = table[above, cell, channel]
            row[cell, channel] = upper + down * (table[below, cell, channel] - upper)


@inlined
def _between(row: Array, left: int, across: float, channel: int) -> float:
    return row[left, channel] + across * (row[min(left + 1, len(row) - 1), channel] - row[left, channel])


@compiled
def alpha_of(
    states: Array,
    terms: Array,
    first: Array,
    second: Array,
    third: Array,
    peak: int,
    last_first: Array,
    last_alpha: Array,
) -> Array:
    """Bytes, at the size of the first plane. The last frame steadies it, unless its alpha is empty."""
    height, width = first.shape
    alpha = np.zeros((height, width), np.uint8)
    row = np.empty_like(terms[0])
    rows, aboves, belows, downs = _cells(height, states.shape[0])
    columns, lefts, _, acrosses = _cells(width, states.shape[1])
    starts = np.searchsorted(columns, np.arange(states.shape[1] + 1))
    unit = np.float32(1 / peak)
    shift_y, shift_x = int(second.shape[0] < height), int(second.shape[1] < width)
    for y in range(height):
        line, end = states[rows[y]], 0
        while end < len(line):
            cell, end = end, _run_end(line, end)
            if line[cell] == INSIDE:
                alpha[y, starts[cell] : starts[end]] = 255
            if line[cell] != EDGE:
                continue
            _mix_rows(row, terms, aboves[y], belows[y], downs[y], cell, end)
            for x in range(starts[cell], starts[end]):
                left = lefts[x]
                across = acrosses[x]
                down = y >> shift_y
                along = x >> shift_x
                weighted = _between(row, left, across, 0) * first[y, x]
                weighted += _between(row, left, across, 1) * second[down, along]
                weighted += _between(row, left, across, 2) * third[down, along]
                by_colour = unit * weighted + _between(row, left, across, 3)
                value = _mixed(by_colour, _between(row, left, across, 4), _between(row, left, across, 5))
                if last_alpha.size:
                    change = unit * abs(float(first[y, x]) - float(last_first[y, x]))
                    stillness = max(1 - (float(change) / _CHANGED) ** 2, 0.0)
                    value += _STEADYING * stillness * (last_alpha[y, x] / 255 - value)
                alpha[y, x] = 255 * value + 0.5
    return alpha


@compiled
def _mixed(trusted_alpha: float, trust: float, mask: float) -> float:
    """Colour may overrule the mask less and less as the mask grows sure."""
    outline = min(max(0.5 + _OUTLINE_CONTRAST * (mask - 0.5), 0), 1)
    by_colour = min(max(trusted_alpha / (trust + 1e-6), 0), 1)
    say = min(max(2 * trust - 0.4, 0), 1) * min(8 * min(mask, 1 - mask) + 0.1, 1)
    value = outline + say * (by_colour - outline)
    return min(max((value - _FAINT) / (1 - 2 * _FAINT), 0), 1)


@compiled
def lay_subject(
    result: Array, plane: Array, alpha: Array, edge: tuple[Array, Array, Array], channel: int, peak: int, blends: bool
) -> None:
    """Write the subject over the plane of a new frame, with the old background's colour taken out of its fringe.

    Unless it `blends`, each pixel that has any alpha is written whole. The estimate is Forte and Pitié's (2021).
    """
    states, front, back = edge
    height, width = plane.shape
    rows, aboves, belows, downs = _cells(height, states.shape[0])
    columns, lefts, _, acrosses = _cells(width, states.shape[1])
    sides = np.dstack((front[:, :, channel], back[:, :, channel]))
    row = np.empty((states.shape[1], 2), np.float32)
    starts = np.searchsorted(columns, np.arange(states.shape[1] + 1))
    shift_y, shift_x = int(height < alpha.shape[0]), int(width < alpha.shape[1])
    for y in range(height):
        line, end = states[rows[y]], 0
        while end < len(line):
            cell, end = end, _run_end(line, end)
            if line[cell] == INSIDE:
                ours, theirs = result[y, starts[cell] : starts[end]], plane[y, starts[cell] : starts[end]]
                for x in range(len(ours)):
                    ours[x] = theirs[x]
            if line[cell] != EDGE:
                continue
            _mix_rows(row, sides, aboves[y], belows[y], downs[y], cell, end)
            for x in range(starts[cell], starts[end]):
                top, left = y << shift_y, x << shift_x
                bottom, right = min(top + shift_y, alpha.shape[0] - 1), min(left + shift_x, alpha.shape[1] - 1)
                share = (np.float32(alpha[top, left]) + alpha[bottom, right]) / 510
                own = peak * _between(row, lefts[x], acrosses[x], 0)
                behind = peak * _between(row, lefts[x], acrosses[x], 1)
                clean = min(max(own + share * (plane[y, x] - share * own - (1 - share) * behind), 0), peak)
                if blends:
                    result[y, x] += share * (clean - result[y, x]) + 0.5
                else:
                    result[y, x] = clean + 0.5
