"""Still images: one, or a numbered series."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from ..errors import OptionError, OutputError
from ..vision.arrays import Array, resize
from .colour import is_hdr, to_srgb
from .conform import flattened, is_see_through
from .opening import Place, kind_of, name_of
from .planes import depth, planes, side_data
from .reader import Reader
from .staging import Staging
from .upright import shown_size

_QUALITY = {"png": [cv2.IMWRITE_PNG_COMPRESSION, 2], "webp": [cv2.IMWRITE_WEBP_QUALITY, 92]}
_QUALITY |= {kind: [cv2.IMWRITE_JPEG_QUALITY, 94] for kind in ("jpg", "jpeg")}
IMAGE_KINDS = tuple(_QUALITY)
_WITH_ALPHA = ("png", "webp")
_NUMBER = re.compile(r"%(0\d)?d")


def image_kind(place: Place, format: str | None = None) -> str:
    if (kind := kind_of(place, format)) not in IMAGE_KINDS:
        raise OptionError(f"cannot write {name_of(place)} as an image: use {', '.join(IMAGE_KINDS)}")
    return kind


def is_series(path: Path) -> bool:
    return kind_of(path) in IMAGE_KINDS and _NUMBER.search(path.name) is not None


def numbered(path: Path, number: int) -> Path:
    return path.with_name(_NUMBER.sub(lambda found: found[0] % number, path.name, count=1))


def to_image(frame: av.VideoFrame, pixel_aspect: Fraction, kind: str, scaler: VideoReformatter) -> Array:
    """Gray, sRGB, or sRGB and alpha where the frame is see-through and that kind of image can be."""
    size = shown_size(frame, pixel_aspect)
    if frame.format.name == "gray":
        return frame.to_ndarray()
    if not is_see_through(frame):
        return to_srgb(frame, size, scaler)
    if kind not in _WITH_ALPHA:
        return to_srgb(flattened(frame), size, scaler)
    opacity = resize(planes(frame)[3], size) >> depth(frame) - 8
    return np.dstack([to_srgb(frame, size, scaler), opacity.astype(np.uint8)])


def encode_image(image: Array, kind: str, source: av.VideoFrame | None = None) -> bytes:
    """A photo's colour profile is carried over from `source`; nothing else is, least of all where it was taken."""
    profile = side_data(source, "ICC_PROFILE") if source and image.ndim == 3 else b""
    profiles = [np.frombuffer(profile, np.uint8)] if profile[16:20] == b"RGB " else []
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR if image.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
    kinds = [cv2.IMAGE_METADATA_ICCP] * len(profiles)
    done, data = cv2.imencodeWithMetadata(f".{kind}", image, kinds, profiles, _QUALITY[kind])
    if not done:
        raise OutputError(f"an image of {image.shape[1]}x{image.shape[0]} cannot be written as {kind}")
    return data.tobytes()


class ImageWriter:
    """Writes a name such as frames/%05d.png from 0 up, or a plain name for a source of one frame."""

    is_open = True
    region_gain = 1.0
    wanted_streams: frozenset[int] = frozenset()

    def __init__(self, path: Path, kind: str, staging: Staging, reader: Reader) -> None:
        self._path, self._kind, self._staging, self._reader = path, kind, staging, reader
        self._count, self._scaler = 0, VideoReformatter()
        self._lost: set[str] = set()
        self.holds_alpha = kind in _WITH_ALPHA
        if is_series(path):
            staging.make_folder(path.parent)
        staging.check(numbered(path, 0))

    @property
    def lost(self) -> list[str]:
        return sorted(self._lost)

    def write(self, frame: av.VideoFrame, pixel_aspect: Fraction = Fraction(1)) -> None:
        if self._count and not is_series(self._path):
            raise OptionError(
                f"{self._path} can hold one frame: number them, as in {self._path.stem}-%05d{self._path.suffix}"
            )
        if frame.format.name != "gray":
            has = {"HDR": is_hdr(frame), "transparency": not self.holds_alpha and is_see_through(frame)}
            has["sound"] = bool(self._reader.input.container.streams.audio)
            self._lost.update(name for name, lost in has.items() if lost)
        data = encode_image(to_image(frame, pixel_aspect, self._kind, self._scaler), self._kind, self._reader.first)
        self._staging.write(numbered(self._path, self._count), data)
        self._count += 1

    def convey(self, packet: "av.Packet[Any]") -> None:
        """Images hold no other tracks."""

    def finish(self) -> None:
        if is_series(self._path) and numbered(self._path, self._count).exists():
            raise OutputError(f"{self._path.parent} holds a longer series, which would run on from this one: empty it")

    def close(self) -> None:
        """Each file is closed as it is written."""
