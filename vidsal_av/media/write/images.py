"""Still images: one, or a numbered series."""

import io
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vidsal_av.core.errors import OptionError, OutputError
from vidsal_av.media.names import FRAME_NUMBER, Destination, PlainPath, PlainUrl, file_name, kind_of, name_of, renamed
from vidsal_av.media.pixels.colour import is_hdr, to_srgb
from vidsal_av.media.pixels.planes import depth, is_see_through, planes
from vidsal_av.media.pixels.upright import shown_size
from vidsal_av.vision.arrays import Array, Size, resize

from .conform import flattened
from .staging import Staging

_JPEG = {"format": "JPEG", "quality": 94}
_SETTINGS = {"png": {"format": "PNG", "compress_level": 2}, "webp": {"format": "WEBP", "quality": 92}}
_SETTINGS |= {"jpg": _JPEG, "jpeg": _JPEG}
IMAGE_KINDS = tuple(_SETTINGS)
KINDS_WITH_ALPHA = ("png", "webp")


def image_kind(destination: Destination, format: str | None = None) -> str:
    if (kind := kind_of(destination, format)) not in IMAGE_KINDS:
        raise OptionError(f"cannot write {name_of(destination)} as an image: use {', '.join(IMAGE_KINDS)}")
    return kind


def is_series(destination: Destination) -> bool:
    is_numbered = FRAME_NUMBER.search(file_name(destination)) and not isinstance(destination, PlainPath | PlainUrl)
    return kind_of(destination) in IMAGE_KINDS and bool(is_numbered)


def numbered(destination: Destination, number: int) -> Destination:
    return renamed(destination, FRAME_NUMBER.sub(lambda found: found[0] % number, file_name(destination), count=1))


class ImageEncoder:
    """Frames to files of one kind. Only a photo's colour `profile` is carried over, least of all where it was taken."""

    def __init__(self, kind: str, profile: bytes = b"") -> None:
        self._kind = kind
        self._profile = profile
        self._scaler = VideoReformatter()
        self.lost: set[str] = set()

    def pixels(self, frame: av.VideoFrame, size: Size) -> Array:
        """Gray, RGB, or RGB and alpha where the frame is see-through and that kind of image can be."""
        if frame.format.name == "gray":
            return resize(frame.to_ndarray(), size)
        if is_hdr(frame):
            self.lost.add("HDR")
        if not is_see_through(frame):
            return to_srgb(frame, size, self._scaler)
        if self._kind not in KINDS_WITH_ALPHA:
            self.lost.add("transparency")
            return to_srgb(flattened(frame), size, self._scaler)
        opacity = resize(planes(frame)[3], size) >> depth(frame) - 8
        return np.dstack([to_srgb(frame, size, self._scaler), opacity.astype(np.uint8)])

    def encoded(self, pixels: Array) -> bytes:
        from PIL import Image  # Video should not wait for Pillow to load.

        file = io.BytesIO()
        profile = self._profile if pixels.ndim == 3 else None
        try:
            Image.fromarray(pixels).save(file, icc_profile=profile, **_SETTINGS[self._kind])  # type: ignore[arg-type]
        except OSError, ValueError:
            raise OutputError(f"an image of {pixels.shape[1]}x{pixels.shape[0]} cannot be {self._kind}") from None
        return file.getvalue()


class ImageWriter:
    """Writes a name such as frames/%05d.png from 0 up, or a plain name for a source of one frame."""

    def __init__(
        self,
        destination: Destination,
        encoder: ImageEncoder,
        staging: Staging,
        pixel_aspect: Fraction,
        size: Size | None,
    ) -> None:
        self._destination, self._encoder, self._staging = destination, encoder, staging
        self._pixel_aspect, self._size, self._count = pixel_aspect, size, 0
        if is_series(destination):
            staging.make_folder(self._name(0))

    @property
    def lost(self) -> list[str]:
        return sorted(self._encoder.lost)

    def write(self, frame: av.VideoFrame, tag: object = None) -> None:
        if self._count and not is_series(self._destination):
            path = Path(name_of(self._destination))
            raise OptionError(f"{path} can hold one frame: number them, as in {path.stem}-%05d{path.suffix}")
        pixels = self._encoder.pixels(frame, self._size or shown_size(frame, self._pixel_aspect))
        self._staging.write(self._name(self._count), self._encoder.encoded(pixels))
        self._count += 1

    def finish(self) -> None:
        if is_series(self._destination) and self._staging.exists(after := self._name(self._count)):
            raise OutputError(f"{name_of(after)} is of a longer series, which would run on from this one: remove it")

    def close(self) -> None:
        """Each file is closed as it is written."""

    def _name(self, number: int) -> Destination:
        return numbered(self._destination, number) if is_series(self._destination) else self._destination
