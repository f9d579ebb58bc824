"""The camera operator: an L1-optimal path along one axis (after Grundmann, Kwatra and Essa 2011).

Costs are sums of absolute values, so the best path is made of holds, steady pans and short eases.
The path is a quadratic spline, whose control points are the crop path's keyframes.
"""

from collections.abc import Sequence

import highspy
import numpy as np

from ..vision.arrays import Array
from .attention import Wish
from .path import EASE_SECONDS

_MOVE_COSTS = (1.0, 1.0, 0.5)  # Per pixel of the first, second and third differences.
_MISS_COSTS = np.array([4.0, 10.0, 20.0])  # Per pixel and second outside each of a wish's ranges.
_OFF_CENTRE_COST, _CENTRING_COST = 5.0, 0.25
_MARGIN, _DEAD_ZONE = 0.08, 0.08  # Of the window, to each side.
_SMALLEST_MOVE = 0.07  # Of the window. Creeping looks worse than being a little off.
_LEAD_SECONDS, _MOST_LEAD = 0.25, 0.1


def next_points(
    points: Sequence[float],
    times: Array,
    wishes: Sequence[Wish],
    seconds: Array,
    limits: tuple[float, float],
    window: float,
    camera: str,
) -> list[float]:
    """The next control point after `points`, or the first two if there are none.

    `times` count control points from the first new one, and each wish holds for its `seconds`.
    """
    known, wanted, still = list(points[-3:]), 1 if points else 2, camera == "still"
    if not wishes or limits[0] >= limits[1] or (still and known):
        return [known[-1] if known else sum(limits) / 2] * wanted
    ranges = np.array([each.ranges for each in wishes])
    comfort = _comfort(times, ranges[:, 0], np.array([each.centred for each in wishes]), window, camera == "track")
    ranges = np.concatenate([ranges, comfort], axis=1).clip(*limits)
    resting = len(set(known[-2:])) == 1
    if resting and ranges[:, :-1, 0].max() - 1 <= known[-1] <= ranges[:, :-1, 1].min() + 1:
        return [known[-1]]

    count = max(int(times.max() + 1.5) + 1, 2)
    spline = _spline(np.maximum(times + len(known), 0), len(known) + count)
    costs = (
        seconds[:, None] * [[*_MISS_COSTS * each.urgency, _OFF_CENTRE_COST, _CENTRING_COST] for each in wishes]
    ).ravel()
    terms = [(np.repeat(spline, ranges.shape[1], axis=0), ranges.reshape(-1, 2), costs)]
    unit = np.eye(len(known) + count)
    terms.append((unit[len(known) :], np.tile(limits, (count, 1)), np.full(count, 1e4)))
    for order, cost in enumerate(_MOVE_COSTS, 1):
        rows = np.diff(unit, order, axis=0)
        terms.append((rows, np.zeros((len(rows), 2)), np.full(len(rows), 1e4 if still else cost)))
    rows, bounds, weights = (np.concatenate(part) for part in zip(*terms, strict=True))
    bounds = bounds - (rows[:, : len(known)] @ np.array(known, float))[:, None]
    planned = _least_excess(rows[:, len(known) :], bounds, weights)
    if resting and camera == "auto" and np.abs(planned - known[-1]).max() < _SMALLEST_MOVE * window:
        return [known[-1]]
    return planned[:wanted].tolist()


def _comfort(times: Array, holding: Array, centred: Array, window: float, track: bool) -> Array:
    """Two more ranges for each time: where the subject has a margin, and where it is best placed."""
    low = np.minimum(holding[:, 0] + _MARGIN * window, centred - _DEAD_ZONE * window)
    high = np.maximum(holding[:, 1] - _MARGIN * window, centred + _DEAD_ZONE * window)
    slack = 0.15 if track else 1.0
    if np.ptp(times) > 1 and low.max() > high.min():  # The camera must move anyway, so it may as well lead.
        lead = np.clip(
            np.polyfit(times * EASE_SECONDS, centred, 1)[0] * _LEAD_SECONDS / window, -_MOST_LEAD, _MOST_LEAD
        )
        slack *= 1 - 0.8 * abs(lead) / _MOST_LEAD
        centred = np.clip(centred + lead * window, (holding[:, 0] + centred) / 2, (holding[:, 1] + centred) / 2)
    ends = np.column_stack([low, high, centred, centred]) - centred[:, None]
    return (centred[:, None] + slack * ends).reshape(-1, 2, 2)


def _spline(times: Array, count: int) -> Array:
    """(times, count): how much each control point moves the window at each time."""
    nearest = np.floor(times + 0.5).astype(int)
    offset, each = times - nearest, np.arange(len(times))
    weights = np.zeros((len(times), count + 1))
    for shift, share in enumerate(((0.5 - offset) ** 2 / 2, 0.75 - offset**2, (0.5 + offset) ** 2 / 2)):
        weights[each, nearest + shift] = share
    # Before its first point the path runs straight on.
    weights[:, 1:3] += weights[:, :1] * (2, -1)
    return weights[:, 1:]


def _least_excess(rows: Array, bounds: Array, weights: Array) -> Array:
    """The x that minimises the weighted distance of each `rows @ x` from its (low, high) bounds.

    The dual linear programme has one constraint per unknown rather than per row, so it is solved instead.
    HiGHS is called directly: through SciPy, the import alone would cost more than a short clip's whole plan.
    """
    columns, (count, unknowns) = np.vstack([rows, -rows]), rows.shape
    solver, (which, places) = highspy.Highs(), np.nonzero(columns)
    solver.silent()
    solver.setOptionValue("presolve", "off")
    solver.addRows(unknowns, np.zeros(unknowns), np.zeros(unknowns), 0, np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    costs, starts = np.concatenate([bounds[:, 1], -bounds[:, 0]]), np.searchsorted(which, np.arange(2 * count))
    solver.addCols(
        2 * count, costs, np.zeros(2 * count), np.tile(weights, 2), len(places), starts, places, columns[which, places]
    )
    solver.run()
    return np.array(solver.getSolution().row_dual)
