"""Writes a stored analysis."""

import gzip
import io
from pathlib import Path

import av
import msgspec
import numpy as np
from av.video.reformatter import ColorRange

from vidsal_av.analysis.shot import Shot
from vidsal_av.core.frame import ATTENTION, Frame
from vidsal_av.core.stored_values import encoded
from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.media.span import Span
from vidsal_av.media.write.output import Target, open_output
from vidsal_av.vision.arrays import Size, to_bytes

from .format import ATTACHMENT, NULL, TAG, VERSION, Facts, Line


class Recorder:
    """Renders the map as it is, and notes the signals that are to be stored."""

    def __init__(self) -> None:
        self._packed = io.BytesIO()
        self._lines = gzip.GzipFile(fileobj=self._packed, mode="wb", compresslevel=5, mtime=0)
        self._last: dict[str, msgspec.Raw] = {}
        self._attention: object = None
        self._size: Size | None = None

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        values = {name: value for name, (_, value) in frame.observation().signals.items()}
        # Attention is held for several frames, and is slow to encode.
        is_held = ATTENTION.name in values and values[ATTENTION.name] is self._attention
        self._attention = values.get(ATTENTION.name)
        values |= {ATTENTION.name: self._last[ATTENTION.name]} if is_held else {}
        signals = {name: encoded(value) for name, value in values.items()}
        changed = {name: raw for name, raw in signals.items() if self._last.get(name) != raw}
        gone = dict.fromkeys(self._last.keys() - signals.keys(), NULL)
        self._lines.write(msgspec.json.encode(Line(frame.time, changed | gone)) + b"\n")
        self._last, self._size = signals, frame.size
        levels = av.VideoFrame.from_ndarray(to_bytes(frame.map), "gray")
        levels.color_range = ColorRange.JPEG
        return [timed_like(levels, frame.source)]

    def flush(self) -> list[av.VideoFrame]:
        self._lines.close()
        return []

    def save(self, maps: Path, fingerprint: str, span: Span, shots: list[Shot], chain: str, target: Target) -> None:
        """Copy the maps under a header with the rest, which is known only once the maps are written."""
        with av.open(f"file:{maps}") as source, open_output(target, "matroska") as output:
            facts = Facts(
                VERSION, fingerprint, shots, self._size, (span.start, span.end if span.end < np.inf else None), chain
            )
            output.metadata[TAG] = msgspec.json.encode(facts).decode()
            stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
            output.add_attachment(ATTACHMENT, "application/gzip", self._packed.getvalue())
            for packet in source.demux():
                if packet.size:
                    packet.stream = stream
                    output.mux(packet)
