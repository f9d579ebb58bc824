"""Plans a crop path as observations stream by. It sees no pixels, so the frame's size does not matter to it."""

from collections import deque
from dataclasses import dataclass
from math import inf

from vidsal_av.core.frame import FOLLOWED, SAMPLED, Frame, Observation
from vidsal_av.vision.box import Box
from vidsal_av.vision.every import Every

from .choice import Choice, choose
from .doubts import Doubts
from .framing import Framing
from .path import CropPath, Dimensions
from .room import Room
from .rooms import Rooms, check_layouts
from .samples import SAMPLE_SECONDS, Sample, core_of, sample_of
from .segment import Segment
from .view import View
from .weights import Weights

_LOOKAHEAD_SECONDS = {"crop": 3.0, "pad": 2.0, "split": 4.0, "auto": 4.0}
_STILL_LOOKAHEAD_SECONDS = 5.0  # A still camera gets one chance to choose.
_SEARCHES_TO_A_LOOKAHEAD = 4
_BEHIND_SECONDS = 0.5  # The camera's path is shaped by the choices from this long before a frame,
_AHEAD_SECONDS = 1.6  # to this long after it.
_LONGEST_SAMPLE_SECONDS = 0.5
_EARLY_CAPTION_SAMPLES = 2  # The network notices a caption a moment after it appears.


@dataclass(eq=False)
class _Waiting:
    """A frame whose view is not settled yet."""

    seen: Observation
    sample: Sample | None = None


def usual_lookahead(framing: Framing) -> float:
    return _STILL_LOOKAHEAD_SECONDS if framing.camera == "still" else _LOOKAHEAD_SECONDS[framing.fit]


class Planner:
    """Each observation's time is settled, in order, once `lookahead` seconds have followed it."""

    def __init__(self, framing: Framing, lookahead: float | None = None, weights: Weights | None = None) -> None:
        self._framing = framing
        self._weights = weights or Weights()
        self._lookahead = usual_lookahead(framing) if lookahead is None else lookahead
        self._waiting: deque[_Waiting] = deque()
        self._unsampled: deque[_Waiting] = deque()
        self._rooms: Rooms | None = None
        self._clock = Every(1 / SAMPLE_SECONDS)
        self._newest: tuple[Sample, set[int]] | None = None
        """The last sample, and whom it follows."""
        self._past: deque[Sample] = deque()
        self._choices: dict[Sample, Choice] = {}
        self._searched = -inf
        self._end = inf
        self._path: CropPath | None = None
        self._segment: Segment | None = None
        self._doubts = Doubts(self._weights)

    def push(self, seen: Observation) -> list[float]:
        """The times whose `view` is now known."""
        if self._path is None and not self._waiting:
            self._framing.check_zones(seen.size)
            check_layouts(seen, self._framing)
        self._waiting.append(waiting := _Waiting(seen.observation() if isinstance(seen, Frame) else seen))
        self._unsampled.append(waiting)
        settled = []
        while self._waiting and seen.time - self._waiting[0].seen.time >= self._lookahead:
            settled.append(self._settle())
        return settled

    def flush(self) -> list[float]:
        self._end = self._waiting[-1].seen.time if self._waiting else inf
        self._searched = -inf
        return [self._settle() for _ in range(len(self._waiting))]

    def view(self, time: float) -> View:
        assert self._path is not None
        return self._path.view(time)

    def path(self) -> CropPath:
        """Of the whole stream, once it is flushed."""
        assert self._path is not None and self._segment is not None
        self._segment.finish()
        self._path.doubts = self._doubts.lasting()
        return self._path

    def _settle(self) -> float:
        self._take_samples()
        frame = self._waiting[0]
        seen = frame.seen
        self._advance(frame)
        if not self._shows_followed(seen) and not (frame.sample and frame.sample.is_cut):
            self._restart_at(frame)
        assert self._segment is not None
        self._segment.count_frame(seen.confidence)
        if frame.sample:
            self._doubts.note(frame.sample, self.view(seen.time))
            self._past.append(frame.sample)
            while len(self._past) > 1 and self._past[0].time < seen.time - _BEHIND_SECONDS:
                del self._choices[self._past.popleft()]
        self._waiting.popleft()
        return seen.time

    def _take_samples(self) -> None:
        if self._rooms is None:
            self._rooms = Rooms(self._framing, [each.seen for each in self._waiting])
            first = self._waiting[0].seen
            self._path = CropPath(source=Dimensions(*first.size), output=Dimensions(*self._rooms.output), shots=[])
        while self._unsampled:
            frame = self._unsampled.popleft()
            seen, room = frame.seen, self._rooms.at(frame.seen)
            followed = {each.id for each in seen.get(FOLLOWED, ())}
            is_cut = seen.starts_shot or not self._newest or (room, followed) != (self._newest[0].room, self._newest[1])
            self._clock = Every(1 / SAMPLE_SECONDS) if is_cut else self._clock
            if seen.get(SAMPLED, self._clock.is_due(seen.time)) or is_cut:
                since = SAMPLE_SECONDS if is_cut or not self._newest else seen.time - self._newest[0].time
                frame.sample = self._sample(seen, min(since, _LONGEST_SAMPLE_SECONDS), is_cut, room)
                self._newest = frame.sample, followed
                self._backdate_captions(frame.sample)

    def _sample(self, seen: Observation, seconds: float, is_cut: bool, room: Room) -> Sample:
        return sample_of(seen, seconds, is_cut, room, self._framing.ignored_at(seen.time, seen.size), self._weights)

    def _backdate_captions(self, newest: Sample) -> None:
        captions, later = newest.of_kind("caption"), newest
        earlier = (each.sample for each in reversed(self._waiting) if each.sample and each.sample is not newest)
        for sample, _ in zip(earlier, range(_EARLY_CAPTION_SAMPLES * bool(captions)), strict=False):
            if later.is_cut or sample.of_kind("caption"):
                return
            sample.items += captions
            later = sample

    def _advance(self, frame: _Waiting) -> None:
        """Chooses for the frame's sample if it has one, and plans the path as far as the frame needs."""
        time, sample = frame.seen.time, frame.sample
        if sample and (
            sample not in self._choices or time - self._searched >= self._lookahead / _SEARCHES_TO_A_LOOKAHEAD
        ):
            samples = [each.sample for each in self._waiting if each.sample]
            last = self._choices[self._past[-1]] if self._past else None
            choices = choose(samples, list(self._past), last, self._end, self._framing, self._weights)
            self._choices.update(zip(samples, choices, strict=True))
            self._searched = time
        if sample and (sample.is_cut or not self._is_of_segment(self._choices[sample])):
            self._begin_segment(frame.seen, self._choices[sample])
        assert self._segment is not None
        if self._segment.is_due(time):
            # The first place is chosen for all that is in sight, since the window may then never have to move.
            last_time = inf if time == self._segment.start else time + _AHEAD_SECONDS
            near = [self._choices[each] for each in (*self._past, *self._samples_ahead()) if each.time <= last_time]
            self._segment.plan_for(time, list(filter(self._is_of_segment, near)), self._lookahead < _AHEAD_SECONDS)

    def _samples_ahead(self) -> list[Sample]:
        """Those that have been chosen for."""
        return [each.sample for each in self._waiting if each.sample in self._choices]

    def _is_of_segment(self, choice: Choice) -> bool:
        return self._segment is not None and (choice.layout, choice.held_since) == (
            self._segment.layout,
            self._segment.held_since,
        )

    def _begin_segment(self, seen: Observation, choice: Choice) -> None:
        assert self._path is not None
        before = self.view(seen.time) if self._segment and not seen.starts_shot else None
        if self._segment:
            self._segment.finish()
        self._segment = Segment(seen.time, choice, self._framing.camera, before)
        if self._path.shots and self._path.shots[-1].start == self._segment.shot.start:
            self._path.shots.pop()
        self._path.shots.append(self._segment.shot)

    def _shows_followed(self, seen: Observation) -> bool:
        if not (followed := seen.get(FOLLOWED, ())):
            return True
        windows = [window.box(seen.size) for window, _ in self.view(seen.time).panes]
        return all(any(Box(*core_of(each).centre * 2).centred_in(window) for window in windows) for each in followed)

    def _restart_at(self, frame: _Waiting) -> None:
        """What the user follows has got away from the camera, so there is a cut to it on this very frame."""
        assert self._rooms is not None
        if frame.sample:
            del self._choices[frame.sample]
        frame.sample = self._sample(frame.seen, SAMPLE_SECONDS, True, self._rooms.at(frame.seen))
        self._advance(frame)
