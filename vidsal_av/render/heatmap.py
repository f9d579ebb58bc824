"""The map alone, in colour."""

from dataclasses import dataclass

import av

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import option
from vidsal_av.media.pixels.colour import BT709
from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.vision.arrays import to_bytes

from .layers import coloured, fill
from .map_look import MapLook
from .palette import colormap


@dataclass(frozen=True, kw_only=True)
class Heatmap(MapLook):
    """This look draws the map alone, as limited-range BT.709 video of the source's size."""

    colormap: str = option("turbo", "Any of OpenCV's colour maps (turbo, inferno, viridis, jet, ...) or gray.", "NAME")

    def __post_init__(self) -> None:
        super().__post_init__()
        colormap(self.colormap)

    def render(self, frame: Frame) -> av.VideoFrame:
        heat = timed_like(av.VideoFrame(frame.source.width, frame.source.height, "yuv420p"), frame.source)
        heat.colorspace = heat.color_primaries = heat.color_trc = heat.color_range = BT709
        return fill(heat, coloured(to_bytes(self.shown(frame).map), colormap(self.colormap), heat))
