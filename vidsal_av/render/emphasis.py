"""Region-of-interest side data that moves an encoder's bits to the subject."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp
from typing import Annotated

import av
import cv2
import numpy as np
from msgspec import Meta

from vidsal_av.core import attention
from vidsal_av.core.frame import FOLLOWED, Frame
from vidsal_av.core.options import Options, option
from vidsal_av.media.pixels.lavfi import Lavfi, LavfiFilter
from vidsal_av.media.pixels.planes import depth, planes, timed_like
from vidsal_av.reframe.weights import Weights
from vidsal_av.reframe.worth import share_in, worth_of
from vidsal_av.vision.arrays import Array, peak_level, ramp, resize, size_of
from vidsal_av.vision.box import WHOLE

Strength = Annotated[float, Meta(ge=0, le=3)]
_BLOCK = 16
_MOST_CELLS = 64  # Along the long side. Each rectangle costs a filter of its own.
_LEVELS = 4
_QP_SPAN = 10  # Between subject and background, at strength 1.
_QP_TO_HALVE_SIZE = 6.0
_SUBJECT_EXTRA = 0.9  # Subjects change from frame to frame, so they take more bits than their detail suggests.
_SETTLE_SECONDS = 0.15
_STALE_SHARE = 0.05
# Viewers look around more than a crop does, keep to the middle more, and care less for the subject map.
_WEIGHTS = Weights(attention_power=1.5, centre_pull=0, off_subject=3, whole_subject=0)
_CENTRE_PULL = (6.0, 4.5)
_WORTH_POWER = np.float32(0.35)
_GAZE_BLUR_CELLS = 2
_LARGE_SUBJECT = (0.12, 0.35)  # From the first of these shares of the picture to the second, a subject loses its bits.
# As faces take from the first of these shares of the worth to the second, bodies lose theirs.
_TALKING_HEAD = (0.1, 0.5)
_REGIONS = {"caption": 0.6, "logo": 0.4, "content": 0.8, "object": 1.0}
_UNSURE = 0.3  # A map's peak, like the next.
_SURE = 0.6


@dataclass(frozen=True, kw_only=True)
class Emphasis(Options):
    """A `Graph` with this tags the source's frames with regions of interest, for x264, x265 or VP9."""

    strength: Strength = option(1.0, "How strongly to favour the subject; 0 is a plain encode.")

    def renderer(self) -> RoiTagger:
        return RoiTagger(self.strength)


class RoiTagger:
    def __init__(self, strength: float, gain: float = 1) -> None:
        """`gain` turns x264's offsets into those of another encoder."""
        self._span, self._gain = strength * _QP_SPAN, gain
        self._time = 0.0
        self._importance = np.empty(0)
        self._sureness = 0.0
        self._tagger: Lavfi | None = None
        self._tagged_levels, self._tagged_time = np.empty(0, int), 0.0

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        return [self.tag(frame.source, frame, importance_of(frame))]

    def flush(self) -> list[av.VideoFrame]:
        return []

    def tag(self, picture: av.VideoFrame, frame: Frame, saliency: Array) -> av.VideoFrame:
        """A new frame that shares `picture`'s pixels, with offsets from `saliency`, which covers it."""
        cell = _BLOCK * -(-max(picture.width, picture.height) // (_BLOCK * _MOST_CELLS))
        cells = -(-picture.width // cell), -(-picture.height // cell)
        self._follow(frame, saliency, cells)
        levels = np.round(self._importance * _LEVELS).astype(int)
        if self._tagger is None or frame.starts_shot or self._is_stale(levels):
            self._tagger = Lavfi(picture, self._regions(picture, levels, cell))
            self._tagged_levels, self._tagged_time = levels, frame.time
        return timed_like(self._tagger.push(picture)[0], picture)

    def _is_stale(self, levels: Array) -> bool:
        """Making regions costs as much as the analysis, so they serve until the subject has moved."""
        if self._time - self._tagged_time > _SETTLE_SECONDS or levels.shape != self._tagged_levels.shape:
            return True
        return bool(np.abs(levels - self._tagged_levels).sum() > _STALE_SHARE * levels.sum())

    def _regions(self, picture: av.VideoFrame, levels: Array, cell: int) -> Iterator[LavfiFilter]:
        step = self._span * self._sureness / _LEVELS
        if step < 0.05 or levels.min() == levels.max():
            if self._span:  # x265 crashes on a 10-bit frame without regions among frames with them.
                yield "addroi", "x=0:y=0:w=iw:h=ih:qoffset=0"
            return
        balance = _balance(-step * levels, _detail(picture, size_of(levels)) * (1 + _SUBJECT_EXTRA * self._importance))
        for level in range(levels.max(), levels.min() - 1, -1):  # Where regions overlap, the first wins.
            offset = f"{round(100 * self._gain * (balance - step * level))}/{100 * (51 + 6 * (depth(picture) - 8))}"
            for x, y, width, height in _rectangles(levels >= level):
                yield "addroi", f"x={x * cell}:y={y * cell}:w={width * cell}:h={height * cell}:qoffset={offset}"

    def _follow(self, frame: Frame, saliency: Array, cells: tuple[int, int]) -> None:
        """Importance eases in space and time, since a hard or jumping edge in quality shows as a halo or pumping."""
        cover = np.minimum(cv2.resize(saliency, cells, interpolation=cv2.INTER_AREA) * 1.15, _highest(saliency, cells))
        importance = np.maximum(cover, cv2.GaussianBlur(cover, (0, 0), 0.7))
        sureness = ramp(max(frame.presence, peak_level(saliency)), _UNSURE, _SURE)
        if not frame.starts_shot and size_of(self._importance) == cells:
            kept = exp((self._time - frame.time) / _SETTLE_SECONDS)
            importance = np.maximum(importance, importance + kept * (self._importance - importance))
            sureness += kept * (self._sureness - sureness)
        self._time, self._importance, self._sureness = frame.time, importance, sureness


def importance_of(frame: Frame) -> Array:
    """What a crop would show, from 0 to 1 at the map's size: the worth, then text, and the whole of a sure subject."""
    worth = worth_of(frame, _WEIGHTS)
    gaze = (worth * attention.centre_bias(size_of(worth), _CENTRE_PULL)) ** _WORTH_POWER
    gaze = cv2.GaussianBlur(gaze, (0, 0), _GAZE_BLUR_CELLS)
    looked_at = resize(gaze / gaze.max() * np.float32(min(worth.sum(), 1)), size_of(frame.map))
    if FOLLOWED in frame:
        return np.maximum(looked_at, frame.map)
    faces = [each.face.box.clipped(WHOLE) for each in frame.subjects if each.face]
    on_faces = sum(share_in(face, worth) for face in faces)
    passed_over = max(ramp(on_faces, *_TALKING_HEAD), ramp(float(frame.map.mean()), *_LARGE_SUBJECT))
    importance = np.maximum(looked_at, frame.map * np.float32(frame.confidence * (1 - passed_over)))
    marks = [(face, float(face.of(looked_at).max())) for face in faces]
    marks += [(each.box, each.score * _REGIONS[each.kind]) for each in frame.detections if each.kind in _REGIONS]
    for box, level in marks:
        part = box.clipped(WHOLE).of(importance)
        np.maximum(part, np.float32(level), out=part)
    return importance


def _highest(values: Array, cells: tuple[int, int]) -> Array:
    reach = np.ones((-(-values.shape[0] // cells[1]), -(-values.shape[1] // cells[0])), np.uint8)
    return cv2.resize(cv2.dilate(values, reach), cells, interpolation=cv2.INTER_NEAREST_EXACT)


def _detail(picture: av.VideoFrame, cells: tuple[int, int]) -> Array:
    """Roughly how the bits of a plain encode fall on the cells."""
    luma = cv2.resize(planes(picture)[0], (4 * cells[0], 4 * cells[1]), interpolation=cv2.INTER_NEAREST)
    edges = np.abs(cv2.Laplacian(luma.astype(np.float32), cv2.CV_32F)) / 2 ** (depth(picture) - 8)
    return np.sqrt(resize(edges, cells)) + 0.5


def _balance(offsets: Array, detail: Array) -> float:
    """The offset to add everywhere so that the frame's size stays about the same."""
    return float(_QP_TO_HALVE_SIZE * np.log2(np.average(2 ** (-offsets / _QP_TO_HALVE_SIZE), weights=detail)))


def _rectangles(marked: Array) -> Iterator[tuple[int, int, int, int]]:
    """X, y, width and height of rectangles that tile the marked cells: runs, joined where rows repeat them."""
    rows, columns = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
    tops: dict[tuple[int, int, int], int] = {}
    for row, left, right in zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True):
        tops[row, left, right] = tops.pop((row - 1, left, right), row)
    return ((left, top, right - left, row - top + 1) for (row, left, right), top in tops.items())
