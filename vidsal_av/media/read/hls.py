"""An HLS stream on the web. FFmpeg reads its playlists and segments, and we fetch them."""

import base64
import io
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from fractions import Fraction
from urllib.parse import urljoin

import av
from av.stream import Stream

from .packets import Packet
from .playlist import Variant, best_variant, plain_segments
from .source_bytes import Bytes
from .web import WebFile
from .webvtt import cues_of

_MOST_TEXT_BYTES = 16 << 20
_MOST_ENCRYPTED_BYTES = 256 << 20  # Such a segment is held whole.
_MOST_LOST_IN_A_ROW = 3
_ENCRYPTED = "crypto+"


class HlsStream(Bytes):
    """A segment that cannot be had ends a recording. A live stream goes on without it, since its segments expire."""

    def __init__(self, file: WebFile, name: str, head: bytes) -> None:
        super().__init__(file, name, head)
        self.is_live = False
        self._lost_in_a_row = 0
        self._subtitles: list[list[str]] = []
        text = self.read_all(_MOST_TEXT_BYTES).decode("utf-8-sig", "replace")
        self.can_seek = False  # Its bytes are not the video's.
        if variant := best_variant(text):
            self._find_subtitles(variant)
        self.playlist = io.BytesIO((variant.master() if variant else text).encode())
        self.playlist.name = file.url

    def size(self) -> None:
        """That of its playlist says nothing of the video."""

    def open(self, url: str, flags: int, options: Mapping[str, str]) -> io.BytesIO | _Segment:
        """For FFmpeg, through which an error would be printed. So one is noted instead."""
        if self.failure:
            return io.BytesIO()
        part = int(options.get("offset", 0)), int(options.get("end_offset", 0)) or None
        try:
            file = WebFile(self.file.client, url.removeprefix(_ENCRYPTED), part)
            is_encrypted = url.startswith(_ENCRYPTED)
            return _Segment(_decrypted(file, options["key"], options["iv"]) if is_encrypted else file, self)
        except OSError as error:
            self.note_loss(error)
            return io.BytesIO()

    def cues(self, number: int, stream: Stream, origin: Fraction) -> Iterator[Packet]:
        try:
            yield from cues_of(map(self._subtitle_segment, self._subtitles[number]), stream, origin)
        except av.FFmpegError:
            self.gaps += 1

    def note_loss(self, error: OSError) -> None:
        self._lost_in_a_row += 1
        if self.is_live and self._lost_in_a_row <= _MOST_LOST_IN_A_ROW:
            self.gaps += 1
        else:
            self.failure = error

    def note_arrival(self) -> None:
        self._lost_in_a_row = 0

    def _find_subtitles(self, variant: Variant) -> None:
        """Takes those that cannot be read out of the variant."""
        for track in [each for each in variant.renditions if each.type == "SUBTITLES" and each.uri]:
            if segments := self._subtitle_segments(urljoin(self.file.url, track.uri)):
                self._subtitles.append(segments)
            else:
                variant.renditions.remove(track)
                self.left_out.append(f"subtitles '{track.name or ''}'")

    def _subtitle_segments(self, url: str) -> list[str]:
        with suppress(OSError), closing(WebFile(self.file.client, url, (0, _MOST_TEXT_BYTES))) as playlist:
            addresses = plain_segments(playlist.read().decode("utf-8-sig", "replace"))
            return [urljoin(playlist.url, address) for address in addresses]
        return []

    def _subtitle_segment(self, url: str) -> bytes:
        with suppress(OSError), closing(WebFile(self.file.client, url, (0, _MOST_TEXT_BYTES))) as segment:
            if b"WEBVTT" in (text := segment.read())[:16] or not text:
                return text
        self.gaps += 1
        return b""


class _Segment:
    """It cannot seek, as FFmpeg counts a range's bytes from 0."""

    def __init__(self, file: WebFile | io.BytesIO, stream: HlsStream) -> None:
        self._file = file
        self._stream = stream
        self.close = file.close

    def read(self, size: int) -> bytes:
        try:
            data = self._file.read(size)
        except OSError as error:
            self._stream.note_loss(error)
            self._file = io.BytesIO()
            return b""
        if data and not data.startswith(b"#EXTM3U"):
            self._stream.note_arrival()
        return data


def _decrypted(file: WebFile, key: str, iv: str) -> io.BytesIO:
    """Python has no AES, so the bytes go through FFmpeg's crypto protocol, as a data address."""
    data = bytearray()
    with closing(file):
        while more := file.read(1 << 20):
            data += more
            if len(data) > _MOST_ENCRYPTED_BYTES:
                raise OSError(f"an encrypted segment is past the limit of {_MOST_ENCRYPTED_BYTES >> 20} MB")
    address = f"crypto+data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    settings = {"key": key, "iv": iv, "protocol_whitelist": "crypto,data", "raw_packet_size": str(1 << 20)}
    try:
        with av.open(address, "r", "data", container_options=settings) as plain:
            return io.BytesIO(b"".join(map(bytes, plain.demux())))
    except av.FFmpegError:  # Its text would quote the address.
        raise OSError("a segment cannot be decrypted") from None
