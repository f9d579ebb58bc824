"""What one frame asks of the window, along one axis."""

from dataclasses import dataclass

import numpy as np

from ..vision.arrays import Array

_SHARES = (0.99, 0.93, 0.7)  # Of the most that any window could hold.
_HEADROOM = 0.08  # Of the window's height.
_HEAD_WEIGHT = 0.8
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
    apart = np.abs(cells[:, None] - cells) / window
    gains = profiles @ np.maximum(1 - 2 * apart, 0) ** 0.7
    gains *= seconds[:, None] / np.maximum(gains.max(axis=1, keepdims=True), 1e-6)
    # With little look-ahead, less can be promised.
    price = np.minimum(_TRAVEL_SECONDS * apart, _SWITCH_SECONDS) * min(1, 0.2 + seconds.sum() / 2)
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
    return [_uphill(gain, cell) for gain, cell in zip(gains, route[::-1], strict=True)]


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
    nearness = np.clip(2 - 2.2 * np.abs(np.arange(len(profile)) - cell) / window, 0, 1)
    return np.minimum(profile, 2 * valleys) * nearness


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
    edges, total = np.arange(len(profile) + 1) * (length / len(profile)), np.concatenate([[0], np.cumsum(profile)])
    places = np.arange(201) * ((length - window) / 200)
    held = np.interp(places + window, edges, total) - np.interp(places, edges, total)
    good = held >= np.multiply(_SHARES, held.max())[:, None]
    ranges = np.column_stack([places[good.argmax(axis=1)], places[::-1][good[:, ::-1].argmax(axis=1)]])
    middle = profile @ (edges[:-1] + edges[1:]) / 2 / total[-1]
    return Wish(ranges, float(np.clip(middle - window / 2, *ranges[0])), 4 if held.max() > 0.95 * total[-1] else 1)
