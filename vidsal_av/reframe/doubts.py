"""Notes the stretches of a plan that a person should check."""

from collections.abc import Iterator, Sequence

from vidsal_av.vision.box import WHOLE, Box

from .casting import Cast
from .path import Doubt
from .samples import Sample
from .view import View

FACE_CUT = "a face is cut"
TEXT_CUT = "text is cut"
EQUALS = "two equal candidates"
NO_SUBJECT = "no clear subject"
LOST = "subject lost"
_SLICED = 0.15, 0.88  # The shares of a box between which it is neither in nor out.
_SMALLEST_FACE = 0.06
_UNSURE = 0.3
_SHORTEST_SECONDS, _GAP_SECONDS = 0.6, 1.0


class Doubts:
    def __init__(self) -> None:
        self._all: list[Doubt] = []
        self._latest: dict[str, Doubt] = {}

    def note(self, sample: Sample, view: View, casts: Sequence[Cast]) -> None:
        end = round(sample.time + sample.seconds, 3)
        for reason in set(reasons_for_doubt(sample, [window.box(view.picture) for window, _ in view.panes], casts)):
            if reason in self._latest and sample.time - self._latest[reason].end < _GAP_SECONDS:
                self._latest[reason].end = end
            else:
                self._latest[reason] = Doubt(round(sample.time, 3), end, reason)
                self._all.append(self._latest[reason])

    def lasting(self) -> list[Doubt]:
        return sorted(
            (each for each in self._all if each.end - each.start >= _SHORTEST_SECONDS),
            key=lambda each: (each.start, each.reason),
        )


def reasons_for_doubt(sample: Sample, windows: Sequence[Box], casts: Sequence[Cast]) -> Iterator[str]:
    def shown(box: Box) -> float:
        return max(box.clipped(window).area for window in windows) / max(box.clipped(WHOLE).area, 1e-9)

    people = [person for person in sample.people.values() if person.face.height > _SMALLEST_FACE]
    if any(_SLICED[0] < shown(person.face) < _SLICED[1] for person in people):
        yield FACE_CUT
    if any(_SLICED[0] < shown(line) < 0.97 for line in sample.titles):
        yield TEXT_CUT
    if any(cast and not cast & sample.people.keys() for cast in casts):
        yield LOST
    elif any(casts) and not sample.followed:
        inside = max((person.speaking for person in people if shown(person.face) > 0.5), default=0)
        if any(shown(person.face) < 0.5 and person.speaking > max(0.3, inside - 0.2) for person in people):
            yield EQUALS
    elif not sample.followed and sample.setting.screen is None and sample.setting.play is None:
        if sample.confidence < _UNSURE and not sample.titles:
            yield NO_SUBJECT
        elif sample.sureness and _has_rival(sample, windows[0]):
            yield EQUALS


def _has_rival(sample: Sample, window: Box) -> bool:
    """Whether nearly as much of the map lies well outside the window as in it."""
    inside = window.of(sample.weights).sum()
    near = window.grown(0.25 * window.width, 1).clipped(WHOLE).of(sample.weights).sum()
    return bool(sample.weights.sum() - near > 0.7 * inside)
