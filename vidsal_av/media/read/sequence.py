"""Numbered images as video."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import av

from vidsal_av.core import storage
from vidsal_av.core.errors import InputError, OptionError, reason
from vidsal_av.media.names import FRAME_NUMBER, PlainPath, PlainUrl, Source, file_name, name_of, path_of, renamed
from vidsal_av.media.span import ALL_OF_IT, Span

from .fingerprint import Fingerprint, file_hash, hash_of
from .info import Passthrough, Reader
from .opening import open_bytes

_SAMPLED_IMAGES = 64
_PIECES_OF_AN_IMAGE = 3


def files_of(source: Source) -> list[Source]:
    """Those that a name such as frames/%05d.png stands for, in order. None if it is the name of a file itself."""
    path = path_of(source)
    name = name_of(source).rpartition("/")[2]
    if isinstance(source, PlainPath | PlainUrl) or not (path or storage.is_stored(source)):
        return []
    if not (number := FRAME_NUMBER.search(name := path.name if path else name)):
        return []
    try:
        names = os.listdir(path.parent) if path else storage.objects_under(str(source).rpartition("/")[0])  # noqa: PTH208
    except OSError as error:
        raise InputError(f"cannot read {name_of(source)}: {reason(error)}") from None
    pattern = re.compile(rf"{re.escape(name[: number.start()])}(\d+){re.escape(name[number.end() :])}", re.ASCII)
    found = {
        int(fit[1]): each for each in names if (fit := pattern.fullmatch(each)) and number[0] % int(fit[1]) == fit[1]
    }
    if name in names or not found:
        return []
    if missing := next((first + 1 for first, second in pairwise(sorted(found)) if second > first + 1), None):
        raise InputError(f"{name_of(source)} lacks number {missing}, between {min(found)} and {max(found)}")
    return [renamed(source, found[each]) for each in sorted(found)]


def _image_hash(image: Source) -> str:
    with ExitStack() as opened:
        file = open_bytes(image, {}, opened)
        return file_hash(file, file.size() or 0, _PIECES_OF_AN_IMAGE)


class SequenceReader:
    damaged, truncated = 0, False

    def __init__(self, name: str, files: list[Source], rate: Fraction, open: Callable[[Source], Reader]) -> None:
        self._files, self._open, self.seconds_read = files, open, 0.0
        with closing(open(files[0])) as first:
            self.info = replace(first.info, name=name, container=None, video=None, indexed=True)
        before, _, after = FRAME_NUMBER.split(file_name(name), 1)
        self.info = replace(self.info, first_image=int(file_name(files[0]).removeprefix(before).removesuffix(after)))
        self.info = replace(self.info, rate=rate, time_base=1 / rate, duration=float(len(files) / rate))

    def read(self, span: Span, sound: bool, passthrough: Passthrough) -> Iterator[av.VideoFrame]:
        return self.frames(span)

    def frames(self, span: Span = ALL_OF_IT, every_frame: bool = True) -> Iterator[av.VideoFrame]:
        first, end = (math.ceil(min(time * self.info.rate - 1e-4, len(self._files))) for time in (span.start, span.end))
        if first >= end:
            raise OptionError(f"{self.info.name} has no frame {span}")
        return map(self._frame, range(first, end))

    def keyframes(self, times: Iterable[float]) -> Iterator[av.VideoFrame]:
        return map(self._frame, dict.fromkeys(min(int(time * self.info.rate), len(self._files) - 1) for time in times))

    def fingerprint(self, like: Fingerprint | None = None) -> Fingerprint:
        """The file's hash is that of their count, and of images from all over the sequence."""
        last = len(self._files) - 1
        numbers = sorted({last * index // (_SAMPLED_IMAGES - 1) for index in range(_SAMPLED_IMAGES)})
        hashes = [str(len(self._files)), *(_image_hash(self._files[number]) for number in numbers)]
        with closing(self._open(self._files[0])) as first:
            return Fingerprint(first.fingerprint().first, hash_of(map(str.encode, hashes)), rate=str(self.info.rate))

    def close(self) -> None:
        """Each file is closed as it is read."""

    def _frame(self, number: int) -> av.VideoFrame:
        with closing(self._open(self._files[number])) as reader:
            frame = next(reader.frames())
        frame.pts, frame.duration, frame.time_base = number, 1, self.info.time_base
        self.seconds_read = float((number + 1) / self.info.rate)
        return frame
