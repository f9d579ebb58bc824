"""Decodes one video stream with sound timestamps, and keeps the other streams' packets for the writer."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from typing import Any

import av
from av.stream import Disposition
from av.video import VideoStream

from ..errors import InputError, OptionError, reason
from .clock import Clock
from .cores import frame_threads
from .fingerprint import fingerprint
from .opening import Place, can_seek, is_url, name_of, open_container, open_file
from .span import ALL_OF_IT, Span
from .truncation import is_cut_short
from .upright import MOST_PIXELS, check_size

_DEVICES = {"v4l2", "video4linux2", "avfoundation", "dshow", "x11grab", "gdigrab", "lavfi"}
_SEEKS_BY_TIME = ("mov", "matroska", "avi", "flv", "asf", "mxf", "nut", "ogg", "dv", "mpeg", "mpegts")
_NOTICEABLE_SECONDS = 0.05
_STATES_DURATION = ("mov", "matroska", "avi", "flv")


def is_cover(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


class Reader:
    """Times count from the start of the file, as a player shows them."""

    def __init__(
        self, place: Place, stream: int | None = None, format: str | None = None, live: bool = False, threads: int = 0
    ) -> None:
        self.name, self._format = name_of(place), format
        self.carried: set[int] = set()
        """The streams whose packets go to `side_packets`."""
        self.side_packets: deque[av.Packet[Any]] = deque()
        self.first: av.VideoFrame | None = None
        """The first frame decoded, whose side data speaks for the stream."""
        self._packets: Iterator[av.Packet[Any]]
        self.damaged, self.seconds_read = 0, 0.0
        self._reached, self._broke_off, self._finished = 0.0, False, False
        with ExitStack() as closing:
            source = self.name if is_url(place) or format in _DEVICES else open_file(place, closing)
            self._file = source if not isinstance(source, str) and can_seek(source) else None
            if self._file:
                self._file.seek(0)
            self.container = self._reading = closing.enter_context(open_container(source, self.name, format, live))
            self.video = self._choose(stream)
            self._describe()
            self._open_decoder(live, threads)
            self._take_fingerprint()
            self._closing = closing.pop_all()

    def close(self) -> None:
        self.side_packets.clear()
        self._closing.close()

    @property
    def seekable(self) -> bool:
        return self._file is not None

    @property
    def truncated(self) -> bool:
        """Whether reading ran into an end that came too soon."""
        if self._broke_off or not self._finished:
            return self._broke_off
        if self._file:
            return self._cut_short
        stated = self.duration if self.container.format.name.startswith(_STATES_DURATION) else None
        return stated is not None and self._reached < 0.98 * stated - 1

    @property
    def indexed(self) -> bool:
        """Whether seeking finds a time. In raw streams and images it does not, and they are read again instead."""
        return self.seekable and self.container.format.name.split(",")[0] in _SEEKS_BY_TIME

    def frames(self, span: Span = ALL_OF_IT) -> Iterator[av.VideoFrame]:
        """The frames shown during the span. Later calls need a seekable input."""
        if self.seekable and (span.start or self.first):
            # Most formats land anywhere near the time, not on the keyframe before it.
            self._seek(span.start - (0 if self.container.format.name.startswith(("mov", "matroska")) else 20))
        count = 0
        for frame in self._shown(span):
            self.damaged += frame.is_corrupt
            self.seconds_read = frame.time + float(frame.duration * self.time_base)
            count += 1
            yield frame
        if not count and self.first:
            raise OptionError(f"{self.name} has no frame {span}")
        if not count:
            hint = "" if self.seekable or "mov" not in self.container.format.name else "; MP4 in a pipe needs faststart"
            raise InputError(f"no frame of {self.name} can be decoded{hint}")

    def _shown(self, span: Span) -> Iterator[av.VideoFrame]:
        clock = Clock(float(1 / self.time_base), self._step, self.restarts)
        earlier = None  # The last frame before the span, which a pause in a screen recording may show well into it.
        for frame in self._decoded(span):
            self._retime(frame, clock)
            if frame.time < span.start - 1e-6:
                earlier = frame
                continue
            if earlier and frame.time > span.start + _NOTICEABLE_SECONDS:
                yield self._held_over(earlier, span.start, min(frame.time, span.end))
            earlier = None
            if frame.time < span.end - 1e-6:
                yield frame
            elif not self.carried or frame.time > span.end + 1:  # Sound may be stored later than its pictures.
                return
        if earlier and (until := earlier.time + float(earlier.duration * self.time_base)) > span.start + 1e-3:
            yield self._held_over(earlier, span.start, min(until, span.end))

    def _held_over(self, frame: av.VideoFrame, start: float, end: float) -> av.VideoFrame:
        frame.pts, frame.duration = round(start / self.time_base), round((end - start) / self.time_base)
        return frame

    def _seek(self, seconds: float) -> None:
        """Go to the keyframe at or before that time, or else to the start."""
        container = self._reading
        try:
            sought = self.indexed and seconds > 0
            if sought:
                ticks = round((self.origin + Fraction(seconds)) / self._ticks)
                container.seek(ticks, stream=container.streams[self.video.index])
        except av.FFmpegError:
            sought = False
        if not sought:
            assert self._file is not None
            self._file.seek(0)
            self._reading = self._closing.enter_context(open_container(self._file, self.name, self._format, False))
        if self._decoder.is_open:
            self._decoder.flush_buffers()
        self._packets = self._demuxed()

    def keyframes(self, times: list[float]) -> Iterator[av.VideoFrame]:
        """The distinct keyframes near those times, with nothing else decoded."""
        seen = set()
        for time in times:
            self._seek(time)
            keys = (
                p for p in itertools.islice(self._packets, 5000) if p.stream.index == self.video.index and p.is_keyframe
            )
            packet = next(keys, None)
            if packet is not None and (packet.pts, packet.dts) not in seen:
                seen.add((packet.pts, packet.dts))
                for frame in (self._decode(packet) + self._decode(None))[:1]:
                    self._retime(frame, Clock(1, 1))
                    yield frame

    def skip_unreferenced(self, skip: bool) -> None:
        """Leave out the frames that no other frame depends on, which roughly halves the decoding."""
        self._decoder.skip_frame = "NONREF" if skip else "DEFAULT"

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

    def _describe(self) -> None:
        self._ticks = self.video.time_base or Fraction(1, 1000)
        # At least a thousand ticks a second leave room for repaired times between the given ones.
        self._finer = math.ceil(self._ticks * 1000)
        self.time_base = self._ticks / self._finer
        rates = (self.video.guessed_rate, self.video.average_rate)
        self.rate = next((Fraction(rate) for rate in rates if rate and 0.1 <= rate <= 500), Fraction(25))
        self.pixel_aspect = Fraction(self.video.sample_aspect_ratio or 1)
        self.origin = Fraction(max(self.container.start_time or 0, 0), av.time_base)
        if self.video.start_time is not None:
            self.origin = min(self.origin, self.video.start_time * self._ticks)
        self._origin_ticks, self._step = round(self.origin / self.time_base), round(1 / self.rate / self.time_base)
        self.duration = self.container.duration / av.time_base if self.container.duration else None
        self.restarts = av.format.Flags.ts_discont in av.format.Flags(self.container.format.flags)
        self._cut_short = self._file is not None and is_cut_short(self._file, self.container)

    def _open_decoder(self, live: bool, threads: int) -> None:
        self._decoder = decoder = self.video.codec_context
        has_alpha = any(key.lower() == "alpha_mode" and value == "1" for key, value in self.video.metadata.items())
        if has_alpha and decoder.name in ("vp8", "vp9"):  # FFmpeg's own decoders drop the alpha.
            self._decoder = decoder = av.CodecContext.create("libvpx-vp9" if decoder.name == "vp9" else "libvpx", "r")
            for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
                setattr(decoder, tag, getattr(self.video.codec_context, tag))
        decoder.thread_type = "SLICE" if live else "AUTO"  # Each frame thread adds a frame of delay.
        decoder.thread_count = threads or frame_threads()
        decoder.options = {"max_pixels": str(MOST_PIXELS)}

    def _take_fingerprint(self) -> None:
        packets, ahead = self._demuxed(), []
        for packet in packets:
            ahead.append(packet)
            if packet.stream.index == self.video.index:
                break
        self._packets = itertools.chain(ahead, packets)
        self.covers = {packet.stream.index: bytes(packet) for packet in ahead if is_cover(packet.stream)}
        self.fingerprint = fingerprint(bytes(ahead[-1]) if ahead else b"", self._file)

    def _demuxed(self) -> Iterator["av.Packet[Any]"]:
        try:
            yield from (packet for packet in self._reading.demux() if packet.size)
        except (av.FFmpegError, OSError):
            self._broke_off = True

    def _decoded(self, span: Span) -> Iterator[av.VideoFrame]:
        for packet in self._packets:
            index, time = packet.stream.index, packet.dts if packet.pts is None else packet.pts
            if time is not None:
                self._reached = max(self._reached, (time + (packet.duration or 0)) * float(packet.time_base))
            if index == self.video.index:
                yield from self._decode(packet)
            if index in self.carried and (time is None or self._within(packet, time, span)):
                self.side_packets.append(packet)
        self._finished = True
        yield from self._decode(None)

    def _within(self, packet: "av.Packet[Any]", time: int, span: Span) -> bool:
        seconds = time * packet.time_base - self.origin
        until = seconds + (packet.duration or 0) * packet.time_base
        return (not span.start or until > span.start) and seconds < span.end

    def _decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        try:
            frames = self._decoder.decode(packet)
        except av.error.MemoryError as error:
            raise InputError(f"cannot decode {self.name}: {reason(error)}") from None
        except av.EOFError:
            return []
        except av.FFmpegError:
            # A recording that starts between keyframes is not damaged; players skip to the first one too.
            self.damaged += self.first is not None or packet is None or packet.is_keyframe
            return []
        self.damaged += packet is not None and packet.is_corrupt and not any(frame.is_corrupt for frame in frames)
        self.first = self.first or next(iter(frames), None)
        return frames

    def _retime(self, frame: av.VideoFrame, clock: Clock) -> None:
        # AVI stores no presentation times; FFmpeg's guesses are in decoding order.
        given = frame.dts if frame.pts is None or self.container.format.name == "avi" else frame.pts
        if given is not None and self.container.format.name == "avi":
            given -= self._decoder.reorder_depth * round(1 / self.rate / self._ticks)
        duration = frame.duration * self._finer
        if duration * float(self.time_base) < 0.002:  # Missing, or a mere tick of the container's clock.
            duration = self._step
        frame.pts = clock.repair(None if given is None else given * self._finer - self._origin_ticks, duration)
        frame.duration, frame.time_base = duration, self.time_base
