"""Where a window should be for people's faces."""

import math
from collections.abc import Sequence

from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box, around_all

from .casting import NOBODY, Cast
from .constraints import FITTING_URGENCY, Constraint, Range, SaliencyTarget
from .samples import Person, Sample

_EYE_LINE, _EYE_LINE_SLACK = 1 / 3, 0.07  # Of the window's height.
_EYES_IN_FACE = 0.42
_LOOK_ROOM = 0.11  # Of the window's width, ahead of a face in full profile.
_SIDE_SLACK = 0.2  # Of the window's width: how far from its best place a face may be before the window follows.
_SWAY = (0.3, 0.16)  # Of the window's width and height.
_CLEARANCE = 0.06  # Of a face's size, between it and an edge.
_SMALLEST_OBSTACLE = 0.035
_NUDGE, _MOST_LOGOS = 0.2, 4  # The former is of the window.
_KEPT_URGENCY = 40


class PaneTarget:
    """Its cast's faces where they show, and else the map's subject. `safe` is the part of the window for faces."""

    def __init__(self, picture: Size, window: Size, safe: Box, limits: Sequence[Range]) -> None:
        self._picture, self._window, self._safe, self._limits = picture, window, safe, limits
        self._by_map = SaliencyTarget(picture, window)
        self._last: list[float | None] = [None, None]
        self._rest: list[float | None] = [None, None]
        self._known: dict[Sample, dict[int, Constraint]] = {}
        self._cast = NOBODY
        self._logos: list[Box] = []

    def recast(self, cast: Cast) -> None:
        self._cast, self._known, self._rest = cast, {}, [None, None]

    def constraints(self, samples: Sequence[Sample], free: Sequence[bool]) -> list[list[Constraint]]:
        self._logos = _lasting_logos(samples, self._logos)
        with_cast = [sample for sample in samples if self._cast & sample.people.keys()]
        if with_cast:  # Where they are hidden for a moment, the window waits.
            self._known = {sample: self._known.get(sample) or self._for_faces(sample) for sample in with_cast}
            pairs = self._known.values()
            asked = [self._at_rest([pair[axis] for pair in pairs], axis) if free[axis] else [] for axis in (0, 1)]
        else:
            across, down = self._by_map.constraints(samples, free)
            asked = [[self._holding_off_logos(each) for each in across], down]
        for sample in samples:
            if zone := around_all(sample.kept):
                for axis in (0, 1):
                    asked[axis].append(self._for_zone(sample, zone, axis))
        return [sorted(each, key=lambda constraint: constraint.time) for each in asked]

    def _at_rest(self, asked: list[Constraint], axis: int) -> list[Constraint]:
        """Someone who only sways and turns keeps one place, and moves the window only to keep the head in."""
        places = sorted(each.centred for each in asked)
        low, usual, high = (places[round(share * (len(places) - 1))] for share in (0.1, 0.5, 0.9))
        sway, rest = _SWAY[axis] * self._window[axis], self._rest[axis]
        if high - low > sway:
            self._rest[axis] = None
            return asked
        self._rest[axis] = rest = usual if rest is None or abs(rest - usual) > 0.7 * sway else rest
        return [
            Constraint(time, seconds, (clear if axis else near, clear, whole), _clamped(rest, clear), urgency)
            for time, seconds, (near, clear, whole), _, urgency in asked
        ]

    def _holding_off_logos(self, asked: Constraint) -> Constraint:
        if not self._logos:
            return asked
        nearly_all, most, much = asked.ranges
        clear = self._off_logos(most, asked.centred, 0)
        return asked._replace(ranges=(_within(nearly_all, clear), clear, much), centred=_clamped(asked.centred, clear))

    def _for_faces(self, sample: Sample) -> dict[int, Constraint]:
        """For each axis along which the window can move."""
        shown = [person for person in sample.people.values() if person.id in self._cast]
        others = [
            each.face for each in sample.people.values() if each not in shown and each.face.height > _SMALLEST_OBSTACLE
        ]
        faces = around_all([each.face for each in shown]) or WHOLE
        heads = around_all([each.head for each in shown]) or WHOLE
        constraints = {}
        for axis, slack in enumerate((_SIDE_SLACK, _EYE_LINE_SLACK)):
            if self._limits[axis][0] >= self._limits[axis][1]:
                continue
            whole = self._holding(_with_clearance(faces), axis)
            roomy = _within(self._holding(heads, axis), whole)
            best = _clamped(self._best_place(shown, faces, axis), roomy)
            clear = self._off_logos(self._clear_of(others, whole, best, axis), best, axis)
            best, reach = _clamped(best, clear), slack * self._window[axis]
            ranges = _within(_within((best - reach, best + reach), roomy), clear), clear, whole
            constraints[axis] = Constraint(sample.time, sample.seconds, ranges, best, FITTING_URGENCY)
        return constraints

    def _best_place(self, shown: Sequence[Person], faces: Box, axis: int) -> float:
        low, high = self._safe.span(axis)
        if axis:
            eyes = min(person.face.top + _EYES_IN_FACE * person.face.height for person in shown)
            return eyes * self._picture[1] - (low + _EYE_LINE * (1 - low)) * self._window[1]
        look = _LOOK_ROOM * math.sin(shown[0].turn) if len(shown) == 1 else 0
        return faces.centre[0] * self._picture[0] - ((low + high) / 2 - look) * self._window[0]

    def _holding(self, box: Box, axis: int) -> Range:
        """The places at which it lies in the safe part; or, if it is too large, at which it fills that."""
        near, far = (edge * self._picture[axis] for edge in box.span(axis))
        low, high = (edge * self._window[axis] for edge in self._safe.span(axis))
        first, last = far - high, near - low
        return _within((first, last) if first <= last else ((first + last) / 2,) * 2, self._limits[axis])

    def _clear_of(self, obstacles: Sequence[Box], allowed: Range, best: float, axis: int) -> Range:
        """A stretch of `allowed` where no edge runs through an obstacle, near the best and the last place."""
        stretches = self._stretches(obstacles, allowed, axis)
        wanted = best if self._last[axis] is None else 0.3 * best + 0.7 * (self._last[axis] or 0)
        chosen = min(stretches, key=lambda stretch: _distance(wanted, stretch))
        self._last[axis] = _clamped(best, chosen)
        return chosen

    def _off_logos(self, allowed: Range, best: float, axis: int) -> Range:
        """A logo or score box is shown whole or not at all, where a nudge will do that."""
        nearest = min(self._stretches(self._logos, allowed, axis), key=lambda stretch: _distance(best, stretch))
        return nearest if _distance(_clamped(best, allowed), nearest) < _NUDGE * self._window[axis] else allowed

    def _stretches(self, obstacles: Sequence[Box], allowed: Range, axis: int) -> list[Range]:
        """Those of `allowed` where neither edge runs through an obstacle, as far as there are any."""
        stretches = [allowed]
        for box in obstacles:
            near, far = (edge * self._picture[axis] for edge in _with_clearance(box).span(axis))
            near_edge_clear = _without(stretches, (near, far))
            stretches = _without(near_edge_clear, (near - self._window[axis], far - self._window[axis])) or stretches
        return stretches

    def _for_zone(self, sample: Sample, zone: Box, axis: int) -> Constraint:
        holding = self._holding(zone, axis)
        return Constraint(sample.time, sample.seconds, [holding] * 3, sum(holding) / 2, _KEPT_URGENCY)


def _lasting_logos(samples: Sequence[Sample], known: list[Box]) -> list[Box]:
    """Each stays as it was first known, since one that flickered would shake the window."""
    for logo in samples[len(samples) // 2].logos if samples else ():
        sightings = sum(any(logo.overlap(other) > 0.3 for other in each.logos) for each in samples)
        if 3 * sightings > len(samples) and not any(logo.clipped(other).area for other in known):
            known = [*known[1 - _MOST_LOGOS :], logo]
    return known


def _distance(place: float, stretch: Range) -> float:
    return abs(place - _clamped(place, stretch))


def _with_clearance(box: Box) -> Box:
    return box.grown(_CLEARANCE * box.width, _CLEARANCE * box.height)


def _within(inner: Range, outer: Range) -> Range:
    """As much of `inner` as `outer` allows, or else the end of `outer` that is nearest."""
    return _clamped(inner[0], outer), _clamped(inner[1], outer)


def _clamped(place: float, allowed: Range) -> float:
    return min(max(place, allowed[0]), allowed[1])


def _without(stretches: Sequence[Range], gap: Range) -> list[Range]:
    pieces = [piece for low, high in stretches for piece in ((low, min(high, gap[0])), (max(low, gap[1]), high))]
    return [(low, high) for low, high in pieces if low <= high]
