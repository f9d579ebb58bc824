"""The map alone, in colour."""

from dataclasses import dataclass

import av

from ..media.colour import BT709
from ..media.planes import timed_like
from ..options import option
from ..vision.arrays import to_bytes
from . import Analysed, Look
from .layers import coloured, fill
from .palette import colormap


@dataclass(frozen=True, kw_only=True)
class Heatmap(Look):
    """Standard-range BT.709 video of the source's size."""

    colormap: str = option("turbo", "Any of OpenCV's colour maps (turbo, inferno, viridis, jet, ...) or gray.", "NAME")

    def __post_init__(self) -> None:
        super().__post_init__()
        colormap(self.colormap)

    def render(self, frame: Analysed) -> av.VideoFrame:
        heat = timed_like(av.VideoFrame(frame.source.width, frame.source.height, "yuv420p"), frame.source)
        heat.colorspace = heat.color_primaries = heat.color_trc = heat.color_range = BT709
        return fill(heat, coloured(to_bytes(frame.map), colormap(self.colormap), heat))
