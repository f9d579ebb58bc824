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
    below: float = 0
    """So many of a box's heights under it are part of its look, as the chest is of a face's."""
    tracks: list[T] = field(default_factory=list)
    _issued: int = 0

    def match(self, box: Box, frame: Frame, free: Iterable[T]) -> T:
        """Gives the nearest of the `free` tracks that this box may continue, or else a new one."""
        colours = self._colours(box, frame)
        for track in sorted(free, key=lambda track: sizes_apart(track.box, box)):
            apart = sizes_apart(track.box, box)
            if apart < self.near or (apart < _FAR and likeness(colours, track.colours) > _SAME_LOOK):
                return track
        self._issued += 1
        self.tracks.append(self.new_track(self._issued))
        return self.tracks[-1]

    def see(self, track: T, box: Box, frame: Frame) -> None:
        track.box = box
        track.seen = frame.time
        if track.look_clock.is_due(frame.time):
            track.colours = self._colours(box, frame)

    def forget_old(self, time: float) -> None:
        self.tracks = [track for track in self.tracks if time - track.seen < _REMEMBERED_SECONDS]
        if len(self.tracks) > _MOST_TRACKS:
            self.tracks = sorted(self.tracks, key=lambda track: track.seen)[-_MOST_TRACKS:]

    def _colours(self, box: Box, frame: Frame) -> Array:
        shown = replace(box, bottom=box.bottom + self.below * box.height)
        return colours_of(frame.image, shown.relative_to(frame.area))
