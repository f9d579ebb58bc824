"""The parts of a picture that may each get a pane."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vidsal_av.reframe.samples import Item, Sample
from vidsal_av.vision.box import WHOLE, Box, around_all

_LASTING = 0.3  # Of the samples.
_LEAST_WORTH = 0.08
_SPOT_REACH = 0.08  # Of the picture's long side.
_PRINT_MARGIN = 0.03


@dataclass(frozen=True)
class Part:
    kind: str
    """`face`, `thing`, `screen`, or `spot` for any other place that draws the eye."""
    box: Box
    worth: float
    inset: Box | None = None
    """The camera's picture that a face is in."""


def parts_of(samples: Sequence[Sample]) -> list[Part]:
    """The most worthwhile first."""
    sightings: dict[tuple[str, int | None], list[Item]] = defaultdict(list)
    for sample in samples:
        followed = sample.of_kind("followed")
        others = [
            item
            for item in sample.of_kind("face", "object")
            if not any(each.box.centred_in(item.box) for each in followed)
        ]
        for item in (*followed, *others):
            sightings[item.kind, item.id].append(item)
    insets = [item.box for sample in samples for item in sample.of_kind("inset")]
    parts = []
    for items in sightings.values():
        kind = "face" if items[0].face else "thing"
        box = _usual([item.face.box if item.face else item.box for item in items])
        around = [inset for inset in insets if box.centred_in(inset)]
        inset = _usual(around) if len(around) > _LASTING * len(samples) else None
        parts.append(Part(kind, box, sum(item.worth + item.share for item in items) / len(samples), inset))
    screens = list(_screens(samples))
    parts += screens or [_spot(samples, parts)]
    return sorted((part for part in parts if part.worth > _LEAST_WORTH), key=lambda part: -part.worth)


def _usual(boxes: Sequence[Box]) -> Box:
    return Box(*np.median([box.edges for box in boxes], axis=0).tolist())


def _screens(samples: Sequence[Sample]) -> Iterator[Part]:
    """The whole screen; and its print alone, if a presenter covers a part of the rest."""
    screens = [item.box for sample in samples for item in sample.of_kind("screen")]
    blocks = [item for sample in samples for item in sample.of_kind("content")]
    if len(screens) > _LASTING * len(samples) and blocks:
        whole = Part("screen", _usual(screens), sum(item.worth for item in blocks) / len(samples))
        yield whole
        if any(item.box.centred_in(whole.box) for sample in samples for item in sample.of_kind("inset", "face")):
            printed = around_all([item.box for item in blocks]) or WHOLE
            yield replace(whole, box=printed.grown(_PRINT_MARGIN, _PRINT_MARGIN).clipped(whole.box))


def _spot(samples: Sequence[Sample], others: Sequence[Part]) -> Part:
    worth = np.mean([sample.worth for sample in samples], axis=0)
    for part in others:
        (part.inset or part.box.grown(part.box.width, part.box.height)).clipped(WHOLE).of(worth)[:] = 0
    side = round(_SPOT_REACH * max(worth.shape))
    _, _, _, (x, y) = cv2.minMaxLoc(cv2.GaussianBlur(worth, (0, 0), side / 2))
    box = Box(x - side, y - side, x + side + 1, y + side + 1).relative_to(Box(0, 0, *worth.shape[::-1])).clipped(WHOLE)
    return Part("spot", box, float(box.grown(box.width / 2, box.height / 2).clipped(WHOLE).of(worth).sum()))
