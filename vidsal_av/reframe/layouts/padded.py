"""A window that is wider or taller than the output's shape, with padding beside it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from vidsal_av.reframe.room import PanePlan, Room
from vidsal_av.reframe.samples import Sample
from vidsal_av.reframe.shapes import even
from vidsal_av.reframe.view import Window, centred_in
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box

from .layout import Layout

_STEP = 1.19  # From one width to the next.


def propose(_: Sequence[Sample], room: Room) -> list[Layout]:
    return _ladder(room)


def propose_whole(samples: Sequence[Sample], room: Room) -> list[Layout]:
    """All of the picture, with its bars if they hold a subtitle or a logo."""
    marks = [item.box for sample in samples for item in sample.of_kind("caption", "logo")]
    part = room.area if all(mark.centred_in(room.area) for mark in marks) else WHOLE
    pane = fitted(room.size_of(part), room, part)
    return [Layout("pad", room, (pane,))] if pane else []


def fitted(size: Size, room: Room, part: Box | None = None) -> PanePlan | None:
    """A pane in the middle of the safe part of the output."""
    x, y, width, height = room.safe.pixels(room.output)
    inner = centred_in((width, height), size[0] / size[1])
    pane = room.pane(size, Window((x + inner.x) // 2 * 2, (y + inner.y) // 2 * 2, *inner.size), part)
    return pane and replace(pane, safe=WHOLE)


@lru_cache(maxsize=16)
def _ladder(room: Room) -> list[Layout]:
    """A few fixed widths, so that a clip can keep to one."""
    growth = np.divide(room.whole, room.widest)
    steps = max(round(np.log(growth.max()) / np.log(_STEP)), 1)
    sizes = [room.widest * growth ** (step / steps) for step in range(1, steps + 1)]
    panes = [fitted((even(width, room.whole[0]), even(height, room.whole[1])), room) for width, height in sizes]
    return [Layout("pad", room, (pane,)) for pane in panes if pane]
