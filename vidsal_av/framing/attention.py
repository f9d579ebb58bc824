"""What one frame asks of the window, along one axis."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..vision.arrays import Array

_SHARES = (0.99, 0.93, 0.7)  # Of the most that any window could hold.
_HEADROOM = 0.08  # Of the window's height.
_HEAD_WEIGHT = 0.8
_BEYOND_VALLEY = 3  # Times a valley's floor: a neck keeps much of its head, and a gap nothing of a neighbour.
# What attention pays, in seconds of the best view, to travel a window's width and to jump to another subject.
_TRAVEL_SECONDS, _SWITCH_SECONDS = 0.6, 0.7


@dataclass(frozen=True)
class Wish:
    """Places for the window's near edge, in pixels."""

    ranges: Array
    """(3, 2): lowest and highest places that hold nearly all, most, and much of the subject."""
    centred: float
    """The place that puts the subject in the middle."""
    urgency: float
    """Cutting into a subject that would fit is worse than losing a little more of one that cannot."""

    def moved(self, pixels: float) -> "Wish":
        return Wish(self.ranges + pixels, self.centred + pixels, self.urgency)


def subject_weights(saliency: Array) -> Array:
    """The sure part of a map, with the top of the subject counting more: that is where heads are."""
    weights = np.clip(saliency / max(saliency.max(), 0.3) * 2 - 0.5, 0, 1)
    above = np.cumsum(weights.sum(axis=1))
    return weights * (1 + _HEAD_WEIGHT * np.clip(2 - 5 * above / max(above[-1], 1e-6), 0, 1))[:, None]


def extent(profile: Array, tail: float = 0.01) -> tuple[float, float]:
    """Where all but the tails of a profile lie, in its cells."""
    total = np.concatenate([[0], np.cumsum(profile)])
    low, high = np.interp([tail * total[-1], (1 - tail) * total[-1]], total, np.arange(len(total)))
    return low, high


def follow_one(profiles: Array, seconds: Array, window: float, present: int | None) -> list[int]:
    """A cell on the chosen subject in each profile: the best route through them, where a jump has its price."""
    cells = np.arange(profiles.shape[1])
    nearness, price = _closeness_and_price(len(cells), window)
    gains = profiles @ nearness
    gains *= seconds[:, None] / np.maximum(gains.max(axis=1, keepdims=True), 1e-6)
    price = price * np.float32(min(1, 0.2 + seconds.sum() / 2))  # With little look-ahead, less can be promised.
    # Between equals, the one nearer the middle.
    total = -0.01 * seconds.sum() * np.abs(cells / len(cells) - 0.5) if present is None else -price[present]
    choices = []
    for gain in gains[:-1]:
        options = (total + gain).astype(np.float32) - price
        choices.append(options.argmax(axis=1))
        total = options[cells, choices[-1]]
    route = [int((total + gains[-1]).argmax())]
    for choice in reversed(choices):
        route.append(int(choice[route[-1]]))
    return [_uphill(gain, cell) for gain, cell in zip(gains, route[::-1], strict=True)]


@lru_cache(maxsize=8)
def _closeness_and_price(count: int, window: float) -> tuple[Array, Array]:
    """For each pair of cells: how well a window centred on one shows the other, and the price of going there."""
    apart = np.abs(np.subtract.outer(np.arange(count), np.arange(count))).astype(np.float32) / np.float32(window)
    return np.maximum(1 - 2 * apart, 0) ** 0.7, np.minimum(_TRAVEL_SECONDS * apart, _SWITCH_SECONDS)


def _uphill(gain: Array, cell: int) -> int:
    """The nearest peak. The route only chooses the subject, and may lag behind it to save on travel."""
    for step in (1, -1):
        while 0 <= cell + step < len(gain) and gain[cell + step] > gain[cell]:
            cell += step
    return cell


def own_part(profile: Array, cell: int, window: float) -> Array:
    """The whole profile if it fits the window, else only the subject at `cell`, up to the valleys around it."""
    low, high = extent(profile, 0.02)
    if high - low <= window:
        return profile
    reach = max(1, round(window / 4))
    start = max(cell - reach, 0)
    peak = start + int(profile[start : cell + reach + 1].argmax())
    valleys = np.concatenate([np.minimum.accumulate(profile[peak::-1])[:0:-1], np.minimum.accumulate(profile[peak:])])
    nearness = np.clip(2.6 * (1 - np.abs(np.arange(len(profile)) - cell) / window), 0, 1)
    return np.minimum(profile, _BEYOND_VALLEY * valleys) * nearness


def head_first(profile: Array, window: float) -> Array:
    """For a subject taller than the window: room above it, and then as much of it as fits."""
    top, bottom = extent(profile, 0.004)
    cells = np.arange(len(profile)) + 0.5
    if bottom - top < (1 - 2 * _HEADROOM) * window:
        return profile
    first = top - _HEADROOM * window
    return ((cells >= first) & (cells <= max(first, 0) + 0.93 * window)).astype(np.float32)


def wishes_of(profiles: Array, length: float, window: float) -> list[Wish]:
    """Each profile spans `length` pixels, and the window `window`."""
    cell, places = length / profiles.shape[1], np.linspace(0, length - window, 201)
    totals = np.pad(np.cumsum(profiles, axis=1), ((0, 0), (1, 0)))

    def before(edges: Array) -> Array:
        whole = np.minimum(edges // cell, profiles.shape[1] - 1).astype(int)
        return totals[:, whole] + profiles[:, whole] * (edges / cell - whole)

    held = before(places + window) - before(places)
    best = held.max(axis=1)
    good = held[:, None] >= np.outer(best, _SHARES)[..., None]
    ranges = np.dstack([places[good.argmax(axis=2)], places[::-1][good[..., ::-1].argmax(axis=2)]])
    middles = profiles @ (np.arange(profiles.shape[1]) + 0.5) * cell / totals[:, -1]
    centred = np.clip(middles - window / 2, ranges[:, 0, 0], ranges[:, 0, 1])
    return list(map(Wish, ranges, centred.tolist(), np.where(best > 0.95 * totals[:, -1], 4, 1).tolist()))
