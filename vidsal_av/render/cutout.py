"""The subject without its background."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, ClassVar

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange
from msgspec import Meta

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import FileName, file_option, option
from vidsal_av.media.names import is_url
from vidsal_av.media.pixels.colour import is_full_range
from vidsal_av.media.pixels.planes import blank_like, depth, has_alpha, planes
from vidsal_av.vision.arrays import resize, size_of

from .backdrop import Backdrop
from .layers import blurred, fill, flat
from .look import Look, Renderer
from .matte import Matte
from .palette import is_colour

_HALO_CELLS = 7  # Of the map. So much around the subject is kept out of the blur.


@dataclass(frozen=True, kw_only=True)
class Cutout(Look):
    """This look cuts the subject out, with alpha or over another background."""

    background: FileName = file_option(
        "transparent", "transparent, blur, a colour such as green or #336699, a picture, or a video to loop."
    )
    blur: Annotated[float, Meta(ge=0.1, le=10)] | None = option(None, "Blur the background, this strongly; 1 is usual.")
    usual_chain: ClassVar[str] = "fine"

    def __post_init__(self) -> None:
        super().__post_init__()
        word = self.background.strip().lower() if isinstance(self.background, str) else ""
        if _is_word(word):
            object.__setattr__(self, "background", "blur" if word == "transparent" and self.blur else word)
        elif not (is_url(self.background) or Path(self.background).exists()):
            raise OptionError(f"background '{self.background}' is not a colour or a file: give blur, #RRGGBB or a file")
        if self.blur and self.background != "blur":
            raise OptionError("blur is of the video's own background: leave out blur or background")

    @property
    def background_file(self) -> str | None:
        is_word = isinstance(self.background, str) and _is_word(self.background)
        return None if is_word else str(self.background)

    def render(self, frame: Frame) -> av.VideoFrame:
        return _Cutter(self).push(frame)[0]

    def renderer(self) -> Renderer:
        return _Cutter(self)


class _Cutter:
    def __init__(self, look: Cutout) -> None:
        self._look = look
        self._backdrop = look.background_file and Backdrop(look.background_file)
        self._matte: Matte | None = None

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        is_transparent, name = self._look.background == "transparent", frame.source.format.name
        if is_transparent and "p12" in name and not has_alpha(frame.source):  # Few 12-bit formats have alpha.
            frame = replace(frame, source=frame.source.reformat(format=name.replace("p12", "p16")))
        self._matte = matte = Matte(frame, self._matte)
        return [_with_alpha(frame.source, matte) if is_transparent else self._over(frame, matte)]

    def flush(self) -> list[av.VideoFrame]:
        return []

    def _over(self, frame: Frame, matte: Matte) -> av.VideoFrame:
        source, result = frame.source, self._background(frame)
        if not has_alpha(source):
            matte.lay_subject(result, blends=True)
            return result
        behind = [plane.astype(np.float32) for plane in planes(result)[:3]]
        peak = 2 ** depth(source) - 1
        matte.lay_subject(result, blends=True)
        for plane, old in zip(planes(result), behind, strict=False):  # What the source hides stays hidden.
            plane[:] = old + (plane - old) * resize(planes(source)[3], size_of(plane)) / peak + 0.5
        planes(result)[3][:] = peak
        return result

    def _background(self, frame: Frame) -> av.VideoFrame:
        source, result = frame.source, blank_like(frame.source)
        if self._backdrop:
            for ours, theirs in zip(planes(result), planes(self._backdrop.behind(frame))[:3], strict=False):
                ours[:] = theirs
            return result
        if self._look.background != "blur":
            return fill(result, flat(str(self._look.background), source, (2, 2)))
        hidden = cv2.dilate(frame.map, np.ones((_HALO_CELLS,) * 2, np.uint8))
        return fill(result, blurred(source, np.minimum(3 * hidden, 1), self._look.blur or 1))


def _is_word(background: str) -> bool:
    return background in ("transparent", "blur") or is_colour(background)


def _with_alpha(source: av.VideoFrame, matte: Matte) -> av.VideoFrame:
    """Gray lies under what is transparent, since the background could be read there."""
    name, peak = source.format.name, 2 ** depth(source) - 1
    format = name if has_alpha(source) else name.replace("yuvj", "yuv").replace("yuv", "yuva").replace("gbrp", "gbrap")
    result = blank_like(source, format=format)
    if is_full_range(source):
        result.color_range = ColorRange.JPEG
    matte.lay_subject(fill(result, flat("gray", source, (2, 2))), blends=False)
    opacity = planes(result)[3]
    opacity[:] = matte.alpha if peak == 255 else matte.alpha * np.float32(peak / 255) + 0.5
    if has_alpha(source):
        opacity[:] = cv2.multiply(opacity, planes(source)[3], scale=1 / peak)
    return result
