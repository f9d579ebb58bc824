"""A source's bytes, as FFmpeg reads them."""

import os
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from av.stream import Stream

from vidsal_av.core.storage import ChangedError, scheme_of
from vidsal_av.media.names import can_seek

from .packets import Packet

_HEAD_BYTES = 256


def read_up_to(read: Callable[[int], bytes], size: int) -> bytes:
    """Fewer bytes only at the end of the file."""
    data = bytearray()
    while len(data) < size and (more := read(min(size - len(data), 1 << 20))):
        data += more
    return bytes(data)


def read_head(file: Any) -> bytes:
    """Enough of its start to tell its kind by."""
    if can_seek(file):
        file.seek(0)
    return read_up_to(getattr(file, "read1", file.read), _HEAD_BYTES)


class Bytes:
    """A file as FFmpeg should see it: under a name that is no URL or pattern, and never waiting to fill a buffer.

    `head` has just been read from it. `has_changed` says whether the file has been replaced since it was opened.
    """

    def __init__(self, file: Any, name: str, head: bytes, has_changed: Callable[[], bool] = lambda: False) -> None:
        self.name = "input" + re.sub(r"[^.\w]", "", Path(name).suffix, flags=re.ASCII)
        self.file, self._read = file, getattr(file, "read1", file.read)
        self.head = head
        self.can_seek = can_seek(file)
        self.is_remote = bool(scheme_of(name))
        self.failure: OSError | None = None
        self.gaps = 0
        """How many pieces could not be had, and were skipped."""
        self.left_out: list[str] = []
        """The tracks that cannot be read."""
        self.bytes_read = 0
        self._unread = b"" if self.can_seek else head
        self._has_changed = has_changed
        if self.can_seek:
            self.tell, self.seek = file.tell, self._seek
            file.seek(0)

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        is_over = self.failure and (isinstance(self.failure, ChangedError) or not self.can_seek)
        try:
            data = data or (b"" if is_over else self._read(size))
        except OSError as error:  # Raised through FFmpeg, it would be printed.
            self.failure = error
        self.bytes_read += len(data)
        return data

    def read_all(self, most: int) -> bytes:
        """What is left of it, or one byte more than `most`."""
        return read_up_to(self.read, most + 1)

    def size(self) -> int | None:
        """None unless it can seek or its server has said."""
        if not self.can_seek:
            return getattr(self.file, "size", None) if self.is_remote else None
        place, size = self.tell(), self.seek(0, os.SEEK_END)
        self.seek(place)
        return size

    def has_changed(self) -> bool:
        return isinstance(self.failure, ChangedError) or self._has_changed()

    def cues(self, number: int, stream: Stream, origin: Fraction) -> Iterator[Packet]:
        """Those of the subtitle track of that number, if they are in files that FFmpeg does not read."""
        return iter(())

    def _seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self.file.seek(offset, whence)
        except OSError, ValueError, OverflowError:  # Damaged files point anywhere; FFmpeg copes with a refusal.
            return -1
