"""Cuts a window out of a frame, in the frame's own pixel format."""

from collections.abc import Sequence
from itertools import combinations
from math import floor

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from vidsal_av.media.pixels.colour import UNSPECIFIED, from_srgb, matrix_of
from vidsal_av.media.pixels.planes import blank_like, depth, planes
from vidsal_av.reframe.shapes import even
from vidsal_av.reframe.view import View, Window
from vidsal_av.vision.arrays import Array, Size
from vidsal_av.vision.box import Box

from .layers import Layer, blurred, composite, fill, flat

BACKDROP_SHADE = 0.4


def cut(source: av.VideoFrame, picture: Size, window: Window, size: Size, scaler: VideoReformatter) -> av.VideoFrame:
    """The window, given in a picture shown at `picture`, scaled to `size`."""
    across, down = source.width / picture[0], source.height / picture[1]
    stored = (window.width, window.height)
    if (across, down) != (1, 1):
        stored = even(window.width * across, source.width), even(window.height * down, source.height)
    part = blank_like(source, stored)
    for ours, theirs in zip(planes(part), planes(source), strict=True):
        x = window.x * across / round(source.width / theirs.shape[1])
        y = window.y * down / round(source.height / theirs.shape[0])
        _copy_from(theirs, x, y, ours, 2 ** depth(source) - 1)
    result = scaler.reformat(part, *size, interpolation=Interpolation.BICUBIC, threads=1)
    if result.colorspace == UNSPECIFIED and not source.format.is_rgb and matrix_of(result) != matrix_of(source):
        result.colorspace = matrix_of(source)  # Players would guess another matrix from the new size.
    return result


def composed(source: av.VideoFrame, view: View, pad: str, scalers: Sequence[VideoReformatter]) -> av.VideoFrame:
    """Each pane in its place, on a blurred copy of the first or on a colour."""
    parts = [
        cut(source, view.picture, window, into.size, scaler)
        for (window, into), scaler in zip(view.panes, scalers, strict=False)
    ]
    if view.is_one_window:
        return parts[0]
    result = blank_like(parts[0], view.output)
    width, height = view.output
    if not _tile_it([into for _, into in view.panes], view.output):
        fill(result, _backdrop(parts[0], width / height) if pad == "blur" else flat(pad, result, (2, 2)))
        for alpha in planes(result)[3:]:
            alpha[:] = 2 ** depth(result) - 1
    for part, (_, into) in zip(parts, view.panes, strict=True):
        for ours, theirs in zip(planes(result), planes(part), strict=True):
            x, y = int(into.x) // round(width / ours.shape[1]), int(into.y) // round(height / ours.shape[0])
            ours[y : y + theirs.shape[0], x : x + theirs.shape[1]] = theirs
    return result


def _tile_it(parts: Sequence[Window], size: Size) -> bool:
    boxes = [part.box(size) for part in parts]
    apart = not any(first.clipped(second).area for first, second in combinations(boxes, 2))
    return apart and sum(part.width * part.height for part in parts) == size[0] * size[1]


def _backdrop(frame: av.VideoFrame, aspect: float) -> Layer:
    """The middle of the frame, blurred and shaded."""
    stretch = aspect * frame.height / frame.width
    x, y = (1 - min(stretch, 1)) / 2, (1 - min(1 / stretch, 1)) / 2
    parts = [Box(x, y, 1 - x, 1 - y).of(plane) for plane in blurred(frame)]
    blacks = from_srgb(np.zeros((1, 3)), frame)[0]
    return [part + BACKDROP_SHADE * (black - part) for part, black in zip(parts, blacks, strict=True)]


def outlined(source: av.VideoFrame, view: View) -> av.VideoFrame:
    """The uncropped frame, dimmed outside the windows and with a line around each."""
    size = max(source.width // 2, 1), max(source.height // 2, 1)
    boxes = [window.box(view.picture) for window, _ in view.panes]
    alpha = np.full(size[::-1], 0.55, np.float32)
    layer = flat("black", source, size)
    line = max(1, max(size) // 400)
    for box in boxes:
        box.of(alpha)[:] = 1
        box.of(alpha)[line:-line, line:-line] = 0
        for plane, yellow in zip(layer, from_srgb(np.array([[255, 210, 0]]), source)[0], strict=True):
            box.of(plane)[:] = yellow
    return composite(source, layer, alpha)


def _copy_from(plane: Array, x: float, y: float, into: Array, peak: int) -> None:
    """Fill `into` from that place of `plane`, interpolating between pixels where the place asks for it."""
    height, width = into.shape
    x, y = min(x, plane.shape[1] - width), min(y, plane.shape[0] - height)
    left, top = floor(x), floor(y)
    if (left, top) == (x, y):
        into[:] = plane[top : top + height, left : left + width]
        return
    before, above = min(left, 1), min(top, 1)
    around = plane[top - above : top + height + 2, left - before : left + width + 2]
    kernels = _cubic(x - left), _cubic(y - top)
    anchor = tuple(len(kernel) // 4 for kernel in kernels)
    shifted = cv2.sepFilter2D(around, -1, *kernels, anchor=anchor, borderType=cv2.BORDER_REPLICATE)
    into[:] = shifted[above : above + height, before : before + width]
    if peak < np.iinfo(into.dtype).max:  # The taps overshoot at edges.
        np.minimum(into, peak, out=into)


def _cubic(t: float) -> Array:
    """Catmull-Rom taps for a place `t` past the second of four pixels."""
    taps = [-t * (1 - t) ** 2, 2 - t * t * (5 - 3 * t), t * (1 + t * (4 - 3 * t)), -t * t * (1 - t)] if t else [2]
    return np.array(taps, np.float32) / 2
