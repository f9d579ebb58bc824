"""Opens a file, file object, pipe, URL or device, and nothing that it points to."""

import io
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import av
from av.container import InputContainer

from vidsal_av.core.errors import InputError, reason
from vidsal_av.core.storage import STREAMING_SCHEMES, WEB_SCHEMES, StoredFile, is_stored, scheme_of
from vidsal_av.media.names import Source, can_seek, name_of
from vidsal_av.media.network import streaming_settings

from .playlist import best_variant

HEAD_BYTES = 256
_DEVICES = {"v4l2", "video4linux2", "avfoundation", "dshow", "x11grab", "gdigrab", "lavfi"}
_LISTS = {"concat", "hls", "dash", "imf", "sdp", "webm_dash_manifest", "vobsub"}
_TEXT = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as ANSI art.
_SILENCE_SECONDS = 30
_MOST_PLAYLIST_BYTES = 16 << 20
# In PyAV 18, a title that is not UTF-8 stops a file from opening unless this is given. Later ones do not take it.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class Bytes:
    """A file as FFmpeg should see it: under a name that is no URL or pattern, and never waiting to fill a buffer."""

    def __init__(self, file: Any, name: str) -> None:
        self.name = "input" + re.sub(r"[^.\w]", "", Path(name).suffix, flags=re.ASCII)
        self.file, self._read = file, getattr(file, "read1", file.read)
        self.can_seek = can_seek(file)
        self.is_remote = bool(scheme_of(name))
        self.failed = False
        self.bytes_read, self._unread = 0, b""
        if self.can_seek:
            self.tell, self.seek = file.tell, self._seek
            file.seek(0)
        self.head = b""
        while len(self.head) < HEAD_BYTES and (more := self._read(HEAD_BYTES - len(self.head))):
            self.head += more
        if self.can_seek:
            file.seek(0)
        else:
            self._unread = self.head

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        try:
            data = data or self._read(size)
        except OSError:  # Raised through FFmpeg, it would be printed.
            self.failed = True
        self.bytes_read += len(data)
        return data

    def read_all(self, most: int) -> bytes:
        """What is left of it, but not much more than `most`."""
        data = bytearray()
        while len(data) <= most and (more := self.read(1 << 20)):
            data += more
        return bytes(data)

    def _seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self.file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):  # Damaged files point anywhere; FFmpeg copes with a refusal.
            return -1


def opens_itself(source: Source, format: str | None) -> bool:
    """Whether it is a camera or a stream that only FFmpeg can open."""
    return format in _DEVICES or scheme_of(source) in STREAMING_SCHEMES


def open_bytes(source: Source, closing: ExitStack) -> Bytes:
    try:
        if not isinstance(source, str | os.PathLike):
            return Bytes(source, name_of(source))
        return Bytes(closing.enter_context(_open_named(source)), name_of(source))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name_of(source)}: {reason(error)}") from None


def _open_named(source: str | os.PathLike[str]) -> IO[bytes] | io.RawIOBase:
    if scheme_of(source) in WEB_SCHEMES:
        return _web_file(str(source))
    if is_stored(source):
        return StoredFile(str(source))
    return io.FileIO(0, closefd=False) if source == "-" else io.FileIO(source)


def _web_file(url: str, *_: object) -> io.RawIOBase:
    from .web import WebFile  # TLS is slow to import.

    return WebFile(url)


def open_container(
    source: Bytes | str, name: str, format: str | None, live: bool, options: Mapping[str, str]
) -> InputContainer:
    """`source` is an open file, or a URL or device for FFmpeg to open."""
    settings = ({"analyzeduration": "100000", "fpsprobesize": "0"} if live else {}) | dict(options)
    try:
        if isinstance(source, str):
            settings = streaming_settings() | settings
            return av.open(source, "r", format, container_options=settings, timeout=_SILENCE_SECONDS, **_LENIENT)
        # FFmpeg reads only through our file objects, and may open nothing by itself.
        settings |= {"protocol_whitelist": "none", "format_whitelist": ",".join(av.formats_available - _LISTS - _TEXT)}
        if hasattr(source.file, "url") and b"#EXTM3U" in source.head[:16]:
            return _open_playlist(source, settings)
        return av.open(source, "r", format, container_options=settings, **_LENIENT)
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {_diagnosis(source) or reason(error)}") from None


def _open_playlist(source: Bytes, settings: dict[str, str]) -> InputContainer:
    text = best_variant(source.read_all(_MOST_PLAYLIST_BYTES).decode("utf-8-sig", "replace"))
    source.can_seek = False  # Its bytes are not the video's.
    playlist = io.BytesIO(text.encode())
    playlist.name = source.file.url
    settings = settings | {"format_whitelist": f"{settings['format_whitelist']},hls", "http_persistent": "0"}
    return av.open(playlist, "r", "hls", container_options=settings, io_open=_web_file, **_LENIENT)


def _diagnosis(source: Bytes | str) -> str | None:
    if isinstance(source, str) or (source.is_remote and b"#EXTM3U" in source.head):
        return None
    if source.failed:
        return "reading it failed part-way"
    if not source.head:
        return "the file is empty"
    if re.search(rb"#EXTM3U|ffconcat|<MPD|^v=0", source.head):
        return "it is a playlist, and media files may not open other files"
    if source.head[4:8] == b"ftyp":
        return "it has no index (moov), so the recording or copy was cut short"
    return "it is not a video or image file, or is too damaged to open"
