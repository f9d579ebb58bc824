"""What one frame asks of the window, along one axis."""

from dataclasses import dataclass

import numpy as np

from ..vision.arrays import Array

_SHARES = (0.99, 0.93, 0.7)  # Of the most that any window could hold.
_HEADROOM = 0.08  # Of the window's height.
_HEAD_WEIGHT = 0.8
_SWITCH_SECONDS = 1.2  # Another subject must promise this much more than the present one to win the window.


@dataclass(frozen=True)
class Wish:
    """Places for the window's near edge, in pixels."""

    ranges: Array
    """(3, 2): lowest and highest places that hold nearly all, most, and much of the subject."""
    centred: float
    """The place that puts the subject in the middle."""

    def moved(self, pixels: float) -> "Wish":
        return Wish(self.ranges + pixels, self.centred + pixels)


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
    apart = np.abs(cells[:, None] - cells) / window
    gains = profiles @ np.maximum(1 - 2 * apart, 0) ** 0.7
    gains *= seconds[:, None] / np.maximum(gains.max(axis=1, keepdims=True), 1e-6)
    price = np.where(apart < 0.25, 0.2 * apart**2 + 0.05 * apart, _SWITCH_SECONDS * min(1, 0.3 + seconds.sum() / 2) / 2)
    # Between equals, the one nearer the middle.
    total = -0.01 * seconds.sum() * np.abs(cells / len(cells) - 0.5) if present is None else -price[present]
    choices = []
    for gain in gains[:-1]:
        options = (total + gain)[None] - price
        choices.append(options.argmax(axis=1))
        total = options.max(axis=1)
    route = [int((total + gains[-1]).argmax())]
    for choice in reversed(choices):
        route.append(int(choice[route[-1]]))
    return route[::-1]


def own_part(profile: Array, cell: int, window: float) -> Array:
    """The whole profile if it fits the window, else only the subject at `cell`, up to the valleys around it."""
    low, high = extent(profile, 0.02)
    if high - low <= window:
        return profile
    reach = max(1, round(window / 4))
    start = max(cell - reach, 0)
    peak = start + int(profile[start : cell + reach + 1].argmax())
    valleys = np.concatenate([np.minimum.accumulate(profile[peak::-1])[:0:-1], np.minimum.accumulate(profile[peak:])])
    return np.minimum(profile, 2 * valleys)


def head_first(profile: Array, window: float) -> Array:
    """For a subject taller than the window: room above it, and then as much of it as fits."""
    top, bottom = extent(profile, 0.004)
    cells = np.arange(len(profile)) + 0.5
    if bottom - top < (1 - 2 * _HEADROOM) * window:
        return profile
    first = top - _HEADROOM * window
    return ((cells >= first) & (cells <= max(first, 0) + 0.93 * window)).astype(np.float32)


def wish(profile: Array, length: float, window: float) -> Wish:
    """`profile` spans `length` pixels, and the window `window`."""
    edges, total = np.linspace(0, length, len(profile) + 1), np.concatenate([[0], np.cumsum(profile)])
    places = np.linspace(0, length - window, 200)
    held = np.interp(places + window, edges, total) - np.interp(places, edges, total)
    good = held >= np.multiply(_SHARES, held.max())[:, None]
    ranges = np.column_stack([places[good.argmax(axis=1)], places[::-1][good[:, ::-1].argmax(axis=1)]])
    middle = profile @ (edges[:-1] + edges[1:]) / 2 / total[-1]
    return Wish(ranges, float(np.clip(middle - window / 2, *ranges[0])))
