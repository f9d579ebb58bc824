"""Opens a container for writing, to a file or a stream."""

from pathlib import Path
from typing import IO, Any

import av
from av.container import OutputContainer

from vidsal_av.core.storage import scheme_of
from vidsal_av.media.names import can_seek
from vidsal_av.media.network import SILENCE_SECONDS, streaming_settings

type Target = Path | IO[bytes] | str
"""A file, a file object, or a URL to stream to."""
_ENCRYPTED_SCHEMES = ("rtmps", "rtsps", "tls")


def open_output(target: Target, container: str, live: bool = False) -> OutputContainer:
    if isinstance(target, str):
        return av.open(target, "w", container, container_options=_network_settings(target, container))
    streamed = not isinstance(target, Path)
    settings = {"flush_packets": "1", "max_interleave_delta": "100000"} if live else {}
    if container in ("mp4", "mov"):
        # Moving the index to the front means opening the file again by name.
        settings["movflags"] = "frag_keyframe+delay_moov+default_base_moof" if streamed else "faststart"
        settings["movie_timescale"] = "90000"
        if live and streamed:
            settings["frag_duration"] = "1"
    elif container in ("matroska", "webm") and live and not can_seek(target):
        settings["cluster_time_limit"] = "0"
    elif container == "webp":
        settings["loop"] = "0"
    # Without its prefix, a name with a colon would be read as a URL.
    file: Any = _Unnamed(target) if streamed else f"file:{target}"
    return av.open(file, "w", container, container_options=settings)


def _network_settings(url: str, container: str) -> dict[str, str]:
    """Only those that its protocol and muxer know, since PyAV warns of any other."""
    settings = streaming_settings()
    if scheme_of(url) not in _ENCRYPTED_SCHEMES:
        settings = {"protocol_whitelist": settings["protocol_whitelist"]}
    settings["timeout" if container == "rtsp" else "rw_timeout"] = str(SILENCE_SECONDS * 10**6)
    return settings | ({"flvflags": "no_duration_filesize"} if container == "flv" else {})


class _Unnamed:
    """A file object without its name, which PyAV would take for a path, and without short writes."""

    def __init__(self, file: Any) -> None:
        self._file = file
        if can_seek(file):
            self.seek, self.tell = file.seek, file.tell

    def write(self, data: bytes) -> int:
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) or len(rest) :]
        self._file.flush()
        return len(data)
