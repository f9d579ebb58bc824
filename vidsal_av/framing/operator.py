"""Points the window through one shot, a keyframe at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..vision.arrays import Array, Size
from .attention import Wish, follow_one, head_first, own_part, wishes_of
from .camera import next_points
from .path import EASE_SECONDS, Keyframe, ShotPath

_FARTHEST_SECONDS = 7
_NEAREST_END = 3  # Control points. A path planned over fewer would never find a move worth its cost.


@dataclass(frozen=True)
class Glance:
    """What a frame shows, in brief."""

    time: float
    weights: Array
    """Small, over the whole picture."""
    seconds: float
    """How long it stands for, less where the chain is unsure."""

    @cached_property
    def profiles(self) -> tuple[Array, Array]:
        """The weights summed onto x, and onto y."""
        return self.weights.sum(axis=0), self.weights.sum(axis=1)


class Operator:
    """Extends `shot.keyframes`. `limits` are the lowest and highest x and y that the window may take."""

    def __init__(self, shot: ShotPath, picture: Size, limits: Sequence[tuple[float, float]], camera: str) -> None:
        self.shot, self._picture, self._limits, self._camera = shot, picture, limits, camera
        self._points: list[list[float]] = [[], []]
        self._subject: list[int | None] = [None, None]
        self._count = 0

    def plan_for(self, time: float, glances: Sequence[Glance]) -> None:
        """Settle the keyframes that shape the path at `time`, knowing the glances from a little before it on."""
        while self._count < int((time + 0.01 - self.shot.start) / EASE_SECONDS + 0.5) + 2:
            now = self.shot.start + self._count * EASE_SECONDS
            useful = [each for each in glances if each.seconds and each.time < now + _FARTHEST_SECONDS]
            times = (np.array([each.time for each in useful]) - now) / EASE_SECONDS
            shares, planned = None, []
            for axis, window in enumerate((self.shot.width, self.shot.height)):
                seconds, limits = np.array([each.seconds for each in useful]), self._limits[axis]
                wishes: list[Wish] = []
                if useful and limits[0] < limits[1]:
                    if shares is None:
                        profiles = np.array([each.profiles[axis] for each in useful])
                    else:  # The height is chosen for the subject that the width was chosen for.
                        profiles = np.array([each.weights @ share for each, share in zip(useful, shares, strict=True)])
                    wishes, shares = self._wishes(axis, times, profiles, seconds)
                foreseen = _foreseen(times, wishes, seconds, window)
                planned.append(next_points(self._points[axis], *foreseen, limits, window, self._camera))
            for x, y in zip(*planned, strict=True):
                self._add(x, y)

    def _wishes(self, axis: int, times: Array, profiles: Array, seconds: Array) -> tuple[list[Wish], Array]:
        """Also gives each profile's share that is the chosen subject, and lowers `seconds` where a wish is doubtful."""
        length, window = self._picture[axis], (self.shot.width, self.shot.height)[axis]
        cells = window * profiles.shape[1] / length
        route = follow_one(profiles, seconds, cells, self._subject[axis])
        self._subject[axis] = route[min(int(np.searchsorted(times, times[0] + 1)), len(route) - 1)]
        owns = np.array([own_part(profile, cell, cells) for profile, cell in zip(profiles, route, strict=True)])
        seconds *= owns.max(axis=1) > 1e-3
        wanted = np.array([head_first(own, cells) for own in owns]) if axis else owns
        wishes = wishes_of(wanted.astype(float) + 1e-9, length, window)
        # A dart that is over in a moment, as in a whip pan, is not worth chasing.
        centred = np.array([each.centred for each in wishes])
        for index, reach in enumerate(np.minimum(np.arange(len(owns)), np.arange(len(owns))[::-1]).clip(0, 5)):
            dart = centred[index] - np.sort(centred[index - reach : index + reach + 1])[reach]
            seconds[index] /= 1 + (dart / (0.15 * window)) ** 2
        return wishes, owns / (profiles + 1e-9)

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


def _foreseen(times: Array, wishes: list[Wish], seconds: Array, window: float) -> tuple[Array, list[Wish], Array]:
    """The wishes that the path can still meet. Where sight ends early, the subject is taken to go on as it was."""
    seen = [(time, each, span) for time, each, span in zip(times, wishes, seconds, strict=False) if span]
    ahead = [entry for entry in seen if entry[0] >= -1.5]
    if seen and seen[-1][0] < _NEAREST_END:
        last, newest, _ = seen[-1]
        first, older, _ = next(entry for entry in seen if entry[0] >= last - 1.2)
        step = (newest.centred - older.centred) / max(last - first, 0.25)
        step *= 0.04 < abs(step) / window < 0.6  # Less is noise, and more is another subject.
        ahead += [
            (time, newest.moved(step * min(time - last, 3)), EASE_SECONDS / 2)
            for time in max(last + 1, 0) + np.arange(3)
        ]
    return (
        np.array([entry[0] for entry in ahead]),
        [entry[1] for entry in ahead],
        np.array([entry[2] for entry in ahead]),
    )
