"""The subtitles of an HLS recording. FFmpeg would ignore their clock (RFC 8216, section 3.5) and drop the first."""

import io
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
from av.stream import Stream

from vidsal_av.core.options import parse_time

from .packets import Packet

_MAP = re.compile(rb"X-TIMESTAMP-MAP=(?=.*MPEGTS:(?P<ticks>\d+))(?=.*LOCAL:(?P<cue>(\d{1,9}:){1,2}\d\d\.\d+))")
_TICKS_A_SECOND = 90000


def cues_of(segments: Iterable[bytes], stream: Stream, origin: Fraction) -> Iterator[Packet]:
    """As packets of that stream. Without a map they count from `origin`, as in the streams that FFmpeg writes."""
    given = set()  # A cue that spans several segments is in each.
    for segment in filter(None, segments):
        offset = float(origin)
        if found := _MAP.search(segment):
            offset = int(found["ticks"]) / _TICKS_A_SECOND - parse_time("LOCAL", found["cue"].decode())
        with av.open(io.BytesIO(segment), "r", "webvtt") as text:
            packets: list[Packet] = [packet for packet in text.demux() if packet.size]
        for packet in packets:
            packet.pts = packet.dts = packet.pts + round(offset / packet.time_base)
            packet.stream = stream
            if (cue := (packet.pts, bytes(packet))) not in given:
                given.add(cue)
                yield packet
