"""The room that a crop has at each time, from the picture and the options."""

from collections.abc import Sequence
from dataclasses import replace

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import FOLLOWED, Observation
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box, around_all

from .framing import Framing
from .layouts import stand_ins
from .room import Room, area_with
from .shapes import even
from .view import Window

# What the buttons, captions and title bars of short-video apps leave free of a tall frame; and of any other.
_TALL_SAFE_AREA = Box(0.05, 0.12, 0.86, 0.79)
_SAFE_AREA = Box(0.05, 0.05, 0.95, 0.9)
_USUAL_SHORT_SIDE = 1080
_KINDS = {
    "auto": frozenset({"window", "pad", "split", "strip"}),
    "crop": frozenset({"window"}),
    "window": frozenset({"window"}),
    "pad": frozenset({"whole"}),
    "split": frozenset({"split"}),
    "strip": frozenset({"strip"}),
}


class Rooms:
    """The output's size comes from the smallest picture in sight at the start, as an opening fade hides the bars."""

    def __init__(self, framing: Framing, opening: Sequence[Observation]) -> None:
        self._framing = framing
        first = opening[0]
        area = min((seen.area for seen in opening), key=lambda each: each.area)
        room = Room(first.size, self._area(area, first), first.size, Window(0, 0, *first.size), 1)
        ratio = framing.ratio or room.whole[0] / room.whole[1]
        widest = replace(room, ratio=ratio).widest
        is_enlarged = framing.fit == "auto" and framing.ratio
        self.output = framing.output_size or (_enlarged(widest, ratio, first.size) if is_enlarged else widest)
        is_tall = self.output[1] > 1.2 * self.output[0]
        safe = WHOLE if not framing.safe_area else _TALL_SAFE_AREA if is_tall else _SAFE_AREA
        self._room = replace(
            room, output=self.output, stage=Window(0, 0, *self.output), ratio=ratio, safe=safe, zoom=framing.zoom
        )

    def at(self, seen: Observation) -> Room:
        kept = around_all(self._framing.kept_at(seen.time, seen.size))
        layout = self._framing.layout_at(seen.time)
        is_by_request = self._framing.asks_for_panes_at(seen.time)
        is_one_followed = layout == "split" and len(seen.get(FOLLOWED, ())) == 1 and not is_by_request
        kinds = _KINDS["window" if is_one_followed else layout]
        area = self._area(seen.area, seen)
        room = replace(self._room, area=area, kept=kept, kinds=kinds, is_by_request=is_by_request)
        is_cramped = kept and kinds != _KINDS["auto"] and not room.pane(room.widest, room.stage)
        room = replace(room, area=WHOLE) if is_cramped else room
        self._room = self._room if room == self._room else room  # It keeps what it has worked out.
        return self._room

    def _area(self, area: Box, seen: Observation) -> Box:
        return area_with(area, around_all(self._framing.kept_at(seen.time, seen.size)), seen.size)


def check_room_for(followed: Sequence[Box], time: float, picture: Size, area: Box, framing: Framing) -> None:
    """Refuses things to follow that the layout at that time could not show, together with any zones."""
    layout, zones = framing.layout_at(time), framing.kept_at(time, picture)
    if framing.asks_for_panes_at(time):
        _check_panes(followed, Observation(number=0, time=time, size=picture, area=area), framing)
        return
    if layout in ("auto", "pad") or (layout == "split" and len(followed) == 2 and not zones):
        return
    room = Room(
        picture, area_with(area, around_all(zones), picture), picture, Window(0, 0, *picture), framing.ratio or 1
    )
    if not replace(room, kept=around_all([*followed, *zones])).pane(room.widest, room.stage):
        raise OptionError(f"what is to be followed and kept at {time:.2f} s does not fit one window: use --fit auto")


def check_layouts(first: Observation, framing: Framing) -> None:
    """Refuses a split or a strip that will have no room when its time comes."""
    for time in filter(framing.asks_for_panes_at, framing.turning_times()):
        _check_panes([], replace(first, time=time), framing)


def _check_panes(followed: Sequence[Box], seen: Observation, framing: Framing) -> None:
    if not stand_ins.propose(Rooms(framing, [seen]).at(seen), followed):
        option = framing.layout_option_at(seen.time)
        raise OptionError(f"layout {option} has no room for all that must show at {seen.time:.2f} s: leave it out")


def _enlarged(window: Size, ratio: float, picture: Size) -> Size:
    """With the picture's short side, up to the usual, so that slides and strips stay legible."""
    short = min(*picture, _USUAL_SHORT_SIDE)
    width, height = (short, short / ratio) if ratio < 1 else (short * ratio, short)
    longest = 2 * max(picture)
    shrink = min(longest / max(width, height), 1)
    return max(window, (even(shrink * width, longest), even(shrink * height, longest)))
