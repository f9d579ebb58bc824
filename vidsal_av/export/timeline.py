"""A crop path as an editor's timeline holds it: clips on whole frames, each with a few straight keyframes."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from vidsal_av.reframe.path import SLACK_SECONDS, CropPath, Pane
from vidsal_av.reframe.view import Window
from vidsal_av.vision.arrays import Size

_TOLERANCE = 0.002  # Of the window's width: how far the straight lines may stray from the eased path.


@dataclass(frozen=True)
class Media:
    """The source, as an editing program will find it."""

    path: Path
    rate: Fraction
    frames: int
    timecode: str | None
    sound_channels: int
    sample_rate: int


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
    picture: Size
    output: Size
    shots: list[list[Clip]]
    """Each shot's panes, lowest first."""
    markers: list[Marker]

    @property
    def first(self) -> int:
        return self.shots[0][0].first

    @property
    def end(self) -> int:
        return self.shots[-1][0].end

    @property
    def layers(self) -> list[list[Clip]]:
        return [[shot[depth] for shot in self.shots if depth < len(shot)] for depth in range(max(map(len, self.shots)))]


def timeline_of(path: CropPath, media: Media) -> Timeline:
    def frame_at(seconds: float) -> int:
        return min(max(math.ceil((seconds - 2 * SLACK_SECONDS) * media.rate), 0), media.frames)

    firsts = [frame_at(path.start), *(frame_at(shot.start) for shot in path.shots[1:])]
    ends = [*firsts[1:], media.frames if path.end is None else frame_at(path.end)]
    shots = [
        [
            _clip(pane, into, shot.start, range(first, end), media.rate)
            for pane, into in shot.placed_panes(path.output.size)
        ]
        for shot, first, end in zip(path.shots, firsts, ends, strict=True)
        if first < end
    ]
    markers = [
        Marker(frame_at(each.start), max(frame_at(each.end), frame_at(each.start) + 1), each.reason)
        for each in path.doubts
    ]
    return Timeline(media, path.source.size, path.output.size, shots, markers)


def _clip(pane: Pane, into: Window, start: float, frames: range, rate: Fraction) -> Clip:
    frames_to_try = frames if len(pane.keyframes) > 1 else frames[:1]
    places = np.array([pane.position(max(float(frame / rate), start), start) for frame in frames_to_try])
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
