"""An open container: its streams, and their packets."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from functools import cached_property

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video import VideoStream

from vidsal_av.core.errors import InputError, OptionError, reason
from vidsal_av.core.storage import ChangedError
from vidsal_av.media.pixels.upright import check_size

from .fingerprint import Fingerprint, OpeningChecks, file_hash, hash_of
from .info import SourceInfo
from .packets import Packet, continued
from .source_bytes import Bytes
from .timeline import Timeline, exact
from .truncation import is_cut_short

_SEEKS_BY_TIME = {"mov", "matroska", "avi", "flv", "asf", "mxf", "nut", "ogg", "dv", "mpeg", "mpegts"}
SEEKS_TO_KEYFRAMES = {"mov", "matroska"}  # The others land anywhere near the time.
_MOST_PEEKED_BYTES = 64 << 20
_LONGEST_LIVE_PEEK_SECONDS = 2


def is_cover(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


class Input:
    """`video` is the stream to work on: number `stream`, or else the main one.

    `is_rate_given` says whether the user chose its frame rate. `closing` gets what is opened.
    """

    def __init__(
        self,
        open: Callable[[], InputContainer],
        file: Bytes | None,
        name: str,
        stream: int | None,
        is_rate_given: bool,
        closing: ExitStack,
    ) -> None:
        self._open, self._file, self._closing = open, file, closing
        self._broke_off, self._finished = False, False
        self.container = self._reading = closing.enter_context(open())
        self.format = self.container.format.name.split(",")[0]
        self.video = self._choose(name, stream)
        self.timeline = Timeline(self.container, self.video)
        self._rate = str(self.timeline.rate if is_rate_given else 0)
        self._checks = OpeningChecks()
        self._packets = self._checked(self._demuxed(self.container), self._checks)
        opening = self.peek(1)  # Cover art comes before the first picture, which gives the fingerprint.
        seekable = file is not None and file.can_seek
        self._first_hash = hash_of(map(bytes, opening[-1:]))
        self.info = SourceInfo(
            name=name,
            rate=self.timeline.rate,
            time_base=self.timeline.time_base,
            duration=self.timeline.duration,
            origin=self.timeline.origin,
            pixel_aspect=exact(self.video.sample_aspect_ratio) or Fraction(1),
            seekable=seekable,
            indexed=seekable and self.format in _SEEKS_BY_TIME,
            live=not seekable and not (file and file.is_remote and self.timeline.duration),
            cut_short=seekable and self._is_cut_short(),
            decodes_before_zero=any((packet.dts or 0) < 0 for packet in opening[-1:]),
            container=self.container,
            video=self.video,
            covers={packet.stream.index: bytes(packet) for packet in opening if is_cover(packet.stream)},
            left_out=file.left_out if file else (),
        )

    @property
    def gaps(self) -> int:
        return self._file.gaps if self._file else 0

    @property
    def truncated(self) -> bool:
        if self._broke_off or (self._file is not None and self._file.failure):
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

    def separate_cues(self, wanted: set[int]) -> list[Iterator[Packet]]:
        """Those of each wanted subtitle track that are not among the packets."""
        tracks = [
            (number, each) for number, each in enumerate(self.container.streams.subtitles) if each.index in wanted
        ]
        return [self._file.cues(*track, self.timeline.origin) for track in tracks] if self._file else []

    def check_unchanged(self) -> None:
        if self._file and self._file.has_changed():
            raise InputError(f"cannot read {self.info.name}: {ChangedError()}")

    def fingerprint(self, like: Fingerprint | None = None) -> Fingerprint:
        size = self._file.size() if self._file else None
        whole = self._file_hash if like is None or like.file else ""
        needs_checks = like is None or (like.checks and not whole and like.first == self._first_hash)
        checks = self._opening_checks(len(like.checks) if like else 0) if needs_checks else ""
        return Fingerprint(self._first_hash, whole, checks, str(size or ""), str(self.video.index), self._rate)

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
        return is_cut_short(file.head, file.size() or 0, self.container)

    @cached_property
    def _file_hash(self) -> str:
        if not (self._file and self.info.seekable):
            return ""
        try:
            return file_hash(self._file.file, self._file.size() or 0)
        except OSError as error:
            raise InputError(f"cannot read {self.info.name}: {reason(error)}") from None

    def _opening_checks(self, digits: int) -> str:
        """All of a file's. A stream has those of the packets that have come, and reads ahead for that many digits."""
        if not self.info.seekable:
            patience_ends = time.monotonic() + (_LONGEST_LIVE_PEEK_SECONDS if self.info.live else math.inf)
            ahead, size = [], 0
            while (
                len(self._checks.text) < digits and size < _MOST_PEEKED_BYTES and (packet := next(self._packets, None))
            ):
                ahead.append(packet)
                size += packet.size
                if time.monotonic() > patience_ends:
                    break
            self._packets = itertools.chain(ahead, self._packets)
        elif self._file and not self._checks.is_full:
            return self._checks_read_again(self._file)
        return self._checks.text

    def _checks_read_again(self, file: Bytes) -> str:
        """By a container of their own, which leaves the job's reading where it is."""
        checks, place = OpeningChecks(), file.tell()
        file.seek(0)
        with self._open() as container, suppress(av.FFmpegError, OSError, IndexError):
            for _ in self._checked(container.demux(), checks):
                if checks.is_full:
                    break
        file.seek(place)
        return checks.text

    def _checked(self, packets: Iterable[Packet], checks: OpeningChecks) -> Iterator[Packet]:
        for packet in packets:
            if packet.size and packet.stream.index == self.video.index:
                checks.note(packet)
            yield packet
        checks.end()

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
        except av.FFmpegError, OSError:
            self._broke_off = True
        except IndexError:  # At the very end, PyAV looks for any stream that appeared midway.
            return
