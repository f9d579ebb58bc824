"""Observations in brief, five times a second: all that the planner looks at."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vidsal_av.core.frame import FOLLOWED, MARKS_IN_BARS, Observation
from vidsal_av.core.region import Region
from vidsal_av.core.subject import Face, Subject
from vidsal_av.vision.arrays import Array, ramp
from vidsal_av.vision.box import WHOLE, Box

from .room import Room
from .weights import Weights
from .worth import share_in, worth_of

SAMPLE_SECONDS = 0.2
_FOLLOWED_WORTH = 20  # More than all else together.
_OBJECT_WORTH = 2  # Of a region that a user's detector adds.
_SPECK = 0.02  # A face of this height does not count, and one of the next counts in full.
_PLAIN_FACE = 0.08
_CLEARANCE = 0.12  # Of a face's size, between it and an edge.
_CLOSE_UP = 0.8  # Of a window's width, which is about what a strip leaves of it.
_TOO_LARGE = 1.15  # Windows. A subject of this size earns nothing for being whole.
_HEADROOM = 0.08  # Of a subject's height.
_TEXT_MARGIN = 0.008
_CAPTION_SIZE = 0.3  # The scale, beside a full-height crop, below which a caption is worth less.
_CAPTION_REACH = (0.2, 0.3)  # From the side. Text that ends nearer to it is likelier a channel's name.
_CORE = 0.02  # Half the side of what must show of a followed thing.
_OFF_CENTRE = 0.22  # A mark in the bars that is farther from the middle is a logo.


@dataclass(frozen=True)
class Item:
    """A region, with what it adds to the score."""

    kind: str
    """A region's kind, or `face`, `subject`, `top` or `followed`."""
    box: Box
    worth: float = 0
    """Gained while it is shown whole."""
    sliced: float = 0
    """Lost while an edge runs through it."""
    least_scale: float = 0
    """Shown smaller than this, it is worth less."""
    id: int | None = None
    share: float = 0
    """Of the picture's worth that lies on it."""
    face: Face | None = None


@dataclass(eq=False)
class Sample:
    time: float
    seconds: float
    """How long it stands for."""
    is_cut: bool
    """Whether the window may jump here at no cost."""
    room: Room
    worth: Array
    items: list[Item]

    def of_kind(self, *kinds: str) -> list[Item]:
        return [item for item in self.items if item.kind in kinds]


def sample_of(
    seen: Observation, seconds: float, is_cut: bool, room: Room, ignored: Sequence[Box], weights: Weights
) -> Sample:
    worth = worth_of(seen, weights, ignored)
    followed = seen.get(FOLLOWED, ())
    regions = [*seen.detections, *map(_mark_as_region, seen.get(MARKS_IN_BARS, ()))]
    items = [
        *_of_people(seen.subjects, worth, room, weights, not followed),
        *_of_regions(regions, weights, not followed),
    ]
    items += _of_objects(seen.subjects, worth, room, weights)
    items = [item for item in items if item.box.area and not any(map(item.box.centred_in, ignored))]
    items += [Item("followed", core_of(each), _FOLLOWED_WORTH, id=each.id, face=each.face) for each in followed]
    return Sample(seen.time, seconds, is_cut, room, worth, items)


def core_of(followed: Subject) -> Box:
    """What must stay in view."""
    x, y = (followed.face.box if followed.face else followed.box).clipped(WHOLE).centre
    return Box(x, y, x, y).grown(_CORE, _CORE).clipped(WHOLE)


def _of_people(
    subjects: Sequence[Subject], worth: Array, room: Room, weights: Weights, may_lead: bool
) -> Iterator[Item]:
    """A close-up that is wider than a window need only fill it."""
    widest = _CLOSE_UP * room.widest[0] / room.picture[0]
    for number, face in ((each.id, each.face) for each in subjects if each.face and each.face.box.centred_in(WHOLE)):
        beside = min(_CLEARANCE * face.box.width, (widest - face.box.width) / 2)
        box = face.box.grown(beside, _CLEARANCE * face.box.height).clipped(WHOLE)
        share = share_in(box, worth)
        plainness = ramp(face.box.height, _SPECK, _PLAIN_FACE) * face.alive
        own_worth = weights.face_worth * plainness * may_lead
        yield Item("face", box, own_worth, weights.face_sliced * plainness + share, 0, number, share, face)


def _of_objects(subjects: Sequence[Subject], worth: Array, room: Room, weights: Weights) -> Iterator[Item]:
    """What fits a window is best shown whole. Of anything larger, the part with the most worth will do, or its top."""
    across, down = (side / whole for side, whole in zip(room.widest, room.picture, strict=True))
    for subject in (each for each in subjects if not each.face):
        box = subject.box.clipped(WHOLE)
        share = share_in(box, worth)
        fit = ramp(max(box.width / across, box.height / down), _TOO_LARGE, 1)
        yield Item("subject", box, weights.subject_worth * share * fit, id=subject.id, share=share)
        if box.height > down:
            top = Box(box.centre[0], box.top, box.centre[0], box.top).grown(_CORE, _HEADROOM * box.height)
            yield Item("top", top.clipped(WHOLE), weights.top_worth * share)


def _of_regions(regions: Sequence[Region], weights: Weights, may_lead: bool) -> Iterator[Item]:
    captions = math.fsum(each.box.width for each in regions if each.kind == "caption")
    for region in regions:
        kind, box, score = region.kind, region.box.clipped(WHOLE), region.score
        box = box.grown(_TEXT_MARGIN, _TEXT_MARGIN).clipped(WHOLE) if kind in ("caption", "logo") else box
        if kind == "caption":
            reach = min(region.box.right, 1 - region.box.left)
            share = score * ramp(reach, *_CAPTION_REACH) * region.box.width / captions
            yield Item(kind, box, weights.caption_worth * share, weights.caption_sliced * share, _CAPTION_SIZE)
        elif kind == "content":
            yield Item(
                kind, box, weights.content_worth * score * may_lead, weights.content_sliced * score, weights.print_size
            )
        elif kind == "logo":
            yield Item(kind, box, sliced=weights.logo_sliced * score)
        elif kind == "object":
            yield Item(kind, box, _OBJECT_WORTH * score * may_lead, least_scale=1, id=region.id)
        else:
            yield Item(kind, box)


def _mark_as_region(mark: Box) -> Region:
    return Region("caption" if abs(mark.centre[0] - 0.5) < _OFF_CENTRE else "logo", mark)
