"""Reads photos and animated images with Pillow, which knows their tiles, colour profiles and orientation."""

import io
import itertools
import re
import struct
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from vidsal_av.core.errors import InputError, OptionError, reason
from vidsal_av.media.pixels.linear import srgb_levels
from vidsal_av.media.pixels.profiles import is_for_rgb, to_srgb_image
from vidsal_av.media.pixels.upright import check_size
from vidsal_av.media.span import ALL_OF_IT, Span

from .fingerprint import Fingerprint, file_hash, hash_of
from .info import Passthrough, SourceInfo

_TICKS, _STILL_TICKS, _USUAL_TICKS = Fraction(1, 1000), 40, 100
_SHORTEST_TICKS = 10  # Viewers show a frame that asks for no more than this for the usual time.
_COLOUR_TAGS = re.compile(rb"colrnclx\0(.)\0(.)|cICP(.)(.)", re.DOTALL)
_FORMATS = {"L": "gray", "I;16": "gray16le", "RGB": "rgb24", "RGBA": "rgba"}
_CHANGING_WARNINGS = threading.Lock()


class StillReader:
    damaged, truncated = 0, False

    def __init__(self, data: bytes, name: str) -> None:
        if data[4:8] == b"ftyp":
            import pillow_heif  # Slow to import, and only for these.

            pillow_heif.register_heif_opener()
        self._data, self._name, self.seconds_read = data, name, 0.0
        with self._opened() as image:
            check_size(*image.size)
            self._animated = image.format in ("WEBP", "PNG", "AVIF") and getattr(image, "is_animated", False)
            profile = image.info.get("icc_profile") or b""
            self._keeps_profile = is_for_rgb(profile) and image.mode in ("RGB", "RGBA", "P")
        self.info = SourceInfo(
            name=name,
            rate=1 / (_STILL_TICKS * _TICKS),
            time_base=_TICKS,
            duration=None if self._animated else float(_STILL_TICKS * _TICKS),
            colour_profile=profile if self._keeps_profile else b"",
        )

    def read(self, span: Span, sound: bool, passthrough: Passthrough) -> Iterator[av.VideoFrame]:
        return self.frames(span)

    def frames(self, span: Span = ALL_OF_IT, every_frame: bool = True) -> Iterator[av.VideoFrame]:
        start = round(span.start / _TICKS)
        end = span.end / _TICKS
        shown = False
        for frame in itertools.takewhile(lambda frame: (frame.pts or 0) < end, self._all_frames()):
            pts = frame.pts or 0
            if pts + frame.duration > start:
                frame.pts = max(pts, start)
                frame.duration = round(min(pts + frame.duration, end)) - max(pts, start)
                self.seconds_read = float((frame.pts + frame.duration) * _TICKS)
                shown = True
                yield frame
        if not shown:
            raise OptionError(f"{self._name} has no frame {span}")

    def keyframes(self, times: Iterable[float]) -> Iterator[av.VideoFrame]:
        return iter(())

    def fingerprint(self, like: Fingerprint | None = None) -> Fingerprint:
        return Fingerprint(hash_of([self._data]), file_hash(io.BytesIO(self._data), len(self._data)))

    def close(self) -> None:
        """Nothing stays open."""

    def _all_frames(self) -> Iterator[av.VideoFrame]:
        pts = 0
        with self._opened() as image:
            for page in ImageSequence.Iterator(image) if self._animated else [image]:
                frame = self._frame_of(page)
                stated = round(page.info.get("duration", 0))
                ticks = (stated if stated > _SHORTEST_TICKS else _USUAL_TICKS) if self._animated else _STILL_TICKS
                frame.pts, frame.duration, frame.time_base = pts, ticks, _TICKS
                pts += ticks
                yield frame

    def _frame_of(self, page: Image.Image) -> av.VideoFrame:
        image = ImageOps.exif_transpose(page)
        profile = page.info.get("icc_profile")
        if image.has_transparency_data:
            image = image.convert("RGBA")
        elif profile and not self._keeps_profile and image.mode in ("CMYK", "L", "LAB"):
            image = to_srgb_image(image, profile)
        elif image.mode == "F":
            image = Image.fromarray(srgb_levels(np.asarray(image)))
        elif image.mode not in _FORMATS:
            image = image.convert("I").convert("I;16") if image.mode.startswith("I") else image.convert("RGB")
        frame = av.VideoFrame.from_ndarray(np.asarray(image), _FORMATS[image.mode])
        if not profile and page.format != "JPEG" and (tags := _COLOUR_TAGS.search(self._data, 0, 1 << 16)):
            frame.color_primaries, frame.color_trc = (tag[0] for tag in tags.groups() if tag is not None)
        return frame

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        try:
            # Pillow warns of a phone's largest photos. We have our own limit, and its hard one still holds.
            with _CHANGING_WARNINGS, warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image = Image.open(io.BytesIO(self._data))
            with image:
                yield image
        except UnidentifiedImageError:
            raise InputError(f"cannot read {self._name}: it is too damaged to open") from None
        except (
            OSError,
            ValueError,
            SyntaxError,
            EOFError,
            RuntimeError,
            struct.error,
            Image.DecompressionBombError,
        ) as error:
            raise InputError(f"cannot read {self._name}: {reason(error)}") from None
