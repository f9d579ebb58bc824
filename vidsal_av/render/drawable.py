"""A finished frame, which can draw itself."""

import av

from vidsal_av.core.frame import Frame

from .heatmap import Heatmap
from .mask import Mask
from .overlay import Overlay


class DrawableFrame(Frame):
    """What a chain gives. Each method makes a new `av.VideoFrame`."""

    def overlay(self, opacity: float = Overlay.opacity) -> av.VideoFrame:
        return Overlay(opacity=opacity).render(self)

    def heatmap(self) -> av.VideoFrame:
        return Heatmap().render(self)

    def mask(self, threshold: float | None = None) -> av.VideoFrame:
        return Mask(threshold=threshold).render(self)
