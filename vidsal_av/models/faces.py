"""Runs the face reader, which says whether a place holds a face, just where, and with what expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, sqrt
from pathlib import Path

import cv2
import numpy as np

from vidsal_av.core.subject import Face
from vidsal_av.vision.arrays import Array, Size, ramp, size_of
from vidsal_av.vision.box import Box

from .runtime import loaded

BUILT_IN = Path(__file__).with_name("faces.onnx")
SIDE = 64  # Pixels of its input.
FACE = 42  # Pixels of a face in that.
_SHUT_EYE = 0.13  # Its height over its width.
_OPEN_EYE = 0.24


@dataclass(frozen=True, eq=False)
class Reading:
    logit: float
    """That there is a face."""
    face: Face
    lips: tuple[float, ...]
    """The gap between them, their width and height, and the drop of the jaw, as shares of the span of the eyes."""
    crop: Array
    """What the reader saw, from 0 to 1."""


def read_faces(luma: Array, peak: int, shown: Size, boxes: Sequence[Box], model: Path = BUILT_IN) -> list[Reading]:
    """Reads the face near each box. `luma` runs from 0 to `peak`, and is shown at the size `shown`."""
    if not boxes:
        return []
    sizes = [sqrt(box.area * shown[0] * shown[1]) for box in boxes]
    reaches = [(size / shown[0], size / shown[1]) for size in sizes]  # A face's size, in shares of the picture.
    crops = np.stack([_crop(luma, box.centre, reach) for box, reach in zip(boxes, reaches, strict=True)])
    crops = crops / np.float32(peak)
    found = loaded(model).run({"gray": crops[:, None]}, ["logit", "box", "expression"])
    readings = []
    rows = zip(boxes, reaches, crops, *(each.tolist() for each in found.values()), strict=True)
    for box, (across, down), crop, logit, place, (*lips, eye_height, turn) in rows:
        x, y = box.centre[0] + place[0] * across, box.centre[1] + place[1] * down
        where = Box(x, y, x, y).grown(exp(min(place[2], 1)) * across / 2, exp(min(place[3], 1)) * down / 2)
        face = Face(where, turn, ramp(eye_height, _SHUT_EYE, _OPEN_EYE), max(lips[0], 0))
        readings.append(Reading(logit, face, tuple(lips), crop))
    return readings


def _crop(luma: Array, centre: tuple[float, float], reach: tuple[float, float]) -> Array:
    """A large face is sampled twice as finely and then halved, which tames aliasing."""
    finer = 2 if reach[1] * len(luma) > 1.5 * FACE else 1
    steps = np.multiply(reach, size_of(luma)) / (FACE * finer)
    corner = np.multiply(centre, size_of(luma)) - steps * (SIDE * finer - 1) / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = np.column_stack([np.diag(steps), corner])
    crop = cv2.warpAffine(luma, matrix, (SIDE * finer,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(crop, (SIDE, SIDE))
