"""Opens a file, file object, pipe, URL or device, and nothing that it points to."""

import io
import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, TypeAlias

import av
from av.container import InputContainer

from ..errors import InputError, reason
from ..options import FileName

Place: TypeAlias = FileName | IO[bytes]
"""A file name, '-' for standard input or output, or a binary file object."""

_LISTS = {"concat", "hls", "dash", "imf", "sdp", "webm_dash_manifest", "vobsub"}
_TEXT = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as ANSI art.
_NETWORK = "http,https,tcp,udp,tls,rtp,srtp,rtmp,rtmps,srt,crypto"
_SILENCE_SECONDS = 30
# In PyAV 18, a title that is not UTF-8 stops a file from opening unless this is given. Later ones do not take it.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


def is_url(place: Place) -> bool:
    return isinstance(place, str) and re.match(r"[a-z][a-z0-9]+://", place, re.IGNORECASE) is not None


def path_of(place: Place) -> Path | None:
    """The file that a place names, if it names one."""
    return Path(place) if isinstance(place, str | os.PathLike) and place != "-" and not is_url(place) else None


def name_of(place: Place) -> str:
    return os.fspath(place) if isinstance(place, str | os.PathLike) else str(getattr(place, "name", "the stream"))


def kind_of(place: Place, format: str | None = None) -> str:
    """What an output is to be: the format if one is given, else its ending, in lower case and without a dot."""
    return (format or Path(name_of(place)).suffix).lower().removeprefix(".")


def can_seek(file: Any) -> bool:
    return hasattr(file, "seekable") and bool(file.seekable())


class _Bytes:
    """A file as FFmpeg should see it: under a name that is no URL or pattern, and never waiting to fill a buffer."""

    def __init__(self, file: Any, name: str) -> None:
        self.name = "input" + re.sub(r"[^.\w]", "", Path(name).suffix, flags=re.ASCII)
        self.read = getattr(file, "read1", file.read)
        if can_seek(file):
            self._file, self.tell, self.seek = file, file.tell, self._seek

    def _seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):  # Damaged files point anywhere; FFmpeg copes with a refusal.
            return -1


def open_file(place: Place, closing: ExitStack) -> IO[bytes]:
    if not isinstance(place, str | os.PathLike):
        return place
    try:
        return closing.enter_context(io.FileIO(0, closefd=False) if place == "-" else io.FileIO(place))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name_of(place)}: {reason(error)}") from None


def open_container(source: IO[bytes] | str, name: str, format: str | None, live: bool) -> InputContainer:
    """`source` is an open file, or a URL or device for FFmpeg to open."""
    settings = {"analyzeduration": "100000", "fpsprobesize": "0"} if live else {}
    try:
        if isinstance(source, str):
            settings["protocol_whitelist"] = _NETWORK
            return av.open(source, "r", format, container_options=settings, timeout=_SILENCE_SECONDS, **_LENIENT)
        # FFmpeg reads only through our file object, and may open nothing by itself.
        settings |= {"protocol_whitelist": "none", "format_whitelist": ",".join(av.formats_available - _LISTS - _TEXT)}
        return av.open(_Bytes(source, name), "r", format, container_options=settings, **_LENIENT)
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {_diagnosis(source) or reason(error)}") from None


def _diagnosis(source: IO[bytes] | str) -> str | None:
    if isinstance(source, str) or not can_seek(source):
        return None
    source.seek(0)
    head = source.read(512)
    if not head:
        return "the file is empty"
    if re.search(rb"#EXTM3U|ffconcat|<MPD|^v=0", head):
        return "it is a playlist, and media files may not open other files"
    if head[4:8] == b"ftyp":
        return "it has no index (moov), so the recording or copy was cut short"
    return "it is not a video or image file, or is too damaged to open"
