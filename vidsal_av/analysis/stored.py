"""The stored analysis: maps as gray FFV1 in Matroska, with the facts in a tag and the signals in an attachment."""

import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import msgspec
import numpy as np
from av.video.reformatter import ColorRange

from vidsal_av.core.errors import InputError, OptionError
from vidsal_av.core.frame import SALIENCY, TEXT, Frame, Observation
from vidsal_av.core.keys import Key
from vidsal_av.core.options import FileName
from vidsal_av.core.stored_values import encoded
from vidsal_av.media.names import name_of
from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.media.read.fingerprint import same_video
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.sources import Opening, open_reader
from vidsal_av.media.span import ALL_OF_IT, Span
from vidsal_av.media.write.output import Target, open_output
from vidsal_av.vision.arrays import Size, to_bytes
from vidsal_av.vision.box import Box

from .shot import Shot
from .step import Step

VERSION = 2
TAG, ATTACHMENT = "VIDSAL_ANALYSIS", "signals.jsonl.gz"
_NULL = msgspec.Raw(b"null")
_SOUND_SECONDS = 1
_ROUNDING_SECONDS = 1e-3  # Matroska's clock.


class Facts(msgspec.Struct, omit_defaults=True):
    version: int
    fingerprint: str
    shots: list[Shot]
    size: Size | None = None
    """Of the source as it is shown."""
    span: tuple[float, float | None] | None = None
    """The start and end that were asked for. Version 1 has neither of these."""
    text: list[tuple[int, Box | None]] = msgspec.field(default_factory=list)
    """Only in version 1: from each of these frames on, where the text lies."""


class _Line(msgspec.Struct):
    """A frame's time, and the signals that differ from those of the frame before."""

    time: float
    signals: dict[str, msgspec.Raw]


class _Versioned(msgspec.Struct):
    version: int


class Recorder:
    """Renders the map as it is, and notes the signals that are to be stored."""

    def __init__(self) -> None:
        self._packed = io.BytesIO()
        self._lines = gzip.GzipFile(fileobj=self._packed, mode="wb", compresslevel=5, mtime=0)
        self._last: dict[str, msgspec.Raw] = {}
        self._size: Size | None = None

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        signals = {name: encoded(value) for name, (_, value) in frame.observation().signals.items()}
        changed = {name: raw for name, raw in signals.items() if self._last.get(name) != raw}
        gone = dict.fromkeys(self._last.keys() - signals.keys(), _NULL)
        self._lines.write(msgspec.json.encode(_Line(frame.time, changed | gone)) + b"\n")
        self._last, self._size = signals, frame.size
        levels = av.VideoFrame.from_ndarray(to_bytes(frame.map), "gray")
        levels.color_range = ColorRange.JPEG
        return [timed_like(levels, frame.source)]

    def flush(self) -> list[av.VideoFrame]:
        self._lines.close()
        return []

    def save(self, maps: Path, fingerprint: str, span: Span, shots: list[Shot], target: Target) -> None:
        """Copy the maps under a header with the rest, which is known only once the maps are written."""
        with av.open(f"file:{maps}") as source, open_output(target, "matroska") as output:
            facts = Facts(
                VERSION, fingerprint, shots, self._size, (span.start, span.end if span.end < np.inf else None)
            )
            output.metadata[TAG] = msgspec.json.encode(facts).decode()
            stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
            output.add_attachment(ATTACHMENT, "application/gzip", self._packed.getvalue())
            for packet in source.demux():
                if packet.size:
                    packet.stream = stream
                    output.mux(packet)


class StoredAnalysis:
    """An open stored analysis, checked to be of that video."""

    def __init__(self, name: FileName, video: SourceInfo) -> None:
        self._name = name_of(name)
        try:
            self._reader = open_reader(name, Opening(threads=1))
        except InputError as error:
            raise OptionError(str(error)) from None
        self.close = self._reader.close
        try:
            self.facts = self._checked_facts(video)
        except OptionError:
            self.close()
            raise

    def observations(self, size: Size, span: Span = ALL_OF_IT) -> Iterator[Observation]:
        """Those of the frames shown during the span, as a chain run on just that part would number them."""
        number, shot = 0, -1
        for seen in self._all(size):
            if seen.time >= span.end - 1e-6:
                return
            if seen.time >= span.start - 1e-6 or seen.time + seen.duration > span.start + 0.05:
                starts, time = seen.starts_shot or not number, max(seen.time, span.start)
                shot += starts
                yield replace(seen, number=number, time=time, starts_shot=starts, shot=shot)
                number += 1

    def check_covers(self, time: float) -> None:
        start, end = self.facts.shots[0].start, self.facts.shots[-1].end
        if not start - _ROUNDING_SECONDS <= time < end - 1e-4:
            raise OptionError(f"{self._name} covers {start:g} to {end:g} s, not the frame at {time:g} s")

    def check_spans(self, span: Span, duration: float | None) -> None:
        """Version 1 does not say which part it is of, so there the sound may outlast the picture only a little."""
        first, last = self.facts.shots[0].start, self.facts.shots[-1].end
        start, end = self.facts.span if self.facts.span else (first - _SOUND_SECONDS, last + _SOUND_SECONDS)
        if span.start < start or span.start >= last:
            self.check_covers(span.start)
        if end is not None and min(span.end, duration or span.end) > end:
            self.check_covers(last)

    def _all(self, size: Size) -> Iterator[Observation]:
        origin, signals = float(self._reader.info.origin), dict[str, tuple[Key[Any], Any]]()
        shots = {shot.first_frame: shot for shot in self.facts.shots}
        area = self.facts.shots[0].area
        for number, (levels, line) in enumerate(zip(self._reader.frames(), self._lines(), strict=False)):
            if line.signals:
                signals = signals | {name: (Key(name, stored_as=Any), raw) for name, raw in line.signals.items()}
                signals = {name: entry for name, entry in signals.items() if entry[1] != _NULL}
            area = shots[number].area if number in shots else area
            yield Observation(
                number=number,
                time=origin + levels.time if np.isnan(line.time) else line.time,
                duration=levels.duration * float(levels.time_base or 0),
                size=size,
                area=area,
                starts_shot=number in shots,
                map=levels.to_ndarray() / np.float32(255),
                signals=signals,
            )
        if self._reader.truncated or self._reader.damaged:
            raise self._damage()

    def _lines(self) -> Iterator[_Line]:
        if self.facts.version == 1:
            text = {number: {TEXT.name: encoded([box] if box else [])} for number, box in self.facts.text}
            yield from (_Line(np.nan, text.get(number, {})) for number in itertools.count())
        data = next((stream.data for stream in self._reader.info.streams if stream.type == "attachment"), b"")
        try:
            with closing(gzip.GzipFile(fileobj=io.BytesIO(data))) as lines:
                yield from map(msgspec.json.Decoder(_Line).decode, lines)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError):
            raise self._damage() from None
        raise self._damage()  # There are more maps than lines.

    def _damage(self) -> OptionError:
        return OptionError(f"{self._name} is damaged or cut short: analyse the video again")

    def _checked_facts(self, video: SourceInfo) -> Facts:
        container = self._reader.info.container
        text = container.metadata.get(TAG, "") if container else ""
        try:
            version = msgspec.json.decode(text, type=_Versioned).version
            if not 1 <= version <= VERSION:
                raise OptionError(
                    f"{self._name} is of version {version}, but this release reads up to version {VERSION}"
                )
            facts = msgspec.json.decode(text, type=Facts)
        except msgspec.DecodeError:
            raise OptionError(f"{self._name} is not a stored analysis: make one with 'vidsal analyze'") from None
        if not same_video(facts.fingerprint, video.fingerprint):
            raise OptionError(f"{self._name} was made from another video, not {video.name}")
        return facts


class Replay(Step):
    """Stands in for a whole chain, giving each frame what was stored for its time."""

    adds = (SALIENCY,)

    def __init__(self, stored: StoredAnalysis) -> None:
        self._stored = stored
        self._stream: Iterator[Observation] | None = None
        self._now: Observation

    def apply(self, frame: Frame) -> Frame:
        self._stored.check_covers(frame.time)
        if self._stream is None or frame.time < self._now.time - _ROUNDING_SECONDS:  # Thumbnails go through twice.
            self._stream = self._stored.observations(frame.size)
            self._now = next(self._stream)
            self._next = next(self._stream, None)
        while self._next and self._next.time <= frame.time + 1e-4:
            self._now, self._next = self._next, next(self._stream, None)
        starts, signals = frame.number == 0 or self._now.starts_shot, {**frame.signals, **self._now.signals}
        return replace(frame, map=self._now.map, signals=signals, starts_shot=starts)
