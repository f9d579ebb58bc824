"""Chooses a layout and a place for each sample, by one Viterbi search in which every change has its price."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vidsal_av.vision.arrays import Array

from .score import PLACES
from .weights import Weights

IMPOSSIBLE = -1e6
_TOP_SPEED = 1.5  # Windows a second. The camera's own limit is a little higher, so that it can ease in and out.


@dataclass(frozen=True)
class State:
    layout: int
    place: int
    held_since: float
    """When the view last changed at once."""


@dataclass(frozen=True)
class Moment:
    time: float
    seconds: float
    is_free: bool
    """Whether the view may jump here at no cost, as it may where the source cuts."""
    may_cut: bool


def best_route(
    gains: Array,
    moments: Sequence[Moment],
    strides: Sequence[float],
    start: State | None,
    hold: float,
    weights: Weights,
) -> list[State]:
    """`gains` is (moments, layouts, places). `strides` is each layout's step from place to place, in windows.

    A stride of infinity forbids pans. Each state remembers the last cut on its best route, and may not cut again
    until `hold` seconds later.
    """
    layouts = np.arange(gains.shape[1])
    states = np.arange(gains[0].size).reshape(gains[0].shape)
    totals, since = np.full(states.shape, IMPOSSIBLE if start else 0.0), np.zeros(states.shape)
    if start:
        totals[start.layout, start.place], since[:] = 0, start.held_since
    steps = []
    for gain, moment in zip(gains, moments, strict=True):
        options = totals[:, None, :] - np.array(
            [_pan_prices(each, round(moment.seconds, 2), weights.pan_price) for each in strides]
        )
        origins = options.argmax(axis=2) + states[:, :1]
        panned = options.max(axis=2)
        since_panned = since.ravel()[origins]
        if moment.is_free or moment.may_cut:
            ready = totals if moment.is_free else np.where(moment.time - since >= hold - 1e-3, totals, IMPOSSIBLE)
            cut_price, change_price = (
                (0, weights.layout_price_at_cut) if moment.is_free else (weights.cut_price, weights.layout_price)
            )
            own, best = ready.argmax(axis=1), ready.argmax()
            is_kept = ready[layouts, own] >= ready.flat[best] - change_price
            cut = np.where(is_kept, ready[layouts, own], ready.flat[best] - change_price)[:, None] - cut_price
            cuts = (cut > panned) | moment.is_free
            origins = np.where(cuts, np.where(is_kept, states[layouts, own], best)[:, None], origins)
            panned, since_panned = np.where(cuts, cut, panned), np.where(cuts, moment.time, since_panned)
        totals, since = panned + gain, since_panned
        steps.append((origins, since))
    route, state = [], int(totals.argmax())
    for origins, since in reversed(steps):
        route.append(State(*divmod(state, PLACES), float(since.flat[state])))
        state = int(origins.flat[state])
    return route[::-1]


@lru_cache(maxsize=256)
def _pan_prices(stride: float, seconds: float, price: float) -> Array:
    """(to, from)."""
    steps = np.abs(np.subtract.outer(np.arange(PLACES), np.arange(PLACES)))
    distances = steps * min(stride, 1e3)
    is_possible = (distances <= _TOP_SPEED * seconds) | ((steps == 1) & (stride < np.inf))
    return np.where(is_possible, price * distances, -IMPOSSIBLE)
