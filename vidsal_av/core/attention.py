"""Where viewers look, as it is kept with a frame and as it is shown."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, Size, bump, fit_long_side, resize, size_of
from vidsal_av.vision.box import Box

from .subject import Subject

SIDE = 64  # Cells on the long side.
_LEVELS = 63  # More would only make a stored analysis larger.
_SPEAKER_GAIN = 2.5  # Viewers look this much more at a face while it speaks.
_FACE_REACH = 0.45  # Of its size.
_CENTRE_PULL = (2.9, 2.1)  # The log of attention falls by this much at the sides, and at the top and bottom.
_BLUR_CELLS = 1.5


def grid_size(picture: Size) -> Size:
    return fit_long_side(*picture, SIDE)


def packed(density: Array) -> Array:
    """Bytes that hold the root of the density over its peak, which keeps the faint parts apart."""
    return cv2.convertScaleAbs(np.sqrt(density / max(density.max(), 1e-12)), alpha=_LEVELS)


def unpacked(levels: Array) -> Array:
    return (levels / np.float32(_LEVELS)) ** 2


def over_whole_picture(values: Array, area: Box, picture: Size) -> Array:
    """A map of the part between the bars, on the grid of the whole picture."""
    whole = np.zeros(grid_size(picture)[::-1], np.float32)
    inside = area.of(whole)
    inside[:] = resize(values, size_of(inside))
    return whole


def from_subject_map(saliency: Array, picture: Size) -> Array:
    """The subject map stands in where there is no attention."""
    return cv2.GaussianBlur(resize(saliency, grid_size(picture)), (0, 0), _BLUR_CELLS)


@lru_cache(maxsize=16)
def centre_bias(size: Size, pull: tuple[float, float] = _CENTRE_PULL) -> Array:
    """Viewers look at the middle whatever it shows. What is kept leaves that out, since a crop does it less."""
    across, down = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in size)
    return np.exp(-pull[0] * across - pull[1] * down[:, None])


def with_speaker_raised(density: Array, subjects: Sequence[Subject]) -> Array:
    """The network cannot hear, so it gives a speaker and a listener alike."""
    for subject in subjects:
        if subject.face and subject.speaking > 0.02:
            face = bump(size_of(density), subject.face.box.edges, _FACE_REACH)
            density = density * (1 + np.float32(_SPEAKER_GAIN * subject.speaking) * face)
    return density
