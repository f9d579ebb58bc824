"""An L1-optimal path along one axis (after Grundmann, Kwatra and Essa 2011).

Costs are sums of absolute values, so the best path is made of holds, steady pans and short eases.
The path is a quadratic spline, whose control points are the crop path's keyframes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import highspy
import numpy as np

from vidsal_av.vision.arrays import Array

from .constraints import Constraint
from .path import EASE_SECONDS

_SPEED_COST = 1.0  # For each pixel of difference between control points, like the next two.
_ACCELERATION_COST = 1.0
_JERK_COST = 0.5
_MISS_COSTS = (4.0, 10.0, 20.0)  # For each pixel and second outside each of a constraint's ranges.
_DISCOMFORT_COST = 5.0
_OFF_CENTRE_COST = 0.25
_FORBIDDEN = 1e6
_TOP_SPEED = 2.0  # Windows a second.
_DEAD_ZONE = 0.08  # Of the window, to each side.
_TRACKING_SLACK = 0.15  # What is left of that when the camera tracks.
_SMALLEST_MOVE = 0.07  # Of the window. Creeping looks worse than being a little off.
_LEAD_SECONDS = 0.25
_MOST_LEAD = 0.1  # Of the window.
_NEAR_ENOUGH = 0.002  # Of the window.


@dataclass(frozen=True)
class Axis:
    """The window's freedom along x or y."""

    low: float
    high: float
    window: float
    camera: str
    is_hurried: bool = False
    """Whether it follows what the user chose, which matters more than the top speed."""


@dataclass(frozen=True)
class Term:
    """Each row of `rows @ points` costs its weight for every pixel that it lies outside its (low, high) bounds."""

    rows: Array
    bounds: Array
    weights: Array


def next_points(points: Sequence[float], now: float, constraints: Sequence[Constraint], axis: Axis) -> list[float]:
    """The control point for the time `now`, after `points`; or the first two if there are none."""
    known, wanted = list(points[-3:]), 1 if points else 2
    if not constraints or axis.low >= axis.high or (axis.camera == "still" and known):
        return [known[-1] if known else (axis.low + axis.high) / 2] * wanted
    times, seconds, ranges, centred, urgencies = map(np.array, zip(*constraints, strict=True))
    times = (times - now) / EASE_SECONDS
    comfortable, best = _comfort(times, ranges[:, 0], centred, axis)
    ranges, comfortable, best = (each.clip(axis.low, axis.high) for each in (ranges, comfortable, best))
    resting = len(set(known[-2:])) == 1
    may_linger = axis.camera == "auto" and not axis.is_hurried
    slack = (_SMALLEST_MOVE if may_linger else _NEAR_ENOUGH) * axis.window
    if resting and _lies_in_all(known[-1], np.vstack([ranges.reshape(-1, 2), comfortable]), slack):
        return [known[-1]]

    count = len(known) + max(int(times.max() + 1.5) + 1, 2)
    place = _spline(np.maximum(times + len(known), 0), count)
    new_points, steps = np.eye(count)[len(known) :], np.eye(count)
    objective = [
        *(Term(place, ranges[:, level], cost * seconds * urgencies) for level, cost in enumerate(_MISS_COSTS)),
        Term(place, comfortable, _DISCOMFORT_COST * seconds),
        Term(place, np.column_stack([best, best]), _OFF_CENTRE_COST * seconds),
        _alike(new_points, axis.low, axis.high, _FORBIDDEN),
        _alike(np.diff(steps, 1, axis=0), 0, 0, _FORBIDDEN if axis.camera == "still" else _SPEED_COST),
        _alike(np.diff(steps, 2, axis=0), 0, 0, _ACCELERATION_COST),
        _alike(np.diff(steps, 3, axis=0), 0, 0, _JERK_COST),
    ]
    if not axis.is_hurried:
        stride = _TOP_SPEED * EASE_SECONDS * axis.window
        objective.append(_alike(np.diff(steps, 1, axis=0), -stride, stride, _FORBIDDEN))
    planned = _cheapest(objective, known)
    if resting and may_linger and np.abs(planned - known[-1]).max() < _SMALLEST_MOVE * axis.window:
        return [known[-1]]
    return planned[:wanted].tolist()


def _alike(rows: Array, low: float, high: float, weight: float) -> Term:
    return Term(rows, np.full((len(rows), 2), (low, high)), np.full(len(rows), weight))


def _lies_in_all(place: float, ranges: Array, slack: float) -> bool:
    return bool(ranges[:, 0].max() - slack <= place <= ranges[:, 1].min() + slack)


def _comfort(times: Array, holding: Array, centred: Array, axis: Axis) -> tuple[Array, Array]:
    """For each time: the (low, high) places where the subject has a margin, and the place where it is best."""
    low = np.minimum(holding[:, 0], centred - _DEAD_ZONE * axis.window)
    high = np.maximum(holding[:, 1], centred + _DEAD_ZONE * axis.window)
    slack = _TRACKING_SLACK if axis.camera == "track" else 1.0
    if np.ptp(times) > 1 and low.max() > high.min():  # The camera must move anyway, so it may as well lead.
        offsets = (times - times.mean()) * EASE_SECONDS
        speed = float(offsets @ centred / (offsets @ offsets)) / axis.window
        lead = min(max(speed * _LEAD_SECONDS, -_MOST_LEAD), _MOST_LEAD)
        slack *= 1 - 0.8 * abs(lead) / _MOST_LEAD
        halfway = (holding + centred[:, None]) / 2
        centred = np.clip(centred + lead * axis.window, halfway[:, 0], halfway[:, 1])
    room = np.column_stack([low, high]) - centred[:, None]
    return centred[:, None] + slack * room, centred


def _spline(times: Array, count: int) -> Array:
    """(times, count): how much each control point moves the window at each time, counted in control points."""
    nearest = np.floor(times + 0.5).astype(int)
    offset, each = times - nearest, np.arange(len(times))
    weights = np.zeros((len(times), count + 1))
    for shift, share in enumerate(((0.5 - offset) ** 2 / 2, 0.75 - offset**2, (0.5 + offset) ** 2 / 2)):
        weights[each, nearest + shift] = share
    # Before its first point the path runs straight on.
    weights[:, 1:3] += weights[:, :1] * (2, -1)
    return weights[:, 1:]


def _cheapest(objective: Sequence[Term], known: Sequence[float]) -> Array:
    """The points after the `known` ones that cost least.

    The dual linear programme has one constraint per unknown rather than per row, so it is solved instead.
    HiGHS is called directly: through SciPy, the import alone would cost more than a short clip's whole plan.
    """
    rows, weights = np.vstack([term.rows for term in objective]), np.concatenate([term.weights for term in objective])
    settled = rows[:, : len(known)] @ np.array(known, float)
    low, high = np.vstack([term.bounds for term in objective]).T - settled
    columns = np.vstack([rows, -rows])[:, len(known) :]
    count, unknowns = columns.shape
    solver, (which, places) = highspy.Highs(), np.nonzero(columns)
    solver.silent()
    solver.setOptionValue("presolve", "off")
    solver.addRows(unknowns, np.zeros(unknowns), np.zeros(unknowns), 0, np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    costs = np.concatenate([high, -low])
    starts = np.searchsorted(which, np.arange(count))
    solver.addCols(
        count, costs, np.zeros(count), np.tile(weights, 2), len(places), starts, places, columns[which, places]
    )
    solver.run()
    return np.array(solver.getSolution().row_dual)
