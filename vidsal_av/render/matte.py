"""The map at full size, with the picture's own edges."""

from vidsal_av.core.frame import Frame
from vidsal_av.media.pixels.planes import depth, planes
from vidsal_av.vision.arrays import Array, Size
from vidsal_av.vision.guided import fit_to_edges

_SOFTNESS = 5e-4


def matte(frame: Frame, size: Size, contrast: float = 1) -> Array:
    """Float32 saliency, 0..1, at `size`."""
    peak = 2 ** depth(frame.source) - 1
    return fit_to_edges(frame.map, planes(frame.source)[:3], peak, size, 1, _SOFTNESS, contrast)
