"""Renders a view of a frame."""

from collections.abc import Callable
from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import option
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.view import View
from vidsal_av.vision.arrays import Array, fit_long_side, resize, size_of

from .emphasis import importance_of
from .palette import colour
from .window import composed, outlined

_IMPORTANCE_SIDE = 320


@dataclass(frozen=True, kw_only=True)
class Crop(Framing):
    """A `Graph` with this reframes the picture around its subject, as `crop` does."""

    pad: str = option("blur", "What fills the padding: blur, or a colour such as black or #336699.", "KIND")
    preview: bool = option(False, "Draw the window on the uncropped video instead.")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "pad", self.pad.strip().lower())
        if self.pad != "blur":
            colour(self.pad)


class Cropper:
    """`view_of` says what to show of each frame."""

    def __init__(self, crop: Crop, view_of: Callable[[Frame], View]) -> None:
        self._crop, self._view_of = crop, view_of
        self._scalers: list[VideoReformatter] = []

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        view = self._view_of(frame)
        if self._crop.preview:
            return [outlined(frame.source, view)]
        self._scalers += [VideoReformatter() for _ in view.panes[len(self._scalers) :]]
        return [composed(frame.source, view, self._crop.pad, self._scalers)]

    def importance(self, frame: Frame) -> Array:
        """Of each part of the rendered picture, to an encoder."""
        return importance_of(frame) if self._crop.preview else _in_view(importance_of(frame), self._view_of(frame))

    def flush(self) -> list[av.VideoFrame]:
        return []


def _in_view(values: Array, view: View) -> Array:
    """A map of the source as a map of the output."""
    result = np.zeros(fit_long_side(*view.output, _IMPORTANCE_SIDE)[::-1], np.float32)
    for window, into in view.panes:
        part = into.box(view.output).of(result)
        part[:] = resize(window.box(view.picture).of(values), size_of(part))
    return result
