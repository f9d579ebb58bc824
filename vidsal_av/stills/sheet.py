"""Labelled pictures in a grid."""

from collections.abc import Sequence

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, fit_long_side, size_of

_GAP, _LABEL, _LINE = 4, 20, 16


def contact_sheet(tiles: Sequence[tuple[str, Array]], columns: int, side: int = 320) -> Array:
    """sRGB, with each tile scaled to the first one's shape under its label."""
    width, height = size = fit_long_side(*size_of(tiles[0][1]), side)
    rows = -(-len(tiles) // columns)
    heading = _LABEL + _LINE * max(label.count("\n") for label, _ in tiles)
    sheet = np.full((rows * (height + heading) + _GAP, columns * (width + _GAP) + _GAP, 3), 24, np.uint8)
    for index, (label, image) in enumerate(tiles):
        x = index % columns * (width + _GAP) + _GAP
        top = index // columns * (height + heading)
        tile = np.atleast_3d(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
        sheet[top + heading : top + heading + height, x : x + width] = tile[..., :3]
        for number, line in enumerate(label.split("\n")):
            baseline = x, top + _LABEL - 6 + number * _LINE
            cv2.putText(sheet, line, baseline, cv2.FONT_HERSHEY_SIMPLEX, 0.42, (235, 235, 235), 1, cv2.LINE_AA)
    return sheet


def clock_time(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
