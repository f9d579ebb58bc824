"""A split or a strip for a user who asks for one where the analysis has found no parts or captions to make it of."""

from collections.abc import Sequence
from dataclasses import replace

from vidsal_av.reframe.room import Room
from vidsal_av.reframe.shapes import largest_window
from vidsal_av.vision.box import Box

from .layout import Layout
from .split import shared_out
from .strip import with_strip

_HALVES = (0, 0.53), (0.47, 1)  # They overlap, so that something on the line between them can be shown.
_BAND_HEIGHTS = (0.2, 0.1, 0.04)  # Of the picture. The tallest that leaves room for the rest is used.


def propose(room: Room, followed: Sequence[Box]) -> list[Layout]:
    if room.is_by_request and room.kinds == {"split"}:
        return [layout for layout in _of_halves(room) if layout.can_show(followed)]
    if room.is_by_request and room.kinds == {"strip"}:
        bands = (Box(0, 1 - height, 1, 1).within(room.area) for height in _BAND_HEIGHTS)
        return [layout for band in bands for layout in with_strip(band, [], room) if layout.can_show(followed)][:1]
    return []


def _of_halves(room: Room) -> list[Layout]:
    """Either half may be the one that moves with the search, and holds the zones to keep."""
    is_wide = room.whole[0] >= room.whole[1]
    halves = [Box(low, 0, high, 1) if is_wide else Box(0, low, 1, high) for low, high in _HALVES]
    places = list(zip((half.within(room.area) for half in halves), shared_out(room, 0.5, 0.5), strict=True))
    layouts = []
    for order in (places, places[::-1]):
        main, other = (
            own.pane(largest_window(room.size_of(half), into.width / into.height), into, half)
            for own, (half, into) in zip((room, replace(room, kept=None)), order, strict=True)
        )
        layouts += [Layout("split", room, (main, other))] if main and other else []
    return layouts
