"""Plans a crop path as frames stream by, holding back a bounded number of seconds and bytes."""

from collections import deque
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from ..chain import Chain
from ..errors import OptionError
from ..media.planes import byte_size
from ..media.span import Span
from ..media.upright import shown_size
from ..render import Analysed
from ..vision.arrays import Array, resize
from ..vision.box import Box
from .attention import subject_weights
from .framing import Framing
from .lens import Lens
from .operator import Glance, Operator
from .path import CropPath, Dimensions, ShotPath
from .shapes import parse_size, parse_zone

LOOKAHEAD_SECONDS = 1.6
_STILL_LOOKAHEAD_SECONDS = 5.0  # A still camera gets one chance to choose.
_MOST_BYTES = 500_000_000
_GLANCE_SECONDS = 0.1
_RECALL_SECONDS = 0.3  # Enough of the past to tell the subject's speed.


def chain_share(lookahead: float | None) -> float | None:
    """How much of a limited look-ahead the chain may use. The camera gains more from it."""
    return lookahead and lookahead / 3


def planner_share(lookahead: float | None, chain: Chain) -> float | None:
    return lookahead and max(lookahead - chain.lookahead_seconds, 0)


@dataclass(frozen=True)
class Held:
    """As much of an analysed frame as planning and rendering need."""

    source: av.VideoFrame
    pixel_aspect: Fraction
    time: float
    map: Array
    confidence: float
    starts_shot: bool
    area: Box
    text: Box | None


class Planner:
    """`path` covers every frame that has come out."""

    path: CropPath

    def __init__(self, framing: Framing, lookahead: float | None = None) -> None:
        self._framing = framing
        usual = _STILL_LOOKAHEAD_SECONDS if framing.camera == "still" else LOOKAHEAD_SECONDS
        self._lookahead = usual if lookahead is None else lookahead
        self._held: deque[Held] = deque()
        self._glances: deque[Glance] = deque()
        self._operator: Operator | None = None
        self._glanced, self._frames = 0.0, 0

    def push(self, frame: Analysed) -> list[Held]:
        held = Held(*(getattr(frame, name) for name in Held.__dataclass_fields__))
        self._held.append(held)
        if held.starts_shot or held.time - self._glanced >= _GLANCE_SECONDS - 1e-3:
            self._glances.append(self._glance(held))
        most = _MOST_BYTES // (byte_size(held.source) + held.map.nbytes)
        ready = []
        while self._held and (held.time - self._held[0].time >= self._lookahead or len(self._held) > most):
            ready.append(self._release())
        return ready

    def flush(self) -> list[Held]:
        ready = [self._release() for _ in range(len(self._held))]
        if self._operator:
            self._operator.finish()
        return ready

    def _glance(self, frame: Held) -> Glance:
        seconds = _GLANCE_SECONDS if frame.starts_shot else min(frame.time - self._glanced, 0.5)
        self._glanced = frame.time
        saliency = resize(frame.map, (frame.map.shape[1] // 2, frame.map.shape[0] // 2))
        confidence = frame.confidence
        if frame.text and confidence < 0.8:  # A title is the subject where there is no other.
            saliency[:], confidence = 0, 1
            frame.text.of(saliency)[:] = 1
        for zone in self._framing.ignore:
            parse_zone(zone, shown_size(frame.source, frame.pixel_aspect)).of(saliency)[:] = 0
        sureness = np.clip((min(confidence, saliency.max()) - 0.3) / 0.5, 0, 1) ** 2
        return Glance(frame.time, subject_weights(saliency), seconds * float(sureness))

    def _release(self) -> Held:
        frame = self._held[0]
        forgotten = frame.time if frame.starts_shot else frame.time - _RECALL_SECONDS
        while len(self._glances) > 1 and self._glances[1].time <= forgotten:
            self._glances.popleft()
        end = next((later.time for later in self._held if later.starts_shot and later is not frame), np.inf)
        glances = [glance for glance in self._glances if glance.time < end]
        if self._operator is None:
            self._begin(frame)
        if self._operator is None or frame.starts_shot or (not self._operator.shot.pad and self._title_appears(end)):
            self._cut(frame, glances, end)
        assert self._operator is not None
        self._operator.plan_for(
            frame.time, [glance for glance in glances if glance.time >= self._operator.shot.start - 1e-3]
        )
        shot, self._frames = self._operator.shot, self._frames + 1
        self._confidence += frame.confidence
        shot.confidence = round(self._confidence / self._frames, 3)
        return self._held.popleft()

    def _begin(self, first: Held) -> None:
        """The output's size comes from the smallest picture in sight, as an opening fade hides the bars."""
        picture = shown_size(first.source, first.pixel_aspect)
        area = min((frame.area for frame in self._held), key=lambda area: area.width * area.height)
        self._lens = Lens(self._framing, picture, area, self._framing.ratio)
        output = parse_size(self._framing.size) if self._framing.size else self._lens.widest
        self.path = CropPath(source=Dimensions(*picture), output=Dimensions(*output), shots=[])

    def _cut(self, frame: Held, glances: list[Glance], end: float) -> None:
        if self._operator:
            self._operator.finish()
        self._lens = lens = Lens(self._framing, self.path.source.size, frame.area, self._lens.ratio)
        subjects = [glance.weights for glance in glances if glance.seconds and glance.time >= frame.time]
        window, pad = lens.choose(subjects, self._title_appears(end))
        shot = ShotPath(start=round(frame.time, 6), width=window[0], height=window[1], pad=pad, keyframes=[])
        self.path.shots.append(shot)
        self._operator = Operator(shot, self.path.source.size, lens.limits(window), self._framing.camera)
        self._frames, self._confidence = 0, 0.0

    def _title_appears(self, end: float) -> bool:
        """Whether text too wide for the window shows from now through most of the next second."""
        if self._framing.fit != "auto":
            return False
        until = min(end, self._held[0].time + 1)
        wide = [self._lens.cuts_text(frame.text) for frame in self._held if frame.time < until]
        return sum(wide) > 0.7 * len(wide)


@dataclass
class Follower:
    """Stands in for a planner where the path is already made."""

    path: CropPath

    def push(self, frame: Analysed) -> list[Analysed]:
        start, end = self.path.shots[0].start, self.path.end or np.inf
        if not start - 0.05 <= frame.time < end:
            raise OptionError(
                f"the crop path runs {Span(start, end)}, but a frame is at {frame.time:g} s: give --start or --end"
            )
        return [frame]

    def flush(self) -> list[Analysed]:
        return []
