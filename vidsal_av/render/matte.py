"""The map at full size, with the picture's own edges."""

import av
import numpy as np

from vidsal_av.core.frame import Frame
from vidsal_av.media.pixels.planes import depth, planes
from vidsal_av.vision.arrays import Array, Size
from vidsal_av.vision.guided import fit_to_edges

_SOFTNESS = 5e-4


def fitted_map(frame: Frame, size: Size) -> Array:
    """Float32 saliency, 0..1, at `size`. It keeps the map's levels."""
    peak = 2 ** depth(frame.source) - 1
    return fit_to_edges(frame.map, planes(frame.source)[:3], peak, size, 1, _SOFTNESS, 1)


class Matte:
    """One frame's alpha, steadied by the matte of the frame before."""

    def __init__(self, frame: Frame, before: Matte | None) -> None:
        from vidsal_av.vision.matting import alpha_of, edge_of  # Numba is slow to import.

        self._source = frame.source
        self._peak = 2 ** depth(frame.source) - 1
        colours = planes(frame.source)[:3]
        self._edge = edge_of(frame.map, colours, self._peak, frame.source.format.is_rgb)
        last: tuple[Array, Array] = colours[0], np.empty((0, 0), np.uint8)
        if before and not frame.starts_shot:
            last = planes(before._source)[0], before.alpha
        first, second, third = colours
        self.alpha: Array = alpha_of(self._edge.states, self._edge.terms, first, second, third, self._peak, *last)
        """Bytes, at the source's stored size."""

    def lay_subject(self, result: av.VideoFrame, blends: bool) -> None:
        """Onto a frame of your own that has the source's colour planes."""
        from vidsal_av.vision.matting import lay_subject

        edge = self._edge.states, self._edge.front, self._edge.back
        for channel, (ours, theirs) in enumerate(zip(planes(result), planes(self._source)[:3], strict=False)):
            lay_subject(ours, theirs, self.alpha, edge, channel, self._peak, blends)
