"""Cuts a track's packets into segments of fragmented MP4."""

import io
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

import av
from av.container import OutputContainer

from vidsal_av.media.read.packets import Packet

from ..file_set import FileSet
from .codec_names import codec_name

CLOCK_OFFSET = Fraction(1, 12)
"""The segments' clock at the output's time 0.

B-frames are decoded before they show, and AAC starts before it sounds. An edit list could say so, but players differ
on whether they obey one.
"""
_SHORTEST_SECONDS = 0.3  # A shorter end joins the segment before it.
_FRAGMENTED = {
    "movflags": "frag_custom+empty_moov+default_base_moof+frag_discont+skip_trailer",
    "use_editlist": "0",
    "avoid_negative_ts": "disabled",
}


@dataclass(frozen=True)
class Segment:
    name: str
    start: Fraction
    """In seconds of the output, as is its end."""
    end: Fraction
    bits: int = 0

    @property
    def seconds(self) -> float:
        return float(self.end - self.start)


def new_holder() -> OutputContainer:
    """A container that only holds a stream's settings. Each segment gets a muxer of its own."""
    return av.open(io.BytesIO(), "w", "mp4", container_options=_FRAGMENTED)


class Segmenter:
    """A segment starts at the first keyframe from each multiple of `seconds`, so that all tracks are cut alike."""

    def __init__(self, stream: Any, timescale: int, number: int, seconds: int, files: FileSet) -> None:
        stream.container.start_encoding()
        self._stream, self._seconds, self._files = stream, seconds, files
        self.timescale, self.number = timescale, number
        self.header_name = files.name(f"init-{number}", "mp4")
        self.segments: list[Segment] = []
        self.codec = ""
        """As playlists name it. It is known once there is a segment."""
        self.end = Fraction(0)
        """Of all that has been added."""
        self._packets: list[Packet] = []
        self._next_start: int | None = None  # Which of those packets starts another segment.
        self._boundary = seconds
        self._offset = round(CLOCK_OFFSET * timescale)
        self._last_dts = -1

    def name(self, sequence: str) -> str:
        return self._files.name(f"segment-{self.number}-{sequence}", "m4s")

    def add(self, packet: Packet) -> None:
        """Its times are the output's, in ticks of the timescale."""
        self.end = max(self.end, Fraction(packet.pts + packet.duration, self.timescale))
        if self._packets and self._next_start is None and packet.is_keyframe:
            self._next_start = len(self._packets) if packet.pts >= self._boundary * self.timescale else None
        packet.pts += self._offset
        packet.dts = self._last_dts = max(packet.dts + self._offset, self._last_dts + 1)
        self._packets.append(packet)
        if self._next_start and self.end > self._boundary + _SHORTEST_SECONDS:
            for earlier, later in pairwise(self._packets[: self._next_start + 1]):
                earlier.duration = later.dts - earlier.dts
            whole, self._packets = self._packets[: self._next_start], self._packets[self._next_start :]
            start = self._seconds_at(self._packets[0])
            self._write(whole, start)
            self._next_start = None
            self._boundary = (start // self._seconds + 1) * self._seconds

    def finish(self) -> None:
        self._write(self._packets, self.end)

    def bit_rates(self) -> tuple[int, int]:
        """The peak and the mean. A short last segment counts only together with the one before (RFC 8216)."""
        runs = [[each] for each in self.segments]
        if len(runs) > 1 and self.segments[-1].seconds < self._seconds / 2:
            runs[-1] = self.segments[-2:]
        return max(map(_bit_rate, runs)), _bit_rate(self.segments)

    def _seconds_at(self, packet: Packet) -> Fraction:
        return Fraction(packet.pts - self._offset, self.timescale)

    def _write(self, packets: list[Packet], end: Fraction) -> None:
        sequence, start = len(self.segments) + 1, self._seconds_at(packets[0])
        header, data = self._muxed(packets, sequence)
        if not self.segments:
            self.codec = codec_name(self._stream.codec_context.codec.canonical_name, header)
            self._files.put(self.header_name, header)
        self.segments.append(Segment(self.name(f"{sequence:05}"), start, end, 8 * len(data)))
        self._files.put(self.segments[-1].name, data)

    def _muxed(self, packets: list[Packet], sequence: int) -> tuple[bytes, bytes]:
        """The header that all segments share, and the segment."""
        file, ticks = io.BytesIO(), Fraction(1, self.timescale)
        settings = _FRAGMENTED | {"fragment_index": str(sequence)}
        with av.open(file, "w", "mp4", container_options=settings) as output:
            stream = output.add_stream_from_template(self._stream, opaque=True)
            stream.time_base = ticks
            if stream.codec_context.codec.canonical_name == "hevc":
                stream.codec_context.codec_tag = "hvc1"
            output.start_encoding()
            header = file.getvalue()
            for packet in packets:
                packet.stream, packet.time_base = stream, ticks
                output.mux(packet)
        return header, file.getvalue()[len(header) :]


def _bit_rate(segments: list[Segment]) -> int:
    return math.ceil(sum(each.bits for each in segments) / (segments[-1].end - segments[0].start))
