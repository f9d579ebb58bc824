"""The map as a gray picture."""

from dataclasses import dataclass

import av
from av.video.reformatter import ColorRange

from vidsal_av.core.frame import MATTE, Frame
from vidsal_av.core.options import Unit, option
from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.vision.arrays import resize, to_bytes

from .look import Renderer
from .map_look import MapLook
from .matte import Matte, fitted_map


@dataclass(frozen=True, kw_only=True)
class Mask(MapLook):
    """This look draws the map in full-range gray, at the size that the source is displayed at."""

    threshold: Unit | None = option(None, "Make the mask binary: white where saliency is above this; 0.5 suits most.")

    def render(self, frame: Frame) -> av.VideoFrame:
        return _Masker(self).push(frame)[0]

    def renderer(self) -> Renderer:
        return _Masker(self)


class _Masker:
    def __init__(self, look: Mask) -> None:
        self._look = look
        self._matte: Matte | None = None

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        if self._look.map == "attention":
            levels = resize(to_bytes(self._look.shown(frame).map), frame.size)
        elif frame.get(MATTE, False):
            self._matte = Matte(frame, self._matte)
            levels = resize(self._matte.alpha, frame.size)
        else:
            levels = to_bytes(fitted_map(frame, frame.size))
        if self._look.threshold is not None:
            levels = to_bytes((levels > 255 * self._look.threshold).view("u1"))
        mask = av.VideoFrame.from_ndarray(levels, "gray")
        mask.color_range = ColorRange.JPEG
        return [timed_like(mask, frame.source)]

    def flush(self) -> list[av.VideoFrame]:
        return []
