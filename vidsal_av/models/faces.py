"""Runs the face reader, which says whether a place holds a face, just where, and with what expression."""

from collections.abc import Sequence
from math import exp, sqrt
from pathlib import Path

import cv2
import numpy as np

from vidsal_av.core.subject import Face
from vidsal_av.vision.arrays import Array, Size, ramp, size_of
from vidsal_av.vision.box import Box

from .runtime import loaded

BUILT_IN = Path(__file__).with_name("faces.onnx")
_SIDE, _FACE = 80, 48  # Pixels of its input, and of a face in that.
_SHUT, _OPEN = 0.13, 0.24  # An eye's height over its width.


def read_faces(luma: Array, peak: int, shown: Size, boxes: Sequence[Box]) -> list[tuple[float, Face]]:
    """The logit of a face near each box, and that face. `luma` runs from 0 to `peak`, and is shown at `shown`."""
    if not boxes:
        return []
    sizes = [sqrt(box.area * shown[0] * shown[1]) for box in boxes]
    reaches = [(size / shown[0], size / shown[1]) for size in sizes]  # A face's size, in shares of the picture.
    cuttings = np.stack([_cutting(luma, box.centre, reach) for box, reach in zip(boxes, reaches, strict=True)])
    found = loaded(BUILT_IN).run({"gray": cuttings[:, None] / np.float32(peak)}, ["logit", "box", "expression"])
    faces = []
    readings = zip(*(each.tolist() for each in found.values()), strict=True)
    for box, (across, down), (logit, place, expression) in zip(boxes, reaches, readings, strict=True):
        x, y = box.centre[0] + place[0] * across, box.centre[1] + place[1] * down
        mouth_open, _, eye_height, turn = expression
        where = Box(x, y, x, y).grown(exp(min(place[2], 1)) * across / 2, exp(min(place[3], 1)) * down / 2)
        faces.append((logit, Face(where, turn, ramp(eye_height, _SHUT, _OPEN), mouth_open)))
    return faces


def _cutting(luma: Array, centre: tuple[float, float], reach: tuple[float, float]) -> Array:
    """A large face is sampled twice as finely and then halved, which tames aliasing."""
    finer = 2 if reach[1] * len(luma) > 1.5 * _FACE else 1
    steps = np.multiply(reach, size_of(luma)) / (_FACE * finer)
    corner = np.multiply(centre, size_of(luma)) - steps * (_SIDE * finer - 1) / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = np.column_stack([np.diag(steps), corner])
    cutting = cv2.warpAffine(luma, matrix, (_SIDE * finer,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(cutting, (_SIDE, _SIDE))
