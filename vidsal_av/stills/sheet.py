"""Labelled pictures in a grid."""

from collections.abc import Sequence

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, fit_long_side, size_of

_GAP, _LABEL = 4, 20


def contact_sheet(tiles: Sequence[tuple[str, Array]], columns: int, side: int = 320) -> Array:
    """sRGB, with each tile scaled to the first one's shape under its label."""
    width, height = size = fit_long_side(*size_of(tiles[0][1]), side)
    rows = -(-len(tiles) // columns)
    sheet = np.full((rows * (height + _LABEL) + _GAP, columns * (width + _GAP) + _GAP, 3), 24, np.uint8)
    for index, (label, image) in enumerate(tiles):
        x, y = index % columns * (width + _GAP) + _GAP, index // columns * (height + _LABEL) + _LABEL
        tile = np.atleast_3d(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
        sheet[y : y + height, x : x + width] = tile[..., :3]
        cv2.putText(sheet, label, (x, y - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (235, 235, 235), 1, cv2.LINE_AA)
    return sheet
