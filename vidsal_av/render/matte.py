"""The map at full size, with the picture's own edges."""

from ..media.planes import depth, planes
from ..vision.arrays import Array, Size
from ..vision.guided import fit_to_edges
from . import Analysed

_SOFTNESS = 5e-4


def matte(frame: Analysed, size: Size, contrast: float = 1) -> Array:
    """Float32 saliency, 0..1, at `size`."""
    peak = 2 ** depth(frame.source) - 1
    return fit_to_edges(frame.map, planes(frame.source)[:3], peak, size, 1, _SOFTNESS, contrast)
