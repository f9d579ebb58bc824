"""Chooses one subject of several, along one axis. A profile is a map's weight in each cell of that axis."""

from functools import lru_cache

import numpy as np

from vidsal_av.vision.arrays import Array
from vidsal_av.vision.viterbi import viterbi

# What attention pays, in seconds of the best view, to travel a window's width and to jump to another subject.
_TRAVEL_SECONDS, _SWITCH_SECONDS = 0.6, 0.7
_OFF_CENTRE_COST = 0.01  # Between equals, the one nearer the middle.
_BEYOND_VALLEY = 3  # Times a valley's floor: a neck keeps much of its head, and a gap nothing of a neighbour.
_WHOLE_WITHIN = 0.615  # Of a window from the chosen cell. From there a subject's weight fades, to none at a window.


def extent(profile: Array, tail: float = 0.01) -> tuple[float, float]:
    """Where all but the tails of a profile lie, in its cells."""
    total = np.concatenate([[0], np.cumsum(profile)])
    low, high = np.interp([tail * total[-1], (1 - tail) * total[-1]], total, np.arange(len(total)))
    return low, high


def follow_subject(profiles: Array, seconds: Array, window: float, present: int | None) -> list[int]:
    """A cell on the chosen subject in each profile: the best route through them, where a jump has its price."""
    count, in_sight = profiles.shape[1], seconds.sum()
    nearness, prices = _nearness_and_prices(count, window)
    gains = profiles @ nearness
    gains *= seconds[:, None] / np.maximum(gains.max(axis=1, keepdims=True), 1e-6)
    prices = prices * np.float32(min(1, 0.2 + in_sight / 2))  # With little look-ahead, less can be promised.
    off_centre = np.abs(np.arange(count) / count - 0.5)
    start = -_OFF_CENTRE_COST * in_sight * off_centre if present is None else -prices[present]
    return [_uphill(gain, cell) for gain, cell in zip(gains, viterbi(gains, prices, start), strict=True)]


def own_part(profile: Array, cell: int, window: float) -> Array:
    """The whole profile if it fits the window, else only the subject at `cell`, up to the valleys around it."""
    low, high = extent(profile, 0.02)
    if high - low <= window:
        return profile
    reach = max(1, round(window / 4))
    start = max(cell - reach, 0)
    peak = start + int(profile[start : cell + reach + 1].argmax())
    windows_away = np.abs(np.arange(len(profile)) - cell) / window
    nearness = np.interp(windows_away, (_WHOLE_WITHIN, 1), (1, 0))
    return np.minimum(profile, _BEYOND_VALLEY * _lowest_on_the_way(profile, peak)) * nearness


def _lowest_on_the_way(profile: Array, peak: int) -> Array:
    """For each cell, the least value between it and the peak."""
    leftwards = np.minimum.accumulate(profile[: peak + 1][::-1])
    rightwards = np.minimum.accumulate(profile[peak:])
    return np.concatenate([leftwards[::-1], rightwards[1:]])


@lru_cache(maxsize=8)
def _nearness_and_prices(count: int, window: float) -> tuple[Array, Array]:
    """For each pair of cells: how well a window centred on one shows the other, and the price of going there."""
    apart = np.abs(np.subtract.outer(np.arange(count), np.arange(count))).astype(np.float32) / np.float32(window)
    return np.maximum(1 - 2 * apart, 0) ** 0.7, np.minimum(_TRAVEL_SECONDS * apart, _SWITCH_SECONDS)


def _uphill(gain: Array, cell: int) -> int:
    """The nearest peak. The route only chooses the subject, and may lag behind it to save on travel."""
    for step in (1, -1):
        while 0 <= cell + step < len(gain) and gain[cell + step] > gain[cell]:
            cell += step
    return cell
