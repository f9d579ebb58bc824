"""Small pictures of a frame or a part of it, for analysis."""

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from vidsal_av.vision.arrays import Array, Size, resize, size_of
from vidsal_av.vision.box import Box

from .colour import matrix_of, to_srgb
from .planes import blank_like, depth, has_alpha, planes


class PictureSampler:
    """For one thread. The planes are shrunk before their colours are converted, so the frame's size hardly matters."""

    def __init__(self) -> None:
        self._scaler = VideoReformatter()

    def rgb(self, source: av.VideoFrame, part: Box, size: Size) -> Array:
        """sRGB bytes at an even size."""
        small = blank_like(source, size)
        small.colorspace = small.colorspace if source.format.is_rgb else matrix_of(source)
        for ours, theirs in zip(planes(small), planes(source), strict=True):
            ours[:] = resize(part.of(theirs), size_of(ours))
        rgb = to_srgb(small, size, self._scaler, Interpolation.BILINEAR)
        if has_alpha(source):  # What is transparent is not there to be seen.
            alpha = planes(small)[3] / np.float32(2 ** depth(source) - 1)
            rgb = cv2.blendLinear(rgb, np.full_like(rgb, 128), alpha, 1 - alpha)
        return rgb

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Filters are copied and sent to workers, and a scaler holds nothing worth taking along."""
        return PictureSampler, ()
