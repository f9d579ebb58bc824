"""Points the window through one shot, a keyframe at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..vision.arrays import Array, Size
from .attention import follow_one, head_first, own_part, wish
from .camera import next_points
from .path import EASE_SECONDS, Keyframe, ShotPath

_FARTHEST_POINT = 24


@dataclass(frozen=True)
class Glance:
    """What a frame shows, in brief."""

    time: float
    weights: Array
    """Small, over the whole picture."""
    seconds: float
    """How long it stands for, less where the chain is unsure."""


class Operator:
    """Extends `shot.keyframes`. `limits` are the lowest and highest x and y that the window may take."""

    def __init__(self, shot: ShotPath, picture: Size, limits: Sequence[tuple[float, float]], camera: str) -> None:
        self.shot, self._picture, self._limits, self._camera = shot, picture, limits, camera
        self._points: list[list[float]] = [[], []]
        self._subject: list[int | None] = [None, None]
        self._count = 0

    def plan_for(self, time: float, glances: Sequence[Glance]) -> None:
        """Settle the keyframes that shape the path at `time`, knowing the glances from then on."""
        while self._count < int((time + 0.01 - self.shot.start) / EASE_SECONDS + 0.5) + 2:
            points = [(each.time - self.shot.start) / EASE_SECONDS - self._count for each in glances]
            useful = [(max(at, -1.5), each) for at, each in zip(points, glances, strict=True) if at < _FARTHEST_POINT]
            useful = [(max(at, 0) if not self._count else at, each) for at, each in useful if each.seconds > 0]
            if useful and self._count and useful[-1][0] < 0:
                # With little look-ahead, the newest sight of the subject has to speak for the near future.
                useful += [(ahead, Glance(0, useful[-1][1].weights, EASE_SECONDS)) for ahead in (0, 1, 2)]
            for x, y in zip(*self._next(np.array([at for at, _ in useful]), [each for _, each in useful]), strict=True):
                self._add(x, y)

    def _next(self, times: Array, glances: Sequence[Glance]) -> list[list[float]]:
        maps, seconds = [each.weights for each in glances], np.array([each.seconds for each in glances])
        planned = []
        for axis, window in enumerate((self.shot.width, self.shot.height)):
            wishes, length, limits = [], self._picture[axis], self._limits[axis]
            if maps and limits[0] < limits[1]:
                profiles = np.array([weights.sum(axis=axis) for weights in maps])
                cells = window * profiles.shape[1] / length
                route = follow_one(profiles, seconds, cells, self._subject[axis])
                self._subject[axis] = route[min(int(np.searchsorted(times, times[0] + 1)), len(route) - 1)]
                for index, (profile, cell) in enumerate(zip(profiles, route, strict=True)):
                    own = own_part(profile, cell, cells) + 1e-9
                    if axis == 0:  # The height is then chosen for the same subject.
                        maps[index] = maps[index] * (own / (profile + 1e-9))
                    wishes.append(wish(head_first(own, cells) + 1e-9 if axis else own, length, window))
                    if own.max() < 1e-3:  # The subject is hidden for a moment: any place will do.
                        seconds[index] = 0
            planned.append(next_points(self._points[axis], times, wishes, seconds, limits, window, self._camera))
        return planned

    def _add(self, *place: float) -> None:
        """Even pixels keep a resting window sharp in 4:2:0, and make steady pans exactly straight."""
        for points, value, (low, high) in zip(self._points, place, self._limits, strict=True):
            steady = 2 * points[-1] - points[-2] if len(points) > 1 else value + 9
            if points and abs(value - points[-1]) < 1.5:
                value = points[-1]
            elif abs(value - steady) < 2.5:
                value = steady
            points[:] = [*points[-2:], min(max(2 * round(value / 2), low), high)]
        keys, (xs, ys) = self.shot.keyframes, self._points
        if self._count > 1 and all(points[-1] - points[-2] == points[-2] - points[-3] for points in self._points):
            keys.pop()
        keys.append(Keyframe(round(self.shot.start + self._count * EASE_SECONDS, 6), xs[-1], ys[-1]))
        self._count += 1

    def finish(self) -> None:
        """A closing hold needs no keyframe."""
        keys = self.shot.keyframes
        if len(keys) > 1 and (keys[-1].x, keys[-1].y) == (keys[-2].x, keys[-2].y):
            keys.pop()
