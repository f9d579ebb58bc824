"""Captions in a strip of their own, beside a window or a split that shows the rest of the picture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vidsal_av.reframe.room import Room
from vidsal_av.reframe.samples import Sample
from vidsal_av.reframe.shapes import even
from vidsal_av.reframe.view import Window
from vidsal_av.vision.box import WHOLE, Box, around_all

from . import split, window
from .layout import Layout

_NEAR_THE_EDGE = 0.36  # Of the picture's height. A title farther in would leave too little above or below it.
_SPARE_WIDTH = 1.25  # Later lines may be longer.
_LEAST_WIDTH = 1.9  # In windows.
_CENTRED = 0.06
_TALLEST = 0.25  # Of the output.
_GRID = 50  # Edges are rounded outwards to this many steps, so that like captions give the same strip.


def propose(samples: Sequence[Sample], room: Room) -> list[Layout]:
    captions = [item.box for sample in samples for item in sample.of_kind("caption")]
    low = [box for box in captions if box.top > room.area.bottom - _NEAR_THE_EDGE * room.area.height]
    high = [box for box in captions if box.bottom < room.area.top + _NEAR_THE_EDGE * room.area.height]
    # The widest line may be the only one that matters, as a headline above a ticker is.
    groups = [lines for each in (low, high) if each for lines in (each, _in_line_with_the_widest(each))]
    bands = dict.fromkeys(_band(around_all(lines) or WHOLE, room) for lines in groups)
    return [layout for band in bands for layout in with_strip(band, samples, room)]


def _in_line_with_the_widest(lines: list[Box]) -> list[Box]:
    widest = max(lines, key=lambda line: line.width)
    return [line for line in lines if line.top < widest.bottom and widest.top < line.bottom]


def _band(lines: Box, room: Room) -> Box:
    is_centred = abs(lines.centre[0] - 0.5) < _CENTRED
    middle = 0.5 if is_centred else lines.centre[0]
    needed = 2 * max(middle - lines.left, lines.right - middle)
    width = min(
        max(_SPARE_WIDTH * needed, _LEAST_WIDTH * room.widest[0] / room.picture[0]), max(room.area.width, needed)
    )
    left = min(max(middle - width / 2, min(room.area.left, lines.left)), max(room.area.right, lines.right) - width)
    left, top = (math.floor(edge * _GRID) / _GRID for edge in (left, lines.top - 0.005))
    right, bottom = (math.ceil(edge * _GRID) / _GRID for edge in (left + width + 1 / _GRID, lines.bottom + 0.005))
    return Box(left, top, right, bottom).clipped(around_all([room.area, lines.grown(0, 0.02).clipped(WHOLE)]) or WHOLE)


def with_strip(band: Box, samples: Sequence[Sample], room: Room) -> Iterator[Layout]:
    """The strip lies at the output's edge. With a safe area it lies at that area's edge, over the picture."""
    is_low, size = band.centre[1] > 0.5, room.size_of(band)
    x, y, width, height = (value // 2 * 2 for value in room.safe.pixels(room.output))
    strip_height = even(width * size[1] / size[0], height)
    strip = room.pane(size, Window(x, y + height - strip_height if is_low else y, width, strip_height), band, False)
    if strip is None or strip_height > _TALLEST * room.output[1]:
        return
    area = room.area.clipped(Box(0, 0, 1, band.top) if is_low else Box(0, band.bottom, 1, 1))
    rest = replace(room, area=area)
    # Over the picture, it could hide what the user has asked to see.
    if room.safe == WHOLE or room.kept or room.is_by_request or any(each.of_kind("followed") for each in samples):
        top, bottom = (0, int(strip.into.y)) if is_low else (y + strip_height, room.output[1] // 2 * 2)
        stage = Window(0, top, room.output[0] // 2 * 2, bottom - top)
        rest = replace(rest, stage=stage, ratio=stage.width / stage.height)
    else:
        covered = strip.into.box(room.output)
        rest = replace(
            rest, safe=room.safe.clipped(Box(0, 0, 1, covered.top) if is_low else Box(0, covered.bottom, 1, 1))
        )
    mains = window.propose(samples, rest) + (split.propose(samples, rest) if "split" in room.kinds else [])
    for main in mains:
        yield Layout(main.kind, room, (*main.panes, replace(strip, safe=WHOLE)), has_strip=True)
