"""Writes a stored analysis."""

import gzip
import io
import math
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import msgspec

from vidsal_av.analysis.shot import Shot
from vidsal_av.core.frame import Observation
from vidsal_av.media.span import Span
from vidsal_av.media.write.output import Target, open_output
from vidsal_av.vision.arrays import Size

from .format import ATTACHMENT, TAG, VERSION, Facts, Line
from .packing import TICK, Packer, set_up_for_maps


class Recorder:
    """The file's header is known only once the maps are written, so they wait in the scratch file `maps`."""

    def __init__(self, maps: Path, rate: Fraction) -> None:
        self._maps, self._rate = maps, rate
        self._output = open_output(maps, "matroska")
        self._packer = Packer()
        self._signals = io.BytesIO()
        self._lines = gzip.GzipFile(fileobj=self._signals, mode="wb", compresslevel=5, mtime=0)
        self._stream: Any = None
        self._size: Size | None = None
        self._pts = -1

    def push(self, seen: Observation) -> None:
        frame = self._packer.packed(seen)
        if self._stream is None:
            self._stream = self._output.add_stream("ffv1", self._rate, time_base=TICK)
            set_up_for_maps(self._stream.codec_context, frame.map.size)
            self._size = frame.size
        self._lines.write(msgspec.json.encode(Line(frame.time, frame.changes)) + b"\n")
        # A map never comes a moment after its picture, and two may not share a tick.
        self._pts = max(math.floor(frame.time * TICK.denominator + 1e-6), self._pts + 1)
        packet = av.Packet(frame.map.data)
        packet.pts = packet.dts = self._pts
        packet.duration = max(round(frame.duration * TICK.denominator), 1)
        packet.time_base = TICK
        packet.is_keyframe = True
        packet.stream = self._stream
        self._output.mux_one(packet)

    def close(self) -> None:
        """Lets go of the scratch file, whether or not it was saved."""
        with suppress(av.FFmpegError, OSError, ValueError):
            self._output.close()

    def save(self, fingerprint: str, span: Span, shots: list[Shot], chain: str, target: Target) -> None:
        self._output.close()
        self._lines.close()
        with av.open(f"file:{self._maps}") as source, open_output(target, "matroska") as output:
            end = span.end if span.end < math.inf else None
            facts = Facts(VERSION, fingerprint, shots, self._size, (span.start, end), chain)
            output.metadata[TAG] = msgspec.json.encode(facts).decode()
            stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
            output.add_attachment(ATTACHMENT, "application/gzip", self._signals.getvalue())
            for packet in source.demux():
                if packet.size:
                    packet.stream = stream
                    output.mux_one(packet)
