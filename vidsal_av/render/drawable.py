"""A finished frame, which can draw itself."""

import av

from vidsal_av.core.frame import Frame

from .heatmap import Heatmap
from .mask import Mask
from .overlay import Overlay


class DrawableFrame(Frame):
    """`saliency` and `Chain` give these finished frames, which can draw themselves."""

    def overlay(self, opacity: float = Overlay.opacity) -> av.VideoFrame:
        """Return a new video frame with the map drawn over the picture."""
        return Overlay(opacity=opacity).render(self)

    def heatmap(self) -> av.VideoFrame:
        """Return a new video frame of the map alone, in colour."""
        return Heatmap().render(self)

    def mask(self, threshold: float | None = None) -> av.VideoFrame:
        """Return a new gray video frame of the map, which a threshold makes binary."""
        return Mask(threshold=threshold).render(self)
