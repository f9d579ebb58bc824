"""One shot of the crop path: it lasts until the source cuts, or the director does."""

from collections.abc import Sequence

from vidsal_av.vision.arrays import Size

from .director import Direction
from .faces import PaneTarget
from .path import Pane, ShotPath
from .programme import Axis
from .samples import Sample
from .solver import PathSolver

_BEHIND_SECONDS, _AHEAD_SECONDS = 0.4, 1.6  # What a moving camera looks at. More would only cost time.
_IN_THE_WINDOW = 0.6
_SHORTEST_SECONDS = 1  # Where faces come and go faster, as in a whip pan, cuts would only stutter.


class Take:
    def __init__(self, start: float, direction: Direction, picture: Size, camera: str) -> None:
        self.layout = direction.layout
        self._picture = picture
        self._camera = camera
        start = round(start, 6)
        self.casts = direction.casts
        self._targets = [PaneTarget(picture, plan.size, plan.safe, plan.limits) for plan in self.layout.panes]
        self._solvers, panes = [], []
        for plan, target, cast in zip(self.layout.panes, self._targets, self.casts, strict=True):
            target.recast(cast)
            axes = [Axis(*limit, side, camera) for limit, side in zip(plan.limits, plan.size, strict=True)]
            self._solvers.append(solver := PathSolver(start, axes, target))
            panes.append(Pane(width=plan.size[0], height=plan.size[1], into=plan.into, keyframes=solver.keyframes))
        first, *others = panes
        self.shot = ShotPath(
            start=start,
            width=first.width,
            height=first.height,
            into=first.into,
            keyframes=first.keyframes,
            pad=self.layout.pad,
            panes=others,
        )
        self._frames, self._confidence = 0, 0.0

    def adapt(self, direction: Direction, now: float, samples: Sequence[Sample]) -> bool:
        """Take on the new direction, unless that needs a cut: the window never pans from one person to another."""
        if direction.layout != self.layout:
            return False
        changes = [(place, cast) for place, cast in enumerate(direction.casts) if cast != self.casts[place]]
        if any(self._needs_cut(place, cast, now, samples) for place, cast in changes):
            return False
        for place, cast in changes:
            self._targets[place].recast(cast)
        self.casts = direction.casts
        return True

    def advance(self, time: float, confidence: float, samples: Sequence[Sample]) -> None:
        """Plan as far as that frame needs."""
        if self._solvers[0].is_due(time):
            first = max(self.shot.start - 1e-3, time - _BEHIND_SECONDS)
            last = time + (_AHEAD_SECONDS if self._camera != "still" else float("inf"))
            in_sight = [sample for sample in samples if first <= sample.time <= last] or samples[-1:]
            for solver in self._solvers:
                solver.plan_for(time, in_sight)
        self._frames += 1
        self._confidence += confidence
        self.shot.confidence = round(self._confidence / self._frames, 3)

    def finish(self) -> None:
        for pane, solver in zip([self.shot, *self.shot.panes], self._solvers, strict=True):
            pane.keyframes = solver.finished()

    def _needs_cut(self, place: int, cast: frozenset[int], now: float, samples: Sequence[Sample]) -> bool:
        """A face that walks in, or is only now noticed, is panned to; one that takes over from another is cut to."""
        window = [self.shot, *self.shot.panes][place].window(now, self.shot.start, self._picture).box(self._picture)
        ahead = [sample for sample in samples if sample.time > now - 0.1]
        newcomers = [
            next((each.people[number] for each in ahead if number in each.people), None)
            for number in cast - self.casts[place]
        ]
        outside = [
            each for each in newcomers if each and each.face.clipped(window).area < _IN_THE_WINDOW * each.face.area
        ]
        is_too_soon = now - self.shot.start < _SHORTEST_SECONDS and not self.casts[place] <= ahead[0].people.keys()
        if not outside or is_too_soon or self._camera == "still":
            return False
        far = any(abs(each.face.centre[0] - window.centre[0]) > window.width for each in outside)
        return far or bool(self.casts[place] - cast)
