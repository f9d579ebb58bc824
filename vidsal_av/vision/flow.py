"""Dense optical flow, and carrying images along it."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from .arrays import Array, Size, quantile, resize, size_of

_SMALLEST_SIDE = 48  # DIS needs room for a pyramid of its patches.


@dataclass(frozen=True)
class Search:
    """Patches of `patch` pixels, `stride` apart, are matched at half size, or with `fine` at full size."""

    fine: bool = True
    patch: int = 8
    stride: int = 4
    iterations: int = 8
    local_light: bool = True
    """Allow for a change of light in each patch, not only overall. Small patches then have little to go by."""


_THOROUGH = Search()


def dense_flow(current: Array, other: Array, search: Search = _THOROUGH) -> Array:
    """Where each pixel of `current` lies in `other`, as (height, width, 2) offsets in pixels.

    Both are uint8 gray. The method is dense inverse search (Kroeger et al. 2016).
    """
    height, width = current.shape
    if not search.local_light:
        other = cv2.addWeighted(other, 1, other, 0, cv2.mean(current)[0] - cv2.mean(other)[0])
    if min(height, width) < _SMALLEST_SIDE:
        margins = (0, max(_SMALLEST_SIDE - height, 0)), (0, max(_SMALLEST_SIDE - width, 0))
        current, other = np.pad(current, margins, "edge"), np.pad(other, margins, "edge")
    solver = _solver(threading.get_ident(), current.shape, search)
    return solver.calc(current, other, None)[:height, :width]  # type: ignore[call-overload]


@lru_cache(maxsize=32)
def _solver(thread: int, shape: Size, search: Search) -> cv2.DISOpticalFlow:
    """Reused for its buffers, which is why each thread and shape has its own."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(0 if search.fine else 1)
    solver.setPatchSize(search.patch)
    solver.setPatchStride(min(search.stride, search.patch - 1))
    solver.setGradientDescentIterations(search.iterations)
    solver.setUseMeanNormalization(search.local_light)
    return solver


def scale_flow(flow: Array, like: Array) -> Array:
    """The same motion on the pixel grid of `like`."""
    if size_of(flow) == size_of(like):
        return flow
    return resize(flow * np.float32(like.shape[1] / flow.shape[1]), size_of(like))


def warp(other: Array, flow: Array) -> Array:
    """Bring an image of the other frame into the frame that `flow` starts from."""
    how = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    return cv2.remap(other, scale_flow(flow, other), None, how, borderMode=cv2.BORDER_REPLICATE)


def length(flow: Array) -> Array:
    """The length of each vector."""
    return np.abs(np.ascontiguousarray(flow).view(np.complex64)[..., 0])


def reach(flow: Array) -> float:
    """How far the fastest hundredth of the picture moves, in long sides."""
    return float(quantile(length(flow[::2, ::2]), 0.99)) / max(size_of(flow))


def invert(flow: Array) -> Array:
    """The flow that leads back from the other frame."""
    return -warp(flow, -flow)


def sample(flow: Array, points: Array) -> Array:
    """The flow at (x, y) points. Points and offsets are in units of the long side."""
    scale = max(size_of(flow))
    x, y = np.clip(points * scale, 0, np.subtract(size_of(flow), 1)).astype(int).T
    return flow[y, x] / scale
