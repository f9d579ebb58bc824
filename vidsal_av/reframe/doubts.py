"""Notes the stretches of a plan that a person should check: those where the view misses much of the score."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from vidsal_av.vision.box import Box

from .path import Doubt
from .samples import Item, Sample
from .score import sliced, whole
from .view import View
from .weights import Weights

FACE_CUT = "a face is cut"
TEXT_CUT = "text is cut"
SCREEN_CUT = "part of the screen is left out"
EQUALS = "two equal candidates"
NO_SUBJECT = "no clear subject"
_LARGE_LOSS = 0.28  # Of the score, a second.
_SHORTEST_SECONDS = 0.55
_GAP_SECONDS = 1.0


@dataclass(frozen=True)
class Fault:
    reason: str
    box: Box
    size: float
    """Beside the least that is worth a doubt."""


class Doubts:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._all: list[Doubt] = []
        self._latest: dict[str, tuple[Doubt, float]] = {}
        """With the size of its worst fault."""

    def note(self, sample: Sample, view: View) -> None:
        start, end = round(sample.time, 3), round(sample.time + sample.seconds, 3)
        for earlier, _ in self._latest.values():  # A sample that a cut has ended must not reach into the next shot.
            earlier.end = min(earlier.end, start)
        for fault in faults_of(sample, view, self._weights):
            doubt, worst = self._latest.get(fault.reason, (None, 0))
            if doubt is None or start - doubt.end >= _GAP_SECONDS:
                doubt, worst = Doubt(start, end, fault.reason), 0
                self._all.append(doubt)
            doubt.end = end
            if fault.size > worst:
                doubt.box, doubt.time = fault.box.rounded(), start
            self._latest[fault.reason] = doubt, max(worst, fault.size)

    def lasting(self) -> list[Doubt]:
        doubts = [each for each in self._all if each.end - each.start >= _SHORTEST_SECONDS]
        for doubt in doubts:
            doubt.mend = _mend(doubt)
        return sorted(doubts, key=lambda each: (each.start, each.reason))


def faults_of(sample: Sample, view: View, weights: Weights) -> Iterator[Fault]:
    windows = [window.box(view.picture) for window, _ in view.panes]
    for kind, reason in (("face", FACE_CUT), ("caption", TEXT_CUT), ("content", SCREEN_CUT)):
        losses = [(_loss(item, windows), item.box) for item in sample.of_kind(kind)]
        total = sum(loss for loss, _ in losses) / (2 if kind == "content" else 1)
        if total > _LARGE_LOSS:
            yield Fault(reason, max(losses, key=lambda pair: pair[0])[1], total / _LARGE_LOSS)
    if sample.of_kind("followed", "screen"):
        return
    left_out = sample.worth.copy()
    for window in windows:
        window.of(left_out)[:] = 0
    shown = float(sample.worth.sum() - left_out.sum())
    cells = Box(0, 0, *left_out.shape[::-1])
    size = tuple(
        max(round(side * count / whole_side), 1)
        for side, count, whole_side in zip(sample.room.widest, left_out.shape[::-1], view.picture, strict=True)
    )
    rival = float(cv2.boxFilter(left_out, -1, size, normalize=False, borderType=cv2.BORDER_CONSTANT).max())
    x, y = cv2.minMaxLoc(cv2.GaussianBlur(left_out, (0, 0), 1.5))[3]
    place = Box(x - 3, y - 3, x + 4, y + 4).clipped(cells).relative_to(cells)
    if rival > weights.rival_share * shown + 0.02:
        yield Fault(EQUALS, place, rival / (shown + 0.02))
    elif shown < weights.least_shown:
        yield Fault(NO_SUBJECT, place, 1 - shown)


def _loss(item: Item, windows: list[Box]) -> float:
    """A face may be left out, but not sliced."""
    covered = np.array(max(item.box.clipped(window).area for window in windows) / item.box.area)
    if item.face:
        face = item.face.box.clipped(item.box)
        covered = np.array(max(face.clipped(window).area for window in windows) / face.area)
        return float(item.sliced * sliced(covered))
    return float(item.worth * (1 - whole(covered)))


def _mend(doubt: Doubt) -> str:
    """An option that would show what was missed."""
    span = f"{doubt.start:.10g}-{doubt.end:.10g}"
    if doubt.reason in (FACE_CUT, TEXT_CUT, SCREEN_CUT) or doubt.box is None:
        return f"--layout pad@{span}"
    x, y = (round(100 * place) for place in doubt.box.centre)
    return f"--follow {x}%,{y}%@{span}"
