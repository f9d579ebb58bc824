"""A crop path as an editor's timeline holds it: clips on whole frames, each with a few straight keyframes."""

import itertools
import math
import re
from dataclasses import dataclass
from fractions import Fraction
from xml.etree import ElementTree

import cv2
import numpy as np

from vidsal_av.core.errors import OptionError
from vidsal_av.media.span import Span
from vidsal_av.reframe.path import SLACK_SECONDS, CropPath, Pane
from vidsal_av.reframe.view import Window
from vidsal_av.vision.arrays import Size

from .media import Media

_TOLERANCE = 0.002  # Of the window's width: how far the straight lines may stray from the eased path.


@dataclass(frozen=True)
class Clip:
    """One pane of one shot. Frames count from the start of the source."""

    first: int
    end: int
    size: Size
    into: Window
    keyframes: list[tuple[int, float, float]]
    """A frame, and the window's top left corner then."""

    @property
    def scale(self) -> float:
        """Output pixels to one of the source."""
        return max(self.into.width / self.size[0], self.into.height / self.size[1])

    def picture_corner(self, x: float, y: float) -> tuple[float, float]:
        """Where the whole picture's top left corner lies in the output, when the window is at that place."""
        return self.into.x - x * self.scale, self.into.y - y * self.scale

    def needs_cropping(self, picture: Size, output: Size) -> bool:
        """Whether the picture would show outside its pane."""
        return any(self.size[axis] < picture[axis] - 1 and self.into.size[axis] < output[axis] - 2 for axis in (0, 1))


@dataclass(frozen=True)
class Marker:
    first: int
    end: int
    text: str


@dataclass(frozen=True)
class Timeline:
    media: Media
    rate: Fraction
    source_frames: int
    output: Size
    shots: list[list[Clip]]
    """Each shot's panes, lowest first."""
    markers: list[Marker]

    @property
    def picture(self) -> Size:
        return self.media.picture

    @property
    def length(self) -> int:
        return self.end - self.first

    @property
    def first(self) -> int:
        return self.shots[0][0].first

    @property
    def end(self) -> int:
        return self.shots[-1][0].end

    @property
    def layers(self) -> list[list[Clip]]:
        return [[shot[depth] for shot in self.shots if depth < len(shot)] for depth in range(max(map(len, self.shots)))]


def timeline_of(path: CropPath, media: Media, span: Span, rate: Fraction, source: Span) -> Timeline:
    """The part of the path within `span`. `source` runs from the editor's frame 0 to the end of the picture."""
    source_frames = max(round((source.end - source.start) * rate), 1)

    def frame_at(seconds: float, least: int = 0, most: int = source_frames) -> int:
        return math.ceil(min(max((seconds - source.start - 2 * SLACK_SECONDS) * rate, least), most))

    part = Span(max(path.start, span.start), min(path.end or math.inf, span.end))
    first, end = frame_at(part.start), frame_at(part.end)
    if first >= end:
        raise OptionError(
            f"the crop path runs {Span(path.start, path.end or math.inf)}, where there is no frame to show"
        )
    edges = [first, *(frame_at(shot.start, first, end) for shot in path.shots[1:]), end]
    shots = [
        [
            _clip(pane, into, shot.start, frames, rate, source.start)
            for pane, into in shot.placed_panes(path.output.size)
        ]
        for shot, frames in zip(path.shots, itertools.starmap(range, itertools.pairwise(edges)), strict=True)
        if frames
    ]
    doubted = [(frame_at(each.start, first, end), frame_at(each.end, first, end), each.reason) for each in path.doubts]
    markers = [Marker(*each) for each in doubted if each[0] < each[1]]
    return Timeline(media, rate, source_frames, path.output.size, shots, markers)


def _clip(pane: Pane, into: Window, start: float, frames: range, rate: Fraction, zero: float) -> Clip:
    frames_to_try = frames if len(pane.keyframes) > 1 else frames[:1]
    places = np.array([pane.position(max(zero + float(frame / rate), start), start) for frame in frames_to_try])
    kept = {0}
    for values in (each for each in places.T if np.ptp(each) > 0):
        # Time is stretched so far that the distance from a line is, in effect, the error in place.
        curve = np.column_stack([100 * np.arange(len(values)), values]).astype(np.float32)
        kept |= {
            round(each / 100)
            for each in cv2.approxPolyDP(curve, max(_TOLERANCE * pane.width, 0.4), False)[:, 0, 0].tolist()
        }
    keyframes = [(frames[index], float(places[index, 0]), float(places[index, 1])) for index in sorted(kept)]
    return Clip(frames.start, frames.stop, (pane.width, pane.height), into, keyframes)


def element(
    parent: ElementTree.Element | None, tag: str, text: object = None, /, **attributes: object
) -> ElementTree.Element:
    """Values are set as text, so no name can break the document."""
    made = ElementTree.Element(tag, {key: _plain(value) for key, value in attributes.items()})
    made.text = None if text is None else _plain(text)
    if parent is not None:
        parent.append(made)
    return made


def document(root: ElementTree.Element, doctype: str = "") -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}{ElementTree.tostring(root, "unicode")}\n'


def _plain(value: object) -> str:
    """XML cannot hold control characters, or bytes of a name that are no text, at all."""
    text = f"{round(value, 6):.10g}" if isinstance(value, float) else str(value)
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff]", "\ufffd", text)
