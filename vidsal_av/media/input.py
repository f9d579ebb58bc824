"""An open input: its streams, and their packets."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video import VideoStream

from ..errors import InputError, OptionError
from .fingerprint import fingerprint
from .opening import Place, can_seek, is_url, name_of, open_container, open_file
from .timeline import Timeline
from .truncation import is_cut_short
from .upright import check_size

_DEVICES = {"v4l2", "video4linux2", "avfoundation", "dshow", "x11grab", "gdigrab", "lavfi"}
_SEEKS_BY_TIME = {"mov", "matroska", "avi", "flv", "asf", "mxf", "nut", "ogg", "dv", "mpeg", "mpegts"}
_SEEKS_TO_KEYFRAMES = {"mov", "matroska"}  # The others land anywhere near the time.
_LONGEST_GROUP_SECONDS = 20
_STATES_DURATION = {"mov", "matroska", "avi", "flv"}


def is_cover(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def ticks_of(packet: "av.Packet[Any]") -> int | None:
    return packet.dts if packet.pts is None else packet.pts


class Input:
    """`video` is the stream to work on: number `stream`, or else the main one."""

    def __init__(self, place: Place, stream: int | None = None, format: str | None = None, live: bool = False) -> None:
        self.name, self._given_format = name_of(place), format
        self._reached, self._broke_off, self._finished = 0.0, False, False
        self._packets: Iterator[av.Packet[Any]]
        with ExitStack() as closing:
            source = self.name if is_url(place) or format in _DEVICES else open_file(place, closing)
            self._file = source if not isinstance(source, str) and can_seek(source) else None
            if self._file:
                self._file.seek(0)
            self.container = self._reading = closing.enter_context(open_container(source, self.name, format, live))
            self.format = self.container.format.name.split(",")[0]
            self.video = self._choose(stream)
            self.timeline = Timeline(self.container, self.video)
            self.pixel_aspect = Fraction(self.video.sample_aspect_ratio or 1)
            self.cut_short = self._file is not None and is_cut_short(self._file, self.container)
            """Whether the file is shorter than its header says, wherever reading has got to."""
            self._read_opening()
            self._closing = closing.pop_all()

    def close(self) -> None:
        self._closing.close()

    @property
    def seekable(self) -> bool:
        return self._file is not None

    @property
    def indexed(self) -> bool:
        """Whether seeking finds a time. In raw streams and images it does not, and they are read again instead."""
        return self.seekable and self.format in _SEEKS_BY_TIME

    @property
    def truncated(self) -> bool:
        """Whether reading ran into an end that came too soon."""
        if self._broke_off or not self._finished:
            return self._broke_off
        if self._file:
            return self.cut_short
        stated = self.timeline.duration if self.format in _STATES_DURATION else None
        return stated is not None and self._reached < 0.98 * stated - 1

    def packets(self) -> Iterator["av.Packet[Any]"]:
        """Those of every stream, from where reading stands to the end."""
        for packet in self._packets:
            if (time := ticks_of(packet)) is not None:
                self._reached = max(self._reached, (time + (packet.duration or 0)) * float(packet.time_base))
            yield packet
        self._finished = True

    def seek_before(self, seconds: float) -> None:
        """Go to where decoding must start for the frame at that time to come out whole."""
        self._seek(seconds - (0 if self.format in _SEEKS_TO_KEYFRAMES else _LONGEST_GROUP_SECONDS))

    def keyframe_near(self, seconds: float) -> "av.Packet[Any] | None":
        self._seek(seconds)
        nearby = itertools.islice(self._packets, 5000)
        return next((each for each in nearby if each.stream.index == self.video.index and each.is_keyframe), None)

    def _seek(self, seconds: float) -> None:
        """Where the format cannot, go to the start."""
        assert self._file is not None
        if self.indexed and seconds > 0:
            with suppress(av.FFmpegError):
                self._reading.seek(self.timeline.stream_ticks(seconds), stream=self._reading.streams[self.video.index])
                self._packets = self._demuxed(self._reading)
                return
        self._file.seek(0)  # Packets now come from a second container; the first still describes the streams.
        self._reading = self._closing.enter_context(open_container(self._file, self.name, self._given_format, False))
        self._packets = self._demuxed(self._reading)

    def _choose(self, number: int | None) -> VideoStream:
        videos = [stream for stream in self.container.streams.video if not is_cover(stream)]
        if not videos:
            raise InputError(f"{self.name} has no video" + ", only sound" * bool(self.container.streams.audio))
        if number is not None and number >= len(videos):
            raise OptionError(f"stream is {number}, but {self.name} has video streams 0 to {len(videos) - 1}")
        best = self.container.streams.best("video")
        video = videos[number] if number is not None else next((v for v in videos if v is best), videos[0])
        if video.codec_context is None:
            raise InputError(f"there is no decoder for the video in {self.name}")
        check_size(video.codec_context.width, video.codec_context.height)
        return video

    def _read_opening(self) -> None:
        """Cover art comes before the first picture, which gives the fingerprint. All are kept to be read again."""
        packets, opening = self._demuxed(self.container), []
        for packet in packets:
            opening.append(packet)
            if packet.stream.index == self.video.index:
                break
        self._packets = itertools.chain(opening, packets)
        self.covers = {packet.stream.index: bytes(packet) for packet in opening if is_cover(packet.stream)}
        self.fingerprint = fingerprint(bytes(opening[-1]) if opening else b"", self._file)

    def _demuxed(self, container: InputContainer) -> Iterator["av.Packet[Any]"]:
        try:
            yield from (packet for packet in container.demux() if packet.size)
        except (av.FFmpegError, OSError):
            self._broke_off = True
