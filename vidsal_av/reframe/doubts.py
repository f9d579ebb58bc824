"""Notes the stretches of a plan that a person should check: those where the view misses much of the score."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, size_of
from vidsal_av.vision.box import WHOLE, Box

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
AT_THE_EDGE = "the subject may be cut"
_MARGIN = 0.15  # Of a window. Attention is only so exact, so what it puts here may reach beyond the edge.
_LEAST_SHOWN = 0.5  # Of the worth. With less in view, there is no clear subject.
_LARGE_LOSS = 0.28  # Of the score, a second.
_SHORTEST_SECONDS = 0.35
_GAP_SECONDS = 0.7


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
    if not sample.of_kind("followed", "screen"):
        yield from _missed_worth(sample, windows, weights)


def _missed_worth(sample: Sample, windows: list[Box], weights: Weights) -> Iterator[Fault]:
    left_out = _outside(sample.worth, windows)
    shown = float(sample.worth.sum() - left_out.sum())
    window_cells = np.divide(sample.room.widest, sample.room.picture) * size_of(left_out)
    size = tuple(max(round(side), 1) for side in window_cells)
    rival = float(cv2.boxFilter(left_out, -1, size, normalize=False, borderType=cv2.BORDER_CONSTANT).max())
    peaks = sample.worth**2 / np.sum(sample.worth**2)
    at_risk = _outside(peaks, [_less_its_margins(window, sample.room.area) for window in windows])
    # A face is found exactly, so the worth on one that is in view is at no risk.
    on_faces = sum(face.share for face in sample.of_kind("face") if any(map(face.box.centred_in, windows)))
    risk = float(at_risk.sum()) * (1 - on_faces)
    if rival > weights.rival_share * shown + 0.02:
        yield Fault(EQUALS, _peak_of(left_out), rival / (shown + 0.02))
    elif risk > weights.most_risk:
        yield Fault(NO_SUBJECT if shown < _LEAST_SHOWN else AT_THE_EDGE, _peak_of(at_risk), risk)


def _outside(values: Array, boxes: list[Box]) -> Array:
    values = values.copy()
    for box in boxes:
        box.of(values)[:] = 0
    return values


def _less_its_margins(window: Box, area: Box) -> Box:
    """It needs none along an axis that it nearly spans."""
    sides = (window.width, area.width), (window.height, area.height)
    return window.grown(*(-_MARGIN * own * (own < 0.7 * whole_side) for own, whole_side in sides))


def _peak_of(values: Array) -> Box:
    x, y = cv2.minMaxLoc(cv2.GaussianBlur(values, (0, 0), 1.5))[3]
    return Box(x - 3, y - 3, x + 4, y + 4).relative_to(Box(0, 0, *size_of(values))).clipped(WHOLE)


def _loss(item: Item, windows: list[Box]) -> float:
    """A face may be left out, but not sliced."""
    covered = np.array(max(item.box.clipped(window).area for window in windows) / item.box.area)
    if item.face:
        face = item.face.box.clipped(WHOLE)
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
