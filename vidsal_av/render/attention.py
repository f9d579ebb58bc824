"""Where viewers are likely to look, from what is known of a frame."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import cv2
import numpy as np

from vidsal_av.core.frame import Frame, Observation
from vidsal_av.core.options import option
from vidsal_av.core.subject import Subject
from vidsal_av.vision.arrays import Array, resize, size_of
from vidsal_av.vision.box import Box

from .look import Look

_LISTENER, _OFF_THE_MAP = 0.3, 0.35  # A face's pull beside the speaker's, and beside that of a face on the map.
_FACE_SPREAD, _LEAST_SPREAD = 0.22, 0.008  # Of the face's size, and of the picture's width.
_NOSE_AHEAD, _NOSE_BELOW = 0.2, 0.14  # From the middle of a face, in its size. Viewers look about there.
_TEXT_PULL, _OBJECT_PULL, _BODY_PULL = 0.06, 0.05, 0.02  # Beside a speaker's face. With no face they are all there is.
_BRISK = 0.3  # Widths a second: a subject that moves so fast draws the eye twice as much.


@dataclass(frozen=True, kw_only=True)
class MapLook(Look):
    """A look that shows one of the maps."""

    map: Literal["subject", "attention"] = option(
        "subject", "What the subject is, or where viewers are likely to look."
    )

    def shown(self, frame: Frame) -> Frame:
        return frame if self.map == "subject" else replace(frame, map=attention_map(frame))


def attention_map(seen: Observation) -> Array:
    """At the size of the subject's map, with a peak of 1 unless there is nothing to see."""
    size = size_of(seen.map)
    body = cv2.GaussianBlur(resize(seen.map, (max(size[0] // 4, 1), max(size[1] // 4, 1))), (0, 0), 1.5)
    total = resize(body, size) * np.float32(_BODY_PULL)
    for subject in seen.subjects:
        box, spread, pull = _face_blob(subject) if subject.face else _head_blob(subject)
        total += _blob(size, box, spread) * np.float32(pull)
    for line in seen.text_lines:
        total += _blob(size, line, 0.3) * np.float32(_TEXT_PULL)
    return total / np.float32(max(total.max(), _BODY_PULL))


def _face_blob(person: Subject) -> tuple[Box, float, float]:
    assert person.face is not None
    box = person.face.box
    middle = 1 - abs(box.centre[0] - 0.5)
    pull = np.interp(person.speaking, (0, 1), (_LISTENER, 1)) * np.interp(person.saliency, (0, 1), (_OFF_THE_MAP, 1))
    nose = box.shifted(_NOSE_AHEAD * np.sin(person.face.turn) * box.width, _NOSE_BELOW * box.height)
    return nose, _FACE_SPREAD, float(pull * middle * min(box.height / 0.1, 1))


def _head_blob(subject: Subject) -> tuple[Box, float, float]:
    """A head is at the top of what stands upright, and at the front of what moves."""
    box, (across, down) = subject.box, subject.velocity
    ahead = np.clip(across / _BRISK, -1, 1) * 0.15 * box.width
    upper = Box(box.left, box.top, box.right, box.top + 0.65 * box.height).shifted(float(ahead), 0)
    return upper, 0.22, _OBJECT_PULL * subject.saliency * (1 + min(float(np.hypot(across, down)) / _BRISK, 1))


def _blob(size: tuple[int, int], box: Box, spread: float) -> Array:
    sigmas = np.hypot(np.multiply((box.width, box.height), size) * spread, _LEAST_SPREAD * size[0])
    across, down = (
        np.exp(-0.5 * ((_centres(side) - np.float32(middle * side)) / np.float32(sigma)) ** 2)
        for side, middle, sigma in zip(size, box.centre, sigmas, strict=True)
    )
    return np.outer(down, across)


@lru_cache(maxsize=8)
def _centres(count: int) -> Array:
    return np.arange(count, dtype=np.float32) + 0.5
