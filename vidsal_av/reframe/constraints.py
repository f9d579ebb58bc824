"""What each moment asks of a window, along one axis. Places are those of the window's near edge, in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidsal_av.vision.arrays import Array
from vidsal_av.vision.box import around_all

from .room import PanePlan, Room
from .samples import Sample
from .score import PaneScore

_LOSSES = (0.03, 0.08, 0.2)  # Of the score, at the ends of each of a constraint's ranges.
_URGENCY = 2
_FOLLOWED_URGENCY = 60
_FOLLOWED_MARGIN = 0.06  # Of the window.
_STEADYING = 0.3  # Of the mean score, which is added to each sample's where no search steadies the place.
Range = tuple[float, float]


class Constraint(NamedTuple):
    time: float
    seconds: float
    """How long it holds."""
    ranges: Sequence[Range]
    """The lowest and highest places that lose hardly any, little and some of the score."""
    centred: float
    """The best place."""
    urgency: float = _URGENCY

    @property
    def is_urgent(self) -> bool:
        """Whether it holds what the user follows."""
        return self.urgency > _URGENCY

    def moved(self, time: float, pixels: float) -> Constraint:
        ranges = [(low + pixels, high + pixels) for low, high in self.ranges]
        return self._replace(time=time, ranges=ranges, centred=self.centred + pixels)


def constraints_of(
    samples: Sequence[Sample], pane: PanePlan, score: PaneScore, room: Room, route: Sequence[int] | None
) -> list[tuple[Constraint, Constraint]]:
    """For each sample, along x and y: the places near the search's `route` that score about as well as it does."""
    each, lead = np.arange(len(samples)), score.grid.lead
    steadied = score.values + _STEADYING * score.values.mean(axis=0)
    along = np.array(route) if route else steadied.max(axis=1).argmax(axis=1)
    across = steadied[each, :, along].argmax(axis=1)
    by_axis = {
        lead: _around(samples, score.values.max(axis=1), along, score.grid.places[lead]),
        1 - lead: _around(samples, score.values[each, :, along], across, score.grid.places[1 - lead]),
    }
    return [
        (_holding_followed(x, sample, pane, room, 0), _holding_followed(y, sample, pane, room, 1))
        for sample, x, y in zip(samples, by_axis[0], by_axis[1], strict=True)
    ]


def _around(samples: Sequence[Sample], profiles: Array, chosen: Array, places: Array) -> list[Constraint]:
    """`profiles` is (samples, places). Each range runs from the chosen place until the score falls below its level."""
    each, indices = np.arange(len(samples))[:, None], np.arange(len(places))
    levels = profiles[each, chosen[:, None]] - _LOSSES
    is_low = profiles[:, None, :] < levels[..., None]
    is_before = indices < chosen[:, None, None]
    first = np.where(is_low & is_before, indices + 1, 0).max(axis=2)
    last = np.where(is_low & ~is_before, indices - 1, len(places) - 1).min(axis=2)
    ends = []
    for inner, outer in ((first, np.maximum(first - 1, 0)), (last, np.minimum(last + 1, len(places) - 1))):
        drop = profiles[each, inner] - profiles[each, outer]
        share = (profiles[each, inner] - levels) / np.maximum(drop, 1e-9)
        ends.append(places[inner] + share.clip(0, 1) * (places[outer] - places[inner]))
    # The best place is the middle of the top of the hill, which is finer than the grid.
    is_near = (first[:, :1] <= indices) & (indices <= last[:, :1])
    peaks = np.where(is_near, profiles, -np.inf).max(axis=1, keepdims=True)
    heights = np.maximum(profiles - peaks + _LOSSES[0], 0) * is_near
    centred = heights @ places / heights.sum(axis=1)
    rows = zip(samples, np.dstack(ends).tolist(), centred.tolist(), strict=True)
    return [Constraint(sample.time, sample.seconds, ranges, best) for sample, ranges, best in rows]


def _holding_followed(asked: Constraint, sample: Sample, pane: PanePlan, room: Room, axis: int) -> Constraint:
    """What the user follows is held exactly, by each pane that can reach it."""
    reach = pane.reach(room.picture)
    followed = around_all([item.box for item in sample.of_kind("followed") if item.box.centred_in(reach)])
    if followed is None:
        return asked
    near, far = (edge * room.picture[axis] for edge in followed.span(axis))
    margin = min(_FOLLOWED_MARGIN * pane.size[axis], (pane.size[axis] - far + near) / 2)
    low, high = far + margin - pane.size[axis], near - margin
    ranges = [(min(max(first, low), high), max(min(last, high), low)) for first, last in asked.ranges[:-1]]
    urgency = _FOLLOWED_URGENCY * (100 if sample.is_cut else 1)
    return Constraint(asked.time, asked.seconds, [*ranges, (low, high)], min(max(asked.centred, low), high), urgency)
