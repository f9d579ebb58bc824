"""Reads a stored analysis."""

import gzip
import io
import itertools
import math
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache, partial

import av
import msgspec
import numpy as np

from vidsal_av.core.errors import InputError, OptionError
from vidsal_av.core.frame import MATTE, TEXT, UNREAD_MAP, Observation
from vidsal_av.core.options import FileName
from vidsal_av.core.stored_values import encoded
from vidsal_av.media.names import name_of
from vidsal_av.media.read.decoder import TrackDecoder
from vidsal_av.media.read.packets import Packet
from vidsal_av.media.read.sources import Opening, open_reader
from vidsal_av.media.span import ALL_OF_IT, Span
from vidsal_av.vision.arrays import Array, Size

from .format import TAG, VERSION, Facts, Line
from .older import Migration
from .packing import Signals, updated

_SOUND_SECONDS = 1
ROUNDING_SECONDS = 1e-3  # Matroska's clock.


class _Versioned(msgspec.Struct):
    version: int


class StoredAnalysis:
    """An open stored analysis."""

    def __init__(self, name: FileName) -> None:
        self._name = name_of(name)
        try:
            self._reader = open_reader(name, Opening(threads=1))
        except InputError as error:
            raise OptionError(str(error)) from None
        self.close = self._reader.close
        try:
            self.facts = self._checked_facts()
        except OptionError:
            self.close()
            raise

    @property
    def chain(self) -> str:
        """The name of the chain that made it, or the likeliest."""
        return self.facts.chain or ("fine" if MATTE.name in next(self._lines()).signals else "default")

    def observations(self, size: Size, span: Span = ALL_OF_IT) -> Iterator[Observation]:
        """Those of the frames shown during the span, as a chain run on just that part would number them.

        Their maps are left unread, since a plan needs only a few a second.
        """
        shots, number, shot = {shot.first_frame: shot for shot in self.facts.shots}, 0, -1
        area = self.facts.shots[0].area
        signals: Signals = {}
        migrated = Migration() if self.facts.version < 3 else dict
        for place, ((packet, read_map), line) in enumerate(zip(self._maps(), self._lines(), strict=False)):
            signals = updated(signals, migrated(line.signals)) | {UNREAD_MAP.name: (UNREAD_MAP, read_map)}
            area = shots[place].area if place in shots else area
            tick = float(packet.time_base)
            time = packet.pts * tick if math.isnan(line.time) else line.time
            duration = packet.duration * tick
            if time >= span.end - 1e-6:
                return
            if time >= span.start - 1e-6 or time + duration > span.start + 0.05:
                starts = place in shots or not number
                shot += starts
                yield Observation(
                    number=number,
                    time=max(time, span.start),
                    duration=duration,
                    size=size,
                    area=area,
                    starts_shot=starts,
                    shot=shot,
                    signals=signals,
                )
                number += 1

    def check_covers(self, time: float) -> None:
        start, end = self.facts.shots[0].start, self.facts.shots[-1].end
        if not start - ROUNDING_SECONDS <= time < end - 1e-4:
            raise OptionError(f"{self._name} covers {start:g} to {end:g} s, not the frame at {time:g} s")

    def check_spans(self, span: Span, duration: float | None) -> None:
        """Version 1 does not say which part it is of, so there the sound may outlast the picture only a little."""
        first, last = self.facts.shots[0].start, self.facts.shots[-1].end
        start, end = self.facts.span if self.facts.span else (first - _SOUND_SECONDS, last + _SOUND_SECONDS)
        if span.start < start or span.start >= last:
            self.check_covers(span.start)
        if end is not None and min(span.end, duration or span.end) > end:
            self.check_covers(last)

    def _maps(self) -> Iterator[tuple[Packet, Callable[[], Array]]]:
        """Each map's packet, and what decodes it."""
        info, count = self._reader.info, 0
        assert info.container and info.video
        codec = TrackDecoder(info.video).codec
        codec.thread_count = 1
        turn = threading.Lock()  # The planner and a renderer may both read maps, each on its own thread.

        @lru_cache(maxsize=1)
        def decoded(group: tuple[Packet, ...]) -> list[av.VideoFrame]:
            return [frame for packet in group for frame in codec.decode(packet)]

        def read_map(group: tuple[Packet, ...], place: int) -> Array:
            try:
                with turn:
                    return decoded(group)[place].to_ndarray() / np.float32(255)
            except av.FFmpegError, IndexError:
                raise self._damage() from None

        with suppress(av.FFmpegError, OSError):
            info.container.seek(-1, stream=info.video)
            for group in _from_keyframes(info.container.demux(info.video)):
                yield from ((packet, partial(read_map, group, place)) for place, packet in enumerate(group))
                count += len(group)
        if info.cut_short or count < sum(shot.frames for shot in self.facts.shots):
            raise self._damage()

    def _lines(self) -> Iterator[Line]:
        if self.facts.version == 1:
            text = {number: {TEXT.name: encoded([box] if box else [])} for number, box in self.facts.text}
            yield from (Line(math.nan, text.get(number, {})) for number in itertools.count())
        data = next((stream.data for stream in self._reader.info.streams if stream.type == "attachment"), b"")
        try:
            with closing(gzip.GzipFile(fileobj=io.BytesIO(data))) as lines:
                yield from map(msgspec.json.Decoder(Line).decode, lines)
        except OSError, EOFError, zlib.error, msgspec.DecodeError:
            raise self._damage() from None
        raise self._damage()  # There are more maps than lines.

    def _damage(self) -> OptionError:
        return OptionError(f"{self._name} is damaged or cut short: analyse the video again")

    def _checked_facts(self) -> Facts:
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
        return facts


def _from_keyframes(packets: Iterable[Packet]) -> Iterator[tuple[Packet, ...]]:
    """The groups that can be decoded alone. Since version 2, each map is one."""
    group: list[Packet] = []
    for packet in packets:
        if group and (packet.is_keyframe or not packet.size):
            yield tuple(group)
            group = []
        group.append(packet)
