"""Numbers the things in a shot, and knows each again by its place and its look."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from vidsal_av.core.frame import Frame
from vidsal_av.vision.appearance import colours_of, likeness, sizes_apart
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.every import Every

_REMEMBERED_SECONDS = 20
_MOST_TRACKS = 100
_FAR = 3.0  # Nothing is known again from further away than so many of its sizes.
_SAME_LOOK = 0.72
_PLAINLY_SAME_LOOK = 0.85
_LOOKS_PER_SECOND = 1  # A look is noted seldom, so that it is not of whatever is just starting to hide it.


@dataclass(eq=False)
class Track:
    id: int
    box: Box = WHOLE
    seen: float = -inf
    colours: Array = field(default_factory=lambda: np.empty(0))
    look_clock: Every = field(default_factory=lambda: Every(_LOOKS_PER_SECOND))


@dataclass
class Tracker[T: Track]:
    new_track: Callable[[int], T]
    near: float = 0
    """Within so many of its sizes, a thing is known again whatever it looks like."""
    near_seconds: float = inf
    """After so long unseen, it must look plainly the same."""
    look_weight: float = 0
    """How many sizes of distance a wholly other look counts for, where there are several tracks to choose from."""
    look_memory: float = 0
    """The share of its earlier look that a thing keeps when its look is noted again."""
    below: float = 0
    """So many of a box's heights under it are part of its look, as the chest is of a face's."""
    tracks: list[T] = field(default_factory=list)
    _issued: int = 0

    def match(self, box: Box, frame: Frame, free: Iterable[T], marked: Array | None = None) -> T:
        """Gives the nearest of the `free` tracks that this box may continue, or else a new one."""
        colours = self._colours(box, frame, marked)
        compared = [(sizes_apart(track.box, box), likeness(colours, track.colours), track) for track in free]
        for apart, alike, track in sorted(compared, key=lambda each: each[0] - self.look_weight * each[1]):
            is_recent = frame.time - track.seen < self.near_seconds
            near, same = (self.near, _SAME_LOOK) if is_recent else (0, _PLAINLY_SAME_LOOK)
            if apart < near or (apart < _FAR and alike > same):
                return track
        self._issued += 1
        self.tracks.append(self.new_track(self._issued))
        return self.tracks[-1]

    def see(self, track: T, box: Box, frame: Frame, marked: Array | None = None) -> None:
        track.box = box
        track.seen = frame.time
        if track.look_clock.is_due(frame.time):
            colours = self._colours(box, frame, marked)
            earlier = track.colours if track.colours.size else colours
            track.colours = colours + self.look_memory * (earlier - colours)

    def forget_old(self, time: float) -> None:
        self.tracks = [track for track in self.tracks if time - track.seen < _REMEMBERED_SECONDS]
        if len(self.tracks) > _MOST_TRACKS:
            self.tracks = sorted(self.tracks, key=lambda track: track.seen)[-_MOST_TRACKS:]

    def _colours(self, box: Box, frame: Frame, marked: Array | None) -> Array:
        shown = replace(box, bottom=box.bottom + self.below * box.height)
        return colours_of(frame.image, shown.relative_to(frame.area), marked)
