"""Fits frames to what an encoder and container can hold, changing as little as possible."""

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from vidsal_av.media.pixels.colour import BT709, EXACT, from_srgb, is_full_range, is_hdr, matrix_of, to_srgb
from vidsal_av.media.pixels.planes import copied, depth, has_alpha, is_see_through, planes, timed_like
from vidsal_av.media.pixels.upright import shown_size
from vidsal_av.vision.arrays import Size, resize, size_of

from .encoders import traits_of
from .pixel_formats import is_for_any_player, pixel_format

if TYPE_CHECKING:
    from .palette import Palette


def flattened(frame: av.VideoFrame) -> av.VideoFrame:
    """Over white where the file's own matte is white, as a GIF's is, and else over black. What was hidden stays so."""
    result = copied(frame)
    *colours, alpha = planes(result)
    black, white = from_srgb(np.array([[0, 0, 0], [255, 255, 255]]), frame)
    hidden = colours[0][alpha == 0]
    for plane, matte in zip(colours, white if hidden.size and hidden.mean() > 0.95 * white[0] else black, strict=True):
        plane[:] = (plane - matte) * resize(alpha, size_of(plane)) / (2 ** depth(frame) - 1) + matte + 0.5
    return result


class Conformer:
    """Chosen from the first frame. `lost` names what could not be kept."""

    def __init__(
        self,
        first: av.VideoFrame,
        pixel_aspect: Fraction,
        encoder: str,
        container: str,
        alpha: bool,
        lossless: bool,
        size: Size | None,
        profile: bytes,
    ) -> None:
        """`size` is one to scale to, and `profile` the ICC profile of a photo."""
        self._profile = profile
        self.lost: set[str] = set()
        self._scaler, self._tone_mapper = VideoReformatter(), VideoReformatter()
        traits = traits_of(encoder)
        keeps_aspect = traits.keeps_pixel_aspect and size is None
        self.pixel_aspect = pixel_aspect if keeps_aspect else Fraction(1)
        width, height = (first.width, first.height) if keeps_aspect else size or shown_size(first, pixel_aspect)
        self.format = pixel_format(first, encoder, container, alpha, lossless)
        target = av.VideoFormat(self.format, 4, 4)
        if traits.whole_chroma and self.format != "gray":
            width += width % (4 // target.chroma_width(4))
            height += height % (4 // target.chroma_height(4))
        growth = -(-traits.smallest_side // min(width, height))
        self.size = width * growth, height * growth
        self._alpha = alpha and (self.format == "pal8" or any(part.is_alpha for part in target.components))
        is_plain = is_for_any_player(encoder, container)
        loses_depth = target.components[0].bits <= 8 < depth(first)
        self._tone_map = is_hdr(first) and (loses_depth or target.is_rgb or is_plain)
        if self._tone_map:
            self.lost.add("HDR")
        self._as_rgb = target.is_rgb or self.format == "pal8"
        full = is_full_range(first) and not first.format.is_rgb and traits.full_range
        full &= first.format.name != "gray" and not is_plain
        full |= self._as_rgb or self.format.startswith(("yuvj", "gray"))
        self._range = ColorRange.JPEG if full else ColorRange.MPEG
        self._matrix = Colorspace.ITU601 if traits.only_bt601 else None

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        if (frame.width, frame.height, frame.format.name) == (*self.size, self.format) and self._is_done(frame):
            return frame
        if self._profile and frame.format.is_rgb:
            frame = without_profile(frame, self._profile)
        if not self._alpha and is_see_through(frame):
            self.lost.add("transparency")
            frame = flattened(frame)
        if self._tone_map or (self._as_rgb and not self._alpha and not frame.format.is_rgb):
            frame = _srgb_frame(frame, self.size, self._tone_mapper)
        matrix = None if self._as_rgb else self._matrix or (BT709 if frame.format.is_rgb else None)
        format = "rgba" if self.format == "pal8" else self.format
        result = self._scaler.reformat(frame, *self.size, format, None, matrix, EXACT, None, self._range, threads=1)
        if not (matrix or self._as_rgb) and matrix_of(result) != matrix_of(frame):
            result.colorspace = matrix_of(frame)  # Untagged, it would be guessed wrongly from the new size.
        return self._palette.indexed(result) if self.format == "pal8" else result

    @cached_property
    def _palette(self) -> Palette:
        from .palette import Palette  # Other video should not wait for Pillow to load.

        return Palette()

    def _is_done(self, frame: av.VideoFrame) -> bool:
        same_range = is_full_range(frame) == (self._range == ColorRange.JPEG)
        return same_range and not self._matrix and not (self._tone_map and is_hdr(frame))


def without_profile(frame: av.VideoFrame, profile: bytes) -> av.VideoFrame:
    """Video cannot carry a photo's profile, so its colours become sRGB."""
    from PIL import Image

    from vidsal_av.media.pixels.profiles import to_srgb_image

    format = "rgba" if has_alpha(frame) else "rgb24"
    image = to_srgb_image(Image.fromarray(frame.to_ndarray(format=format)), profile)
    converted = av.VideoFrame.from_ndarray(np.asarray(image), format).reformat(format=frame.format.name)
    return timed_like(converted, frame)


def _srgb_frame(frame: av.VideoFrame, size: Size, scaler: VideoReformatter) -> av.VideoFrame:
    rgb = to_srgb(frame, size, scaler)
    if has_alpha(frame):
        rgb = np.dstack([rgb, resize((planes(frame)[3] >> depth(frame) - 8).astype(np.uint8), size)])
    result = timed_like(av.VideoFrame.from_ndarray(rgb, "rgba" if has_alpha(frame) else "rgb24"), frame)
    result.color_primaries = result.color_trc = BT709
    return result
