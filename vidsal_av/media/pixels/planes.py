"""Planar frames as NumPy views."""

import av
import numpy as np
from av.codec import find_best_pix_fmt_of_list

from vidsal_av.vision.arrays import Array

type Tagged = av.VideoFrame | av.VideoCodecContext


def depth(frame: av.VideoFrame) -> int:
    return frame.format.components[0].bits


def has_alpha(frame: av.VideoFrame) -> bool:
    return any(component.is_alpha for component in frame.format.components)


def is_see_through(frame: av.VideoFrame) -> bool:
    return has_alpha(frame) and int(planes(frame)[3].min()) < 0.99 * (2 ** depth(frame) - 1)


def nearest_format(offered: list[str], name: str, alpha: bool) -> str:
    """The pixel format that loses least of `name`."""
    best, _ = find_best_pix_fmt_of_list(offered, name, has_alpha=alpha)
    return best.name if best else name


def planes(frame: av.VideoFrame) -> list[Array]:
    """Views of a planar frame's pixels. Write only to frames of your own: a decoder still reads the ones it gave."""
    kind = np.dtype(np.uint8 if depth(frame) <= 8 else np.uint16)
    return [
        np.ndarray((plane.height, plane.width), kind, memoryview(plane), strides=(plane.line_size, kind.itemsize))
        for plane in frame.planes
    ]


def byte_size(frame: av.VideoFrame) -> int:
    return sum(plane.buffer_size for plane in frame.planes)


def timed_like(frame: av.VideoFrame, model: av.VideoFrame) -> av.VideoFrame:
    frame.pts, frame.duration = model.pts, model.duration
    if model.time_base:
        frame.time_base = model.time_base
    return frame


def time_of(frame: av.VideoFrame) -> float:
    """When a reader's frame is shown, in seconds. Readers give each frame a time."""
    time = frame.time
    assert time is not None
    return time


def end_of(frame: av.VideoFrame) -> float:
    """When a frame that has a time stops being shown, in seconds."""
    return time_of(frame) + frame.duration * float(frame.time_base or 0)


def copy_colour_tags(model: Tagged, target: Tagged) -> None:
    target.colorspace, target.color_range = model.colorspace, model.color_range
    target.color_primaries, target.color_trc = model.color_primaries, model.color_trc


def blank_like(model: av.VideoFrame, size: tuple[int, int] | None = None, format: str | None = None) -> av.VideoFrame:
    """A frame with the model's timing and colour tags, and pixels that are yet to be written."""
    frame = av.VideoFrame(*(size or (model.width, model.height)), format or model.format.name)
    copy_colour_tags(model, frame)
    return timed_like(frame, model)


def copied(source: av.VideoFrame) -> av.VideoFrame:
    frame = blank_like(source)
    for ours, theirs in zip(planes(frame), planes(source), strict=True):
        ours[:] = theirs
    return frame
