"""Two parts of the picture, one above the other, or side by side in a wide output."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from vidsal_av.reframe.room import PanePlan, Room
from vidsal_av.reframe.samples import Sample
from vidsal_av.reframe.shapes import largest_window
from vidsal_av.reframe.view import Window, centred_in
from vidsal_av.vision.box import Box

from .layout import Layout
from .parts import Part, parts_of

_MOST_PARTS = 3
_PANE_HEIGHTS = {"face": 3.3, "spot": 2.2}  # In heights of the part. A game beside its facecam keeps all of its own.
_SMALLEST_PANE = 0.38  # Of the picture's height.
_INSET_SHARES = (0.28, 0.45)  # The least and the most of the output that a presenter gets.


def propose(samples: Sequence[Sample], room: Room) -> list[Layout]:
    """With `--fit split` there is no other layout to weigh against, so only faces are paired."""
    parts = [part for part in parts_of(samples) if part.box.centred_in(room.area)]
    faces = [part for part in parts if part.kind == "face"]
    pairs = combinations((faces if room.kinds == {"split"} and len(faces) > 1 else parts)[:_MOST_PARTS], 2)
    layouts = (
        _split(first, second, faces, room) for first, second in pairs if not first.kind == second.kind == "screen"
    )
    return [layout for layout in layouts if layout]


def _split(first: Part, second: Part, faces: Sequence[Part], room: Room) -> Layout | None:
    """The main part moves with the search. A presenter's inset goes above a game and below a slide.

    A face goes above the work of its hands.
    """
    main, other = sorted((first, second), key=lambda part: (part.inset is not None, part.kind != "screen"))
    if main.kind == "screen":
        intos = shared_out(room, _length_for(main.box, room), _INSET_SHARES[1])
    elif other.inset and not main.inset:
        length = min(max(_length_for(other.inset, room), _INSET_SHARES[0]), _INSET_SHARES[1])
        intos = shared_out(room, length, 1)[::-1]
    elif {main.kind, other.kind} == {"face", "spot"} and room.ratio <= 1:
        intos = shared_out(room, 0.5, 0.5)[:: 1 if main.kind == "face" else -1]
    else:
        axis = _axis_between(main.box, other.box, room)
        intos = shared_out(room, 0.5, 0.5)[:: 1 if main.box.centre[axis] < other.box.centre[axis] else -1]
    main_pane = _pane(main, other, faces, intos[0], room)
    other_pane = _pane(other, main, faces, intos[1], replace(room, kept=None))
    return Layout("split", room, (main_pane, other_pane)) if main_pane and other_pane else None


def _length_for(box: Box, room: Room) -> float:
    """The share of the stage that the box takes up when it spans the stage the other way."""
    ratio = box.width * room.picture[0] / (box.height * room.picture[1])
    return ratio / room.ratio if room.ratio > 1 else room.ratio / ratio


def shared_out(room: Room, first: float, most_second: float) -> list[Window]:
    """Two parts of the stage, by their shares of its length. What is left over lies evenly at both ends."""
    stage, axis = room.stage.box(room.output), int(room.ratio <= 1)
    stage = stage.clipped(Box(0, room.safe.top, 1, room.safe.bottom))
    first = min(first, 1 - _INSET_SHARES[0])
    both = min(first + most_second, 1)
    start = (1 - both) / 2
    spans = (start, start + first), (start + first, start + both)
    boxes = [(Box(0, low, 1, high) if axis else Box(low, 0, high, 1)).within(stage) for low, high in spans]
    edges = [
        [min(2 * round(edge * side / 2), side) for edge, side in zip(box.edges, room.output * 2, strict=True)]
        for box in boxes
    ]
    return [Window(left, top, max(right - left, 2), max(bottom - top, 2)) for left, top, right, bottom in edges]


def _pane(part: Part, other: Part, faces: Sequence[Part], into: Window, room: Room) -> PanePlan | None:
    if part.kind == "screen":
        size = room.size_of(part.box)
        inner = centred_in(into.size, size[0] / size[1])
        pane = room.pane(size, Window(into.x + inner.x, into.y + inner.y, *inner.size), part.box)
    else:
        own = _own_part(part, [other, *faces] if part.kind == "face" else [other], room)
        if not own.area:
            return None
        width, height = room.size_of(own)
        if part.kind == "face" or (part.kind == "spot" and not other.inset):
            wanted = max(_PANE_HEIGHTS[part.kind] * part.box.height, _SMALLEST_PANE * (part.inset or room.area).height)
            height = min(height, round(wanted * room.picture[1]))
        pane = room.pane(largest_window((width, height), into.width / into.height), into, own)
    return pane and replace(pane, shown_elsewhere=other.inset if other.inset != part.inset else None)


def _own_part(part: Part, neighbours: Sequence[Part], room: Room) -> Box:
    """Its inset, or as far as halfway to each neighbour, so that no pane shows another's arm."""
    own = (part.inset or room.area).clipped(room.area)
    for other in (each for each in neighbours if each is not part and each.inset == part.inset):
        axis = _axis_between(part.box, other.box, room)
        edges = list(own.edges)
        if part.box.centre[axis] < other.box.centre[axis]:
            edges[axis + 2] = min(edges[axis + 2], (part.box.span(axis)[1] + other.box.span(axis)[0]) / 2)
        else:
            edges[axis] = max(edges[axis], (part.box.span(axis)[0] + other.box.span(axis)[1]) / 2)
        own = Box(*edges)
    return own


def _axis_between(first: Box, second: Box, room: Room) -> int:
    """The axis along which there is more space between them."""
    gaps = [
        (max(first.span(axis)[0], second.span(axis)[0]) - min(first.span(axis)[1], second.span(axis)[1])) * side
        for axis, side in enumerate(room.picture)
    ]
    return int(gaps[1] > gaps[0])
