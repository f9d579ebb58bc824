"""Analysed frames in, cropped frames out."""

from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ..errors import OptionError
from ..media.upright import shown_size
from ..options import Seconds, option
from ..render import Analysed
from ..render.emphasis import Emphasiser
from ..vision.arrays import Array
from .cut import cut, outlined, padded
from .framing import Framing
from .planner import Follower, Planner
from .shapes import largest_window


@dataclass(frozen=True, kw_only=True)
class Crop(Framing):
    """A window that follows the subject."""

    preview: bool = option(False, "Draw the window on the uncropped video instead.")

    def renderer(self, lookahead: Seconds | None = None) -> "Cropper":
        if len(self.aspect) > 1:
            raise OptionError("a graph gives one aspect: make one for each")
        return Cropper(self, Planner(self, lookahead))


class Cropper:
    """Renders a path: one that a planner is still making, or a finished one."""

    def __init__(self, options: Crop, plan: Planner | Follower, emphasiser: Emphasiser | None = None) -> None:
        self._options, self._plan, self._emphasiser = options, plan, emphasiser
        self._scaler = VideoReformatter()

    def push(self, frame: Analysed) -> list[av.VideoFrame]:
        return [self.render(each) for each in self._plan.push(frame)]

    def flush(self) -> Iterator[av.VideoFrame]:
        """One at a time: seconds of video are held."""
        return map(self.render, self._plan.flush())

    def render(self, frame: Analysed) -> av.VideoFrame:
        path = self._plan.path
        picture = shown_size(frame.source, frame.pixel_aspect)
        if picture != path.source.size:
            raise OptionError("the crop path is for a {}x{} picture, not {}x{}".format(*path.source.size, *picture))
        shot = path.shot_at(frame.time)
        window = shot.window(frame.time, picture)
        if self._options.preview:
            return outlined(frame.source, picture, window)
        if shot.pad:
            result = padded(frame.source, picture, window, path.output.size, self._options.pad, self._scaler)
        else:
            result = cut(frame.source, picture, window, path.output.size, self._scaler)
        if self._emphasiser is None:
            return result
        saliency = window.box(picture).of(frame.map)
        return self._emphasiser.tag(result, frame, _letterboxed(saliency, path.output.size) if shot.pad else saliency)


def _letterboxed(saliency: Array, size: tuple[int, int]) -> Array:
    inner = largest_window(size, saliency.shape[1] / saliency.shape[0])
    margins = [round(cells * (size[axis] / inner[axis] - 1) / 2) for axis, cells in enumerate(saliency.shape[::-1])]
    return np.pad(saliency, [(margin, margin) for margin in margins[::-1]])
