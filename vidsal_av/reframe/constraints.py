"""What one moment asks of the window, along one axis. Places are those of the window's near edge, in pixels."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np

from vidsal_av.vision.arrays import Array, Size

from .choice import extent, follow_subject, own_part
from .samples import Sample

_SHARES = (0.99, 0.93, 0.7)  # Of the most that any window could hold.
_PLACES = 201
_HEADROOM = 0.08  # Of the window's height.
FITTING_URGENCY = 4  # Cutting into a subject that would fit is worse than losing a little more of one that cannot.
_DART_SAMPLES, _DART_SIZE = 5, 0.15  # To each side; and of the window.
_SETTLED_SECONDS = 0.3  # The choice that the next plan starts from is that of this much later.
Range = tuple[float, float]


class Constraint(NamedTuple):
    time: float
    seconds: float
    """How long it holds, less where it is doubtful."""
    ranges: Sequence[Range]
    """The lowest and highest places that hold nearly all, most, and much of the subject."""
    centred: float
    """The best place."""
    urgency: float = 1

    def moved(self, time: float, pixels: float) -> "Constraint":
        ranges = [(low + pixels, high + pixels) for low, high in self.ranges]
        return self._replace(time=time, ranges=ranges, centred=self.centred + pixels)


class Target(Protocol):
    """What a pane follows through one shot."""

    def constraints(self, samples: Sequence[Sample], free: Sequence[bool]) -> list[list[Constraint]]:
        """For x and for y, where the window is `free` to move."""


class SaliencyTarget:
    """One of the map's subjects, or all of them where they fit together."""

    def __init__(self, picture: Size, window: Size) -> None:
        self._picture, self._window = picture, window
        self._chosen: list[int | None] = [None, None]

    def constraints(self, samples: Sequence[Sample], free: Sequence[bool]) -> list[list[Constraint]]:
        # Sport takes a moment to be recognised, and until then the map may show a referee or a logo.
        with_play = [sample for sample in samples if sample.setting.play and not sample.followed]
        samples = with_play if 2 * len(with_play) > len(samples) else samples
        samples = [sample for sample in samples if sample.sureness]
        across, down = list[Constraint](), list[Constraint]()
        heights = np.array([sample.profiles[1] for sample in samples])
        if samples and free[0]:
            widths = np.array([sample.profiles[0] for sample in samples])
            owns = self._own_parts(0, samples, widths)
            across = _holding(samples, owns, self._picture[0], self._window[0])
            if free[1]:  # The height is chosen for the subject that the width was chosen for.
                shares = owns / (widths + 1e-9)
                heights = np.array([sample.weights @ share for sample, share in zip(samples, shares, strict=True)])
        if samples and free[1]:
            cells = self._cells(1, heights)
            heads = np.array([_head_first(own, cells) for own in self._own_parts(1, samples, heights)])
            down = _holding(samples, heads, self._picture[1], self._window[1])
        return [across, down]

    def _own_parts(self, axis: int, samples: Sequence[Sample], profiles: Array) -> Array:
        cells = self._cells(axis, profiles)
        times = np.array([sample.time for sample in samples])
        seconds = np.array([sample.seconds * sample.sureness for sample in samples])
        route = follow_subject(profiles, seconds, cells, self._chosen[axis])
        self._chosen[axis] = route[min(int(np.searchsorted(times, times[0] + _SETTLED_SECONDS - 1e-6)), len(route) - 1)]
        return np.array([own_part(profile, cell, cells) for profile, cell in zip(profiles, route, strict=True)])

    def _cells(self, axis: int, profiles: Array) -> float:
        """The window's length in them."""
        return self._window[axis] * profiles.shape[1] / self._picture[axis]


def _head_first(profile: Array, window: float) -> Array:
    """For a subject taller than the window: room above it, and then as much of it as fits."""
    top, bottom = extent(profile, 0.004)
    cells = np.arange(len(profile)) + 0.5
    if bottom - top < (1 - 2 * _HEADROOM) * window:
        return profile
    first = top - _HEADROOM * window
    return ((cells >= first) & (cells <= max(first, 0) + _SHARES[1] * window)).astype(np.float32)


def _holding(samples: Sequence[Sample], profiles: Array, length: float, window: float) -> list[Constraint]:
    """The places that hold each profile, which spans `length` pixels."""
    shown = profiles.max(axis=1) > 1e-3
    profiles = profiles.astype(float) + 1e-9
    cell = length / profiles.shape[1]
    places = np.linspace(0, length - window, _PLACES)
    held = _weight_before(profiles, (places + window) / cell) - _weight_before(profiles, places / cell)
    best, totals = held.max(axis=1), profiles.sum(axis=1)
    good = held[:, None] >= np.outer(best, _SHARES)[..., None]  # (samples, shares, places)
    lowest = places[good.argmax(axis=2)]
    highest = places[::-1][good[..., ::-1].argmax(axis=2)]
    middles = profiles @ (np.arange(profiles.shape[1]) + 0.5) * cell / totals
    centred = np.clip(middles - window / 2, lowest[:, 0], highest[:, 0])
    urgencies = np.where(best > 0.95 * totals, FITTING_URGENCY, 1)
    seconds = np.array([sample.seconds * sample.sureness for sample in samples]) * _steadiness(centred, window)
    columns = (each.tolist() for each in (seconds, np.dstack([lowest, highest]), centred, urgencies))
    constraints = map(Constraint, (sample.time for sample in samples), *columns)
    return list(compress(constraints, shown))


def _weight_before(profiles: Array, edges: Array) -> Array:
    """(profiles, edges), with the edges in cells."""
    totals = np.cumsum(profiles, axis=1) - profiles
    whole = np.minimum(edges, profiles.shape[1] - 1).astype(int)
    return totals[:, whole] + profiles[:, whole] * (edges - whole)


def _steadiness(centred: Array, window: float) -> Array:
    """Less than 1 amid a dart that is over in a moment, as in a whip pan, and is not worth chasing."""
    places, darts = centred.tolist(), np.zeros(len(centred))
    for index, place in enumerate(places):
        reach = min(index, len(places) - 1 - index, _DART_SAMPLES)
        darts[index] = place - sorted(places[index - reach : index + reach + 1])[reach]
    return 1 / (1 + (darts / (_DART_SIZE * window)) ** 2)
