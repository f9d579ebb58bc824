"""One shot of the crop path: it lasts until the source cuts, or the plan does."""

from collections.abc import Sequence

from .choice import Choice
from .path import Pane, ShotPath
from .programme import Axis
from .solver import PathSolver
from .view import View, Window, centred_in


class Segment:
    """`before` is the view that it takes over from within a shot. Where that view will do, the window does not jump."""

    def __init__(self, start: float, first: Choice, camera: str, before: View | None) -> None:
        self.start = start
        layout, start = first.layout, round(start, 6)
        self.layout = layout
        self.held_since = first.held_since
        self._solvers, panes = [], []
        for number, plan in enumerate(layout.panes):
            asked = first.constraints[number]
            is_hurried = asked[0].is_urgent
            axes = [Axis(*limit, side, camera, is_hurried) for limit, side in zip(plan.limits, plan.size, strict=True)]
            resting = None
            for window, _ in before.panes[number : number + 1] if before else ():
                places = zip((window.x, window.y), asked, strict=True)
                if window.size == plan.size and all(
                    each.ranges[-1][0] <= at <= each.ranges[-1][1] for at, each in places
                ):
                    resting = window.x, window.y
            self._solvers.append(solver := PathSolver(start, axes, resting))
            panes.append(Pane(width=plan.size[0], height=plan.size[1], into=plan.into, keyframes=solver.keyframes))
        main, *others = panes
        output = layout.room.output
        is_padded = layout.kind == "pad" and main.into == centred_in(output, main.width / main.height)
        into = None if is_padded or main.into == Window(0, 0, *output) else main.into
        self.shot = ShotPath(
            start=start,
            width=main.width,
            height=main.height,
            into=into,
            keyframes=main.keyframes,
            pad=is_padded,
            panes=others,
        )
        self._frames = 0
        self._confidence = 0.0

    def is_due(self, time: float) -> bool:
        return self._solvers[0].is_due(time)

    def plan_for(self, time: float, choices: Sequence[Choice], is_short_sighted: bool) -> None:
        """Settles the path as far as that frame needs, from this segment's choices around it."""
        for number, solver in enumerate(self._solvers):
            constraints = [[choice.constraints[number][axis] for choice in choices] for axis in (0, 1)]
            solver.plan_for(time, constraints, is_short_sighted)

    def count_frame(self, confidence: float) -> None:
        self._frames += 1
        self._confidence += confidence
        self.shot.confidence = round(self._confidence / self._frames, 3)

    def finish(self) -> None:
        for pane, solver in zip([self.shot, *self.shot.panes], self._solvers, strict=True):
            pane.keyframes = solver.finished()
