"""Points one pane through one shot, a keyframe at a time."""

from collections.abc import Sequence

from .constraints import Constraint
from .path import EASE_SECONDS, Keyframe
from .programme import Axis, next_points

_BEHIND_SECONDS = 1.5 * EASE_SECONDS  # A control point shapes the path from this long before its own time.
_NEAREST_END_SECONDS = 3 * EASE_SECONDS  # A path planned over less would never find a move worth its cost.
_SPEED_SECONDS = 1.2 * EASE_SECONDS
_NOISE = 0.04  # In windows. A smaller step between control points is not a subject's motion, and nor is a larger one.
_ANOTHER_SUBJECT = 0.6
_SAME_PLACE_PIXELS = 1.5
_SAME_SPEED_PIXELS = 2.5


class PathSolver:
    """`keyframes` grow as it is asked to plan for later times. The window starts where it is `resting`, if it is."""

    def __init__(self, start: float, axes: Sequence[Axis], resting: tuple[float, float] | None) -> None:
        self._start = start
        self._axes = axes
        self._points: list[list[float]] = [[], []]
        self._count = 0
        self.keyframes: list[Keyframe] = []
        if resting:
            self._add(resting)

    def is_due(self, time: float) -> bool:
        return self._next_time < time + _BEHIND_SECONDS + 0.01

    def plan_for(self, time: float, constraints: Sequence[Sequence[Constraint]], is_short_sighted: bool) -> None:
        """Settles the keyframes that shape the path at `time`, from the constraints on x and y around it."""
        while self.is_due(time):
            now = self._next_time
            planned = [
                next_points(
                    points, now, _foreseen(asked, now, axis.window, is_short_sighted or len(set(points[-2:])) > 1), axis
                )
                for points, asked, axis in zip(self._points, constraints, self._axes, strict=True)
            ]
            for place in zip(*planned, strict=True):
                self._add(place)

    def finished(self) -> list[Keyframe]:
        """A closing hold needs no keyframe."""
        keys = self.keyframes
        return keys[:-1] if len(keys) > 1 and (keys[-1].x, keys[-1].y) == (keys[-2].x, keys[-2].y) else keys

    @property
    def _next_time(self) -> float:
        return self._start + self._count * EASE_SECONDS

    def _add(self, place: Sequence[float]) -> None:
        self._points = [
            [*points[-2:], _snapped(value, points, axis)]
            for points, value, axis in zip(self._points, place, self._axes, strict=True)
        ]
        if all(len(points) == 3 and points[2] - points[1] == points[1] - points[0] for points in self._points):
            self.keyframes.pop()  # It lies on a straight line.
        self.keyframes.append(Keyframe(round(self._next_time, 6), self._points[0][-1], self._points[1][-1]))
        self._count += 1


def _snapped(value: float, before: Sequence[float], axis: Axis) -> float:
    """Even pixels keep a resting window sharp in 4:2:0, and make steady pans exactly straight."""
    if before and abs(value - before[-1]) < _SAME_PLACE_PIXELS:
        value = before[-1]
    elif len(before) > 1 and abs(value - (steady := 2 * before[-1] - before[-2])) < _SAME_SPEED_PIXELS:
        value = steady
    return min(max(2 * round(value / 2), axis.low), axis.high)


def _foreseen(constraints: Sequence[Constraint], now: float, window: float, goes_on: bool) -> list[Constraint]:
    """Those that the path can still meet. Where they end early, the subject stays or `goes_on` as it was."""
    ahead = [each for each in constraints if each.time >= now - _BEHIND_SECONDS]
    if not constraints or constraints[-1].time >= now + _NEAREST_END_SECONDS:
        return ahead
    newest = constraints[-1]
    older = next(each for each in constraints if each.time >= newest.time - _SPEED_SECONDS)
    speed = (newest.centred - older.centred) / max(newest.time - older.time, EASE_SECONDS / 4)
    if not (goes_on and _NOISE < abs(speed) * EASE_SECONDS / window < _ANOTHER_SUBJECT):
        speed = 0
    times = [max(newest.time + EASE_SECONDS, now) + step * EASE_SECONDS for step in range(3)]
    guess = newest._replace(seconds=EASE_SECONDS / 2)
    return ahead + [guess.moved(time, speed * min(time - newest.time, _NEAREST_END_SECONDS)) for time in times]
