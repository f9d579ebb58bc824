"""An open container: its streams, and their packets."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video import VideoStream

from vidsal_av.core.errors import InputError, OptionError
from vidsal_av.media.pixels.upright import check_size

from .fingerprint import fingerprint
from .info import SourceInfo
from .opening import Bytes
from .packets import Packet, continued
from .timeline import Timeline, exact
from .truncation import is_cut_short

_SEEKS_BY_TIME = {"mov", "matroska", "avi", "flv", "asf", "mxf", "nut", "ogg", "dv", "mpeg", "mpegts"}
SEEKS_TO_KEYFRAMES = {"mov", "matroska"}  # The others land anywhere near the time.


def is_cover(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


class Input:
    """`video` is the stream to work on: number `stream`, or else the main one. `closing` gets what is opened."""

    def __init__(
        self, open: Callable[[], InputContainer], file: Bytes | None, name: str, stream: int | None, closing: ExitStack
    ) -> None:
        self._open, self._file, self._closing = open, file, closing
        self._broke_off, self._finished = False, False
        self.container = self._reading = closing.enter_context(open())
        self.format = self.container.format.name.split(",")[0]
        self.video = self._choose(name, stream)
        self.timeline = Timeline(self.container, self.video)
        self._packets = self._demuxed(self.container)
        opening = self.peek(1)  # Cover art comes before the first picture, which gives the fingerprint.
        seekable = file is not None and file.can_seek
        sampled = file.file if file and seekable and not file.is_remote else None
        self.info = SourceInfo(
            name=name,
            fingerprint=fingerprint(bytes(opening[-1]) if opening else b"", sampled),
            rate=self.timeline.rate,
            time_base=self.timeline.time_base,
            duration=self.timeline.duration,
            origin=self.timeline.origin,
            pixel_aspect=exact(self.video.sample_aspect_ratio) or Fraction(1),
            seekable=seekable,
            indexed=seekable and self.format in _SEEKS_BY_TIME,
            live=not seekable and not (file and file.is_remote and self.timeline.duration),
            cut_short=seekable and self._is_cut_short(),
            container=self.container,
            video=self.video,
            covers={packet.stream.index: bytes(packet) for packet in opening if is_cover(packet.stream)},
        )

    @property
    def truncated(self) -> bool:
        if self._broke_off or (self._file is not None and self._file.failed):
            return True
        return self._finished and (self.info.cut_short if self.info.seekable else self._is_cut_short())

    def peek(self, pictures: int) -> list[Packet]:
        """The packets up to that many of the video's. They are kept to be read again."""
        ahead, found = [], 0
        while found < pictures and (packet := next(self._packets, None)) is not None:
            ahead.append(packet)
            found += packet.stream.index == self.video.index
        self._packets = itertools.chain(ahead, self._packets)
        return ahead

    def packets(self) -> Iterator[Packet]:
        """Those of every stream, from where reading stands to the end."""
        yield from self._packets
        self._finished = True

    def keyframe_near(self, seconds: float) -> Packet | None:
        self.seek(seconds)
        nearby = itertools.islice(self._packets, 5000)
        return next((each for each in nearby if each.stream.index == self.video.index and each.is_keyframe), None)

    def seek(self, seconds: float) -> None:
        """Where the format cannot, go to the start."""
        assert self._file is not None
        if self.info.indexed and seconds > 0:
            with suppress(av.FFmpegError):
                self._reading.seek(self.timeline.stream_ticks(seconds), stream=self._reading.streams[self.video.index])
                self._packets = self._demuxed(self._reading)
                return
        self._file.seek(0)  # Packets now come from a second container; the first still describes the streams.
        self._reading = self._closing.enter_context(self._open())
        self._packets = self._demuxed(self._reading)

    def _is_cut_short(self) -> bool:
        if (file := self._file) is None:
            return False
        if not file.can_seek:
            return is_cut_short(file.head, file.bytes_read, self.container)
        place, size = file.tell(), file.seek(0, os.SEEK_END)
        file.seek(place)
        return is_cut_short(file.head, size, self.container)

    def _choose(self, name: str, number: int | None) -> VideoStream:
        videos = [stream for stream in self.container.streams.video if not is_cover(stream)]
        if not videos:
            raise InputError(f"{name} has no video{', only sound' if self.container.streams.audio else ''}")
        if number is not None and number >= len(videos):
            raise OptionError(f"stream is {number}, but {name} has video streams 0 to {len(videos) - 1}")
        best = self.container.streams.best("video")
        video = videos[number] if number is not None else next((v for v in videos if v is best), videos[0])
        if video.codec_context is None:
            raise InputError(f"there is no decoder for the video in {name}")
        check_size(video.codec_context.width, video.codec_context.height)
        return video

    def _demuxed(self, container: InputContainer) -> Iterator[Packet]:
        packets = (packet for packet in container.demux() if packet.size)
        try:
            yield from continued(packets) if self.timeline.restarts else packets
        except (av.FFmpegError, OSError):
            self._broke_off = True
        except IndexError:  # At the very end, PyAV looks for any stream that appeared midway.
            return
