"""The subject without its background."""

from dataclasses import dataclass

import av
import cv2
import numpy as np

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import option
from vidsal_av.media.pixels.colour import from_srgb
from vidsal_av.media.pixels.planes import blank_like, copied, depth, has_alpha, planes
from vidsal_av.vision.arrays import Array, resize, size_of
from vidsal_av.vision.box import Box

from .layers import blurred, fill, flat
from .look import Look
from .matte import matte
from .palette import colour

_EDGE_CONTRAST = 3  # Half-sure parts would show as ghosts.


@dataclass(frozen=True, kw_only=True)
class Cutout(Look):
    """With real alpha, or over another background."""

    background: str = option("transparent", "transparent, blur, or a colour such as green or #336699.", "KIND")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "background", self.background.strip().lower())
        if self.background not in ("transparent", "blur"):
            colour(self.background)

    def render(self, frame: Frame) -> av.VideoFrame:
        source = frame.source
        alpha = matte(frame, (source.width, source.height), _EDGE_CONTRAST)
        if self.background == "transparent":
            return _with_alpha(source, alpha)
        layer = blurred(source, frame.map) if self.background == "blur" else flat(self.background, source, (2, 2))
        result = fill(copied(source), layer)
        for opacity in planes(result)[3:]:
            alpha, opacity[:] = alpha * opacity / (2 ** depth(source) - 1), 2 ** depth(source) - 1
        if box := Box.around(cv2.dilate(frame.map, np.ones((9, 9), np.uint8)) > 0):
            for ours, theirs in zip(planes(result)[:3], planes(source), strict=False):
                behind, share = box.of(ours), resize(box.of(alpha), size_of(box.of(ours)))
                behind[:] = behind + share * (box.of(theirs) - behind.astype(np.float32)) + np.float32(0.5)
        return result


def _with_alpha(source: av.VideoFrame, alpha: Array) -> av.VideoFrame:
    if has_alpha(source):
        alpha = alpha * planes(source)[3] / (2 ** depth(source) - 1)
        format = source.format.name
    else:
        source = source.reformat(format=source.format.name.replace("p12", "p16"))
        format = source.format.name.replace("yuvj", "yuv").replace("yuv", "yuva").replace("gbrp", "gbrap")
    result = blank_like(source, format=format)
    *colours, opacity = planes(result)
    shown = cv2.dilate((alpha > 0.002).view(np.uint8), np.ones((3, 3), np.uint8))
    for ours, theirs, gray in zip(colours, planes(source), from_srgb(np.full((1, 3), 128), source)[0], strict=False):
        ours[:] = np.where(resize(shown, size_of(ours)), theirs, gray)
    opacity[:] = alpha * np.float32(2 ** depth(source) - 1) + np.float32(0.5)
    return result
