"""Plans a crop path as observations stream by. It sees no pixels, so the frame's size does not matter to it."""

from collections import deque
from dataclasses import dataclass

from vidsal_av.core.frame import Observation
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

from .constraints import SaliencyTarget
from .framing import Framing
from .path import CropPath, Dimensions, ShotPath
from .programme import Axis
from .samples import SAMPLE_SECONDS, Sample, sample_of
from .shapes import parse_zone
from .solver import PathSolver
from .view import View
from .window_size import WindowSizer

LOOKAHEAD_SECONDS = 1.6
_STILL_LOOKAHEAD_SECONDS = 5.0  # A still camera gets one chance to choose.
_RECALL_SECONDS = 0.3  # Enough of the past to tell the subject's speed.
_LONGEST_SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class _Waiting:
    """A frame whose view is not settled yet."""

    time: float
    starts_shot: bool
    size: Size
    area: Box
    confidence: float


class Planner:
    """Each observation gets its view, in order, once `lookahead` seconds have followed it."""

    def __init__(self, framing: Framing, lookahead: float | None = None) -> None:
        self._framing = framing
        usual = _STILL_LOOKAHEAD_SECONDS if framing.camera == "still" else LOOKAHEAD_SECONDS
        self._lookahead = usual if lookahead is None else lookahead
        self._waiting: deque[_Waiting] = deque()
        self._cuts: deque[float] = deque()
        self._samples: deque[Sample] = deque()
        self._path: CropPath | None = None

    def push(self, seen: Observation) -> list[View]:
        self._waiting.append(_Waiting(seen.time, seen.starts_shot, seen.size, seen.area, seen.confidence))
        since = SAMPLE_SECONDS if seen.starts_shot or not self._samples else seen.time - self._samples[-1].time
        if seen.starts_shot:
            self._cuts.append(seen.time)
        if since >= SAMPLE_SECONDS - 1e-3:
            ignored = [parse_zone(zone, seen.size) for zone in self._framing.ignore]
            self._samples.append(sample_of(seen, min(since, _LONGEST_SAMPLE_SECONDS), ignored))
        views = []
        while self._waiting and seen.time - self._waiting[0].time >= self._lookahead:
            views.append(self._settle())
        return views

    def flush(self) -> list[View]:
        return [self._settle() for _ in range(len(self._waiting))]

    def path(self) -> CropPath:
        """Of the whole stream, once it is flushed."""
        assert self._path is not None
        self._path.shots[-1].keyframes = self._solver.finished()
        return self._path

    def _settle(self) -> View:
        frame = self._waiting[0]
        samples = self._samples_of_shot(frame)
        path = self._path = self._path or self._new_path(frame)
        if frame.starts_shot or not path.shots or self._sizer.must_change(path.shots[-1], samples, frame.time):
            self._cut(path, frame, samples)
        shot = path.shots[-1]
        self._solver.plan_for(frame.time, [sample for sample in samples if sample.time >= shot.start - 1e-3])
        self._confidences.append(frame.confidence)
        shot.confidence = round(sum(self._confidences) / len(self._confidences), 3)
        self._waiting.popleft()
        return path.view(frame.time)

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
        area = min((frame.area for frame in self._waiting), key=lambda area: area.area)
        self._sizer = WindowSizer(self._framing, first.size, area, self._framing.ratio)
        output = self._framing.output_size or self._sizer.widest
        return CropPath(source=Dimensions(*first.size), output=Dimensions(*output), shots=[])

    def _cut(self, path: CropPath, frame: _Waiting, samples: list[Sample]) -> None:
        if path.shots:
            path.shots[-1].keyframes = self._solver.finished()
        self._sizer = sizer = WindowSizer(self._framing, frame.size, frame.area, self._sizer.ratio)
        window, limits, pad = sizer.choose(samples, frame.time)
        axes = [Axis(*limit, side, self._framing.camera) for limit, side in zip(limits, window, strict=True)]
        start, self._confidences = round(frame.time, 6), list[float]()
        self._solver = PathSolver(start, axes, SaliencyTarget(frame.size, window))
        path.shots.append(
            ShotPath(start=start, width=window[0], height=window[1], pad=pad, keyframes=self._solver.keyframes)
        )
