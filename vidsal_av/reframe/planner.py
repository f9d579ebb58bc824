"""Plans a crop path as observations stream by. It sees no pixels, so the frame's size does not matter to it."""

from collections import deque
from math import inf
from typing import NamedTuple

from vidsal_av.core.frame import Observation
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

from .director import Director
from .doubts import Doubts
from .framing import Framing
from .path import CropPath, Dimensions
from .room import Room
from .samples import SAMPLE_SECONDS, Sample, sample_of
from .take import Take
from .view import View

_LOOKAHEAD_SECONDS, _LAYOUT_LOOKAHEAD_SECONDS = 2.0, 4.0
_STILL_LOOKAHEAD_SECONDS = 5.0  # A still camera gets one chance to choose.
_RECALL_SECONDS = 1.2  # Enough of the past to tell who has been speaking.
_LONGEST_SAMPLE_SECONDS = 0.5


class _Waiting(NamedTuple):
    """A frame whose view is not settled yet."""

    time: float
    starts_shot: bool
    size: Size
    area: Box
    confidence: float
    sample: Sample | None


class Planner:
    """Each observation's time is settled, in order, once `lookahead` seconds have followed it."""

    def __init__(self, framing: Framing, lookahead: float | None = None) -> None:
        self._framing = framing
        usual = _LAYOUT_LOOKAHEAD_SECONDS if framing.fit == "auto" else _LOOKAHEAD_SECONDS
        usual = _STILL_LOOKAHEAD_SECONDS if framing.camera == "still" else usual
        self._lookahead = usual if lookahead is None else lookahead
        self._waiting: deque[_Waiting] = deque()
        self._cuts: deque[float] = deque()
        self._samples: deque[Sample] = deque()
        self._path: CropPath | None = None
        self._director: Director | None = None
        self._take: Take | None = None
        self._doubts = Doubts()
        self._ratio = framing.ratio
        self._end = inf

    def push(self, seen: Observation) -> list[float]:
        """The times whose `view` is now known."""
        since = SAMPLE_SECONDS if seen.starts_shot or not self._samples else seen.time - self._samples[-1].time
        sample = None
        if since >= SAMPLE_SECONDS - 1e-3:
            kept, ignored = self._framing.zones_at(seen.time, seen.size)
            self._samples.append(sample := sample_of(seen, min(since, _LONGEST_SAMPLE_SECONDS), kept, ignored))
        if seen.starts_shot:
            self._cuts.append(seen.time)
        self._waiting.append(_Waiting(seen.time, seen.starts_shot, seen.size, seen.area, seen.confidence, sample))
        settled = []
        while self._waiting and seen.time - self._waiting[0].time >= self._lookahead:
            settled.append(self._settle())
        return settled

    def view(self, time: float) -> View:
        assert self._path is not None
        return self._path.view(time)

    def flush(self) -> list[float]:
        self._end = self._waiting[-1].time if self._waiting else inf
        return [self._settle() for _ in range(len(self._waiting))]

    def path(self) -> CropPath:
        """Of the whole stream, once it is flushed."""
        assert self._path is not None and self._take is not None
        self._take.finish()
        self._path.doubts = self._doubts.lasting()
        return self._path

    def _settle(self) -> float:
        frame = self._waiting[0]
        path = self._path = self._path or self._new_path(frame)
        if frame.sample:
            self._direct(path, frame, self._samples_of_shot(frame))
        assert self._take is not None
        self._take.advance(frame.time, frame.confidence, self._in_sight)
        if frame.sample:
            self._doubts.note(frame.sample, path.view(frame.time), self._take.casts)
        return self._waiting.popleft().time

    def _direct(self, path: CropPath, frame: _Waiting, samples: list[Sample]) -> None:
        self._in_sight = samples
        if frame.starts_shot or self._director is None:
            room = self._room(frame.size, frame.area)
            self._director = Director(self._framing, room, path.output.size, self._lookahead, self._director)
        direction = self._director.direct(frame.time, samples, self._cuts[0] if self._cuts else self._end)
        if self._take:
            goes_on = not frame.starts_shot or direction.layout is self._take.layout
            if goes_on and self._take.adapt(direction, frame.time, samples):
                return
            self._take.finish()
        self._take = Take(frame.time, direction, frame.size, self._framing.camera)
        path.shots.append(self._take.shot)

    def _samples_of_shot(self, frame: _Waiting) -> list[Sample]:
        """From a little before the frame, to the next cut."""
        forgotten = frame.time if frame.starts_shot else frame.time - _RECALL_SECONDS
        while len(self._samples) > 1 and self._samples[1].time <= forgotten:
            self._samples.popleft()
        while self._cuts and self._cuts[0] <= frame.time:
            self._cuts.popleft()
        return [sample for sample in self._samples if not self._cuts or sample.time < self._cuts[0]]

    def _new_path(self, first: _Waiting) -> CropPath:
        """The output's size comes from the smallest picture in sight, as an opening fade hides the bars."""
        room = self._room(first.size, min((frame.area for frame in self._waiting), key=lambda area: area.area))
        self._ratio = room.ratio
        output = self._framing.output_size or room.widest
        return CropPath(source=Dimensions(*first.size), output=Dimensions(*output), shots=[])

    def _room(self, size: Size, area: Box) -> Room:
        return Room(size, area, self._ratio, self._framing.always_kept(size))
