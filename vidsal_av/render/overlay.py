"""The map drawn on the source."""

from dataclasses import dataclass
from typing import Literal

import av
import cv2
import numpy as np

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import Unit, option
from vidsal_av.media.pixels.planes import blank_like, planes
from vidsal_av.vision.arrays import fit_long_side, resize, size_of, to_bytes

from .heatmap import Heatmap
from .layers import coloured, composite, flat
from .palette import colormap


@dataclass(frozen=True, kw_only=True)
class Overlay(Heatmap):
    """This look draws the map over the source."""

    opacity: Unit = option(0.6, "How strongly to draw; 0 leaves the picture as it is.")
    style: Literal["heat", "spotlight", "outline", "side-by-side"] = option("heat", "How to show the subject.")

    def render(self, frame: Frame) -> av.VideoFrame:
        source, values = frame.source, self.shown(frame).map
        if self.style == "spotlight":
            return composite(source, flat("black", source, size_of(values)), (1 - values) * self.opacity)
        if self.style == "outline":
            inside = to_bytes((resize(values, fit_long_side(*size_of(values), 960)) > 0.5).view(np.uint8))
            line = cv2.blur(cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), (2, 2))
            layer = coloured(np.full_like(line, 170), colormap(self.colormap), source)
            return composite(source, layer, line * np.float32(min(1, self.opacity / 0.6) / 255))
        layer = coloured(to_bytes(values), colormap(self.colormap), source)
        drawn = composite(source, layer, np.minimum(2 * values, 1) * self.opacity)
        return drawn if self.style == "heat" else _beside(source, drawn)


def _beside(left: av.VideoFrame, right: av.VideoFrame) -> av.VideoFrame:
    both = blank_like(left, (2 * left.width, left.height))
    for plane, first, second in zip(planes(both), planes(left), planes(right), strict=True):
        plane[:, : first.shape[1]], plane[:, -second.shape[1] :] = first, second
    return both
