"""Parts people who touch, along the edges in the picture."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .arrays import Array, Size, pixel_grid, size_of
from .box import WHOLE, Box

_STEP_COST = 1.5  # Of a pixel's step, in levels of colour.
_GRAIN = 2  # Levels. Smaller changes cost nothing.
_BACKGROUND_COST = 300  # Of a step off the map.
_SOFTNESS = 0.06  # Of the two distances' sum.
_TRUNK_WIDTH = 1.15  # Of the face's width, to each side.
_SHOULDER_SLOPE = 3  # Widths of the face, for each of its heights below the chin.
_NEARER = 1.5  # A face with this many times the area of another is before it.
_ARMS_WIDTH = 2.2
_TRUNK_HEIGHT = 3  # In the face's heights.


def share_of_first(rgb: Array, saliency: Array, faces: Sequence[Box]) -> Array:
    """How surely each pixel is of the first face's person: the one from whom the fewest edges part it.

    A larger face is nearer, so its person reaches farther.
    """
    graph = _steps(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).astype(np.float32), saliency)
    owners = _owners(saliency, faces)
    own, *others_each = (_distances(graph, owners == number) / face.area for number, face in enumerate(faces))
    others = np.minimum.reduce(others_each)
    lead = (others - own) / (others + own + 1e-6)
    return np.clip(0.5 + lead / (2 * _SOFTNESS), 0, 1).astype(np.float32)


def _owners(saliency: Array, faces: Sequence[Box]) -> Array:
    """Each face has its number, as has the trunk below it where no other may be. The rest has -1."""
    size = size_of(saliency)
    trunks = np.array([_below(face, _TRUNK_WIDTH, size) for face in faces])
    for trunk, face in zip(trunks, faces, strict=True):
        for nearer in (other for other in faces if other.area > _NEARER * face.area):
            trunk &= ~_below(nearer, _ARMS_WIDTH, size)
    owners = np.where((trunks.sum(axis=0) == 1) & (saliency > 0.5), trunks.argmax(axis=0), -1)
    for number, face in sorted(enumerate(faces), key=lambda numbered: numbered[1].area):
        face.grown(-0.1 * face.width, -0.1 * face.height).clipped(WHOLE).of(owners)[:] = number
    return owners


def _below(face: Box, width: float, size: Size) -> Array:
    x, y = np.moveaxis((pixel_grid(size) + 0.5) / size, -1, 0)
    depth = (y - face.bottom) / face.height
    half_width = face.width * np.minimum(_SHOULDER_SLOPE * depth, width)
    return (depth > 0) & (depth < _TRUNK_HEIGHT) & (np.abs(x - face.centre[0]) < half_width)


def _steps(colours: Array, saliency: Array) -> csr_array:
    """The cost of going from each pixel to the next across, and to the next down."""
    pixels = np.arange(saliency.size).reshape(saliency.shape)
    starts, ends = np.r_[pixels[:, :-1].ravel(), pixels[:-1].ravel()], np.r_[pixels[:, 1:].ravel(), pixels[1:].ravel()]
    colours, levels = colours.reshape(-1, 3), saliency.ravel()
    change = np.maximum(np.linalg.norm(colours[starts] - colours[ends], axis=1) - _GRAIN, 0)
    is_off_the_map = np.maximum(levels[starts], levels[ends]) < 0.3
    return csr_array((_STEP_COST + change + _BACKGROUND_COST * is_off_the_map, (starts, ends)), (pixels.size,) * 2)


def _distances(graph: csr_array, seeds: Array) -> Array:
    if not seeds.any():
        return np.full(seeds.shape, 1e9)
    return dijkstra(graph, directed=False, indices=np.flatnonzero(seeds), min_only=True).reshape(seeds.shape)
