"""Plans a crop path as frames stream by, holding back a bounded number of seconds and bytes."""

from collections import deque
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from ..errors import OptionError
from ..media.planes import byte_size
from ..media.upright import shown_size
from ..render import Analysed
from ..vision.arrays import Array, Size, resize, size_of
from ..vision.box import Box
from .attention import extent, own_part, subject_weights
from .framing import Framing
from .operator import Glance, Operator
from .path import CropPath, Dimensions, ShotPath
from .shapes import even, largest_window, parse_size, parse_zone

LOOKAHEAD_SECONDS = 1.6
_STILL_LOOKAHEAD_SECONDS = 5.0  # A still camera gets one chance to choose.
_MOST_BYTES = 1 << 30
_GLANCE_SECONDS = 0.1
_RECALL_SECONDS = 0.3  # Enough of the past to tell the subject's speed.
_FITS = 0.75  # A window that holds less of the subjects than this does not fit them.
_ZOOM_MARGIN = 1.5


def chain_share(lookahead: float | None) -> float | None:
    """How much of a limited look-ahead the chain may use. The camera gains more from it."""
    return lookahead and lookahead / 3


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
        saliency = resize(frame.map, tuple(max(side // 2, 1) for side in size_of(frame.map))).copy()  # type: ignore[arg-type]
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
            self._cut(frame, [glance for glance in glances if glance.time >= frame.time], end)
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
        room = _inner(min((frame.area for frame in self._held), key=lambda area: area.width * area.height), picture)[2:]
        self._ratio = self._framing.ratio or room[0] / room[1]
        output = parse_size(self._framing.size) if self._framing.size else largest_window(room, self._ratio)
        self.path = CropPath(source=Dimensions(*picture), output=Dimensions(*output), shots=[])
        self._keep = [parse_zone(zone, picture).pixels(picture) for zone in self._framing.keep]

    def _cut(self, frame: Held, glances: list[Glance], end: float) -> None:
        if self._operator:
            self._operator.finish()
        picture, fit = self.path.source.size, self._framing.fit
        x, y, width, height = _inner(frame.area, picture)
        kept = [(min(zone[axis] for zone in self._keep), max(zone[axis] + zone[axis + 2] for zone in self._keep))
                for axis in (0, 1) if self._keep]  # fmt: skip
        spans = [(x, x + width), (y, y + height)]
        for axis, (low, high) in enumerate(kept):  # A caption may lie in a bar.
            spans[axis] = min(spans[axis][0], low), max(spans[axis][1], high)
        room = spans[0][1] - spans[0][0], spans[1][1] - spans[1][0]
        window = largest_window(room, self._ratio)
        self._full_width = window[0]
        too_wide = any(high - low > side for (low, high), side in zip(kept, window, strict=False))
        if too_wide and fit == "crop":
            raise OptionError(f"the zones to keep do not fit a {window[0]}x{window[1]} window: use --fit auto or pad")
        sure = [glance.weights for glance in glances if glance.seconds > 0]
        pad = fit == "pad" or (
            fit == "auto" and (too_wide or self._title_appears(end) or _overflows(sure, window, picture))
        )
        if pad:
            window = even(room[0], room[0]), even(room[1], room[1])
        elif sure and self._framing.zoom > 1:
            needs = [np.quantile([np.ptp(extent(w.sum(axis=a))) / w.shape[1 - a] for w in sure], 0.9) for a in (0, 1)]
            scales = [_ZOOM_MARGIN * needs[a] * picture[a] / window[a] for a in (0, 1)]
            scales += [(high - low + 4) / side for (low, high), side in zip(kept, window, strict=False)]
            scale = min(max(*scales, 1 / self._framing.zoom), 1)
            window = largest_window((window[0] * scale, window[1] * scale), self._ratio) if scale < 1 else window
        limits = [(low, high - side) for (low, high), side in zip(spans, window, strict=True)]
        for axis, (low, high) in enumerate(kept):
            most = min(limits[axis][1], low)
            limits[axis] = min(max(limits[axis][0], high - window[axis]), most), most
        shot = ShotPath(start=round(frame.time, 6), width=window[0], height=window[1], pad=pad, keyframes=[])
        self.path.shots.append(shot)
        self._operator = Operator(shot, picture, limits, self._framing.camera)
        self._frames, self._confidence = 0, 0.0

    def _title_appears(self, end: float) -> bool:
        """Whether text too wide for the window shows from now through most of the next second."""
        if self._framing.fit != "auto":
            return False
        picture, until = self.path.source.size, min(end, self._held[0].time + 1)
        ignored = [parse_zone(zone, picture) for zone in self._framing.ignore]
        wide = [
            text is not None
            and text.width * picture[0] > 0.9 * self._full_width
            and not any(map(text.centred_in, ignored))
            for text in (frame.text for frame in self._held if frame.time < until)
        ]
        return sum(wide) > 0.7 * len(wide)


def _inner(area: Box, picture: Size) -> tuple[int, int, int, int]:
    """The picture between the bars, less the soft line where each bar ends."""
    x, y, width, height = area.pixels(picture)
    left, top = (edge + 1 + (edge + 1) % 2 if edge and side > 8 else edge for edge, side in ((x, width), (y, height)))
    return left, top, width - 2 * (left - x), height - 2 * (top - y)


def _overflows(maps: list[Array], window: Size, picture: Size) -> bool:
    """Whether the subjects mostly stand too far apart for the window. A close-up that overflows it is no fault."""
    shares = []
    for weights in maps:
        profile, cells = weights.sum(axis=0) + 1e-9, window[0] / picture[0] * weights.shape[1]
        held = np.convolve(profile, np.ones(max(1, round(cells)))).max()
        own = own_part(profile, int(profile.argmax()), cells).sum()
        shares.append(max(held, min(own, 2 * held)) / profile.sum())
    return bool(shares and np.median(shares) < _FITS)
