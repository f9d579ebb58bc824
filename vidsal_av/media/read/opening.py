"""Opens a file, file object, pipe, URL or device, and nothing that it points to."""

import io
import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

import av
from av.container import InputContainer

from vidsal_av.core.errors import InputError, reason
from vidsal_av.core.storage import STREAMING_SCHEMES, WEB_SCHEMES, StoredFile, is_stored, scheme_of
from vidsal_av.media.names import Source, can_seek, name_of
from vidsal_av.media.network import SILENCE_SECONDS, streaming_settings

from .source_bytes import Bytes, read_head

_DEVICES = {"v4l2", "video4linux2", "avfoundation", "dshow", "x11grab", "gdigrab", "lavfi"}
_LISTS = {"concat", "hls", "dash", "imf", "sdp", "webm_dash_manifest", "vobsub"}
_TEXT = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as ANSI art.
_WEB_OPTIONS = ("headers", "cookies", "user_agent", "referer")  # They are for our own client.
_TLS_SCHEMES = ("tls", "rtmps", "rtsps", "rtsp")  # An RTSP server may redirect to RTSPS.
_WATCHED_BYTES = 4096


def opens_itself(source: Source, format: str | None) -> bool:
    """Whether it is a camera or a stream that only FFmpeg can open."""
    return format in _DEVICES or scheme_of(source) in STREAMING_SCHEMES


def open_bytes(source: Source, options: Mapping[str, str], closing: ExitStack) -> Bytes:
    name = name_of(source)
    try:
        if not isinstance(source, str | os.PathLike):
            return Bytes(source, name, read_head(source))
        if scheme_of(source) in WEB_SCHEMES:
            return _open_on_web(str(source), options, closing)
        if is_stored(source):
            stored = closing.enter_context(StoredFile(str(source)))
            return Bytes(stored, name, read_head(stored))
        file = closing.enter_context(io.FileIO(0, closefd=False) if source == "-" else io.FileIO(source))
        has_changed = _watch_file(file)
        return Bytes(file, name, read_head(file), has_changed)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {reason(error)}") from None


def _open_on_web(url: str, options: Mapping[str, str], closing: ExitStack) -> Bytes:
    from .hls import HlsStream  # TLS is slow to import.
    from .web import WebFile
    from .web_client import WebClient

    file = closing.enter_context(WebFile(WebClient(url, options), url))
    head = read_head(file)
    return (HlsStream if b"#EXTM3U" in head[:16] else Bytes)(file, name_of(url), head)


def _watch_file(file: io.FileIO) -> Callable[[], bool]:
    """Gives what says whether it has been written over. A recording may grow, so only its last bytes are watched."""
    size = file.seek(0, os.SEEK_END) if can_seek(file) else 0

    def watched() -> bytes:
        if not size:
            return b""
        place = file.tell()
        data = file.read(size - file.seek(max(size - _WATCHED_BYTES, size // 2)))
        file.seek(place)
        return data

    first = watched()
    return lambda: watched() != first


def open_container(
    source: Bytes | str, name: str, format: str | None, live: bool, options: Mapping[str, str]
) -> InputContainer:
    """`source` is an open file, or a URL or device for FFmpeg to open."""
    settings = ({"analyzeduration": "100000", "fpsprobesize": "0"} if live else {}) | dict(options)
    try:
        if isinstance(source, str):
            unused = () if scheme_of(source) in _TLS_SCHEMES else ("tls_verify", "ca_file")  # PyAV would warn of them.
            settings = {key: value for key, value in streaming_settings().items() if key not in unused} | settings
            return av.open(source, "r", format, container_options=settings, timeout=SILENCE_SECONDS)
        # FFmpeg reads only through our file objects, and may open nothing by itself.
        settings = {key: value for key, value in settings.items() if key not in _WEB_OPTIONS}
        settings |= {"protocol_whitelist": "none", "format_whitelist": ",".join(av.formats_available - _LISTS - _TEXT)}
        if hasattr(source, "playlist"):
            return _open_playlist(source, settings)
        return av.open(source, "r", format, container_options=settings)
    except av.error.ProtocolNotFoundError:
        raise InputError(f"cannot read {name}: this PyAV lacks the protocol; pipe it in through ffmpeg") from None
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {_diagnosis(source) or reason(error)}") from None


def _open_playlist(stream: Any, settings: dict[str, str]) -> InputContainer:
    settings = settings | {"format_whitelist": f"{settings['format_whitelist']},hls", "http_persistent": "0"}
    container = av.open(stream.playlist, "r", "hls", container_options=settings, io_open=stream.open)
    stream.is_live = not container.duration
    return container


def _diagnosis(source: Bytes | str) -> str | None:
    if isinstance(source, str):
        return None
    if source.failure:
        return f"reading it failed part-way: {reason(source.failure)}"
    if hasattr(source, "playlist"):
        return None
    if not source.head:
        return "the file is empty"
    if re.search(rb"#EXTM3U|ffconcat|<MPD|^v=0", source.head):
        return "it is a playlist, and media files may not open other files"
    if source.head[4:8] == b"ftyp":
        return "it has no index (moov), so the recording or copy was cut short"
    return "it is not a video or image file, or is too damaged to open"
