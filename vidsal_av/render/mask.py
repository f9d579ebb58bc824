"""The map as a gray picture."""

from dataclasses import dataclass

import av
from av.video.reformatter import ColorRange

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import Unit, option
from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.media.pixels.upright import shown_size
from vidsal_av.vision.arrays import to_bytes

from .look import Look
from .matte import matte


@dataclass(frozen=True, kw_only=True)
class Mask(Look):
    """Full-range gray at the size that the source is shown at."""

    threshold: Unit | None = option(None, "Make the mask binary: white where saliency is above this; 0.5 suits most.")

    def render(self, frame: Frame) -> av.VideoFrame:
        values = matte(frame, shown_size(frame.source, frame.pixel_aspect))
        levels = to_bytes(values if self.threshold is None else (values > self.threshold).view("u1"))
        mask = av.VideoFrame.from_ndarray(levels, "gray")
        mask.color_range = ColorRange.JPEG
        return timed_like(mask, frame.source)
