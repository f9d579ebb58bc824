"""The frames that a player would show, with the other streams' packets set aside for the writer."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import av

from ..errors import InputError, OptionError
from .decoder import Decoder
from .input import Input, ticks_of
from .planes import end_of
from .span import ALL_OF_IT, Span

_NOTICEABLE_SECONDS = 0.05


class Reader:
    def __init__(self, input: Input, live: bool = False, threads: int = 0) -> None:
        self.input, self._decoder, self._timeline = input, Decoder(input, live, threads), input.timeline
        self.carried: set[int] = set()
        """The streams whose packets go to `side_packets`."""
        self.side_packets: deque[av.Packet[Any]] = deque()
        self.seconds_read, self._corrupt_frames = 0.0, 0

    @property
    def first(self) -> av.VideoFrame | None:
        return self._decoder.first

    @property
    def damaged(self) -> int:
        return self._decoder.damaged + self._corrupt_frames

    def frames(self, span: Span = ALL_OF_IT, every_frame: bool = True) -> Iterator[av.VideoFrame]:
        """The frames shown during the span, or those of them that are cheap to decode. Later calls need a file."""
        if self.input.seekable and (span.start or self.first):
            self.input.seek_before(span.start)
        self._decoder.restart(every_frame)
        frame = None
        for frame in self._shown(span):
            self._corrupt_frames += frame.is_corrupt
            self.seconds_read = end_of(frame)
            yield frame
        if frame is None and self.first:
            raise OptionError(f"{self.input.name} has no frame {span}")
        if frame is None:
            hint = "; MP4 in a pipe needs faststart" * (self.input.format == "mov" and not self.input.seekable)
            raise InputError(f"no frame of {self.input.name} can be decoded{hint}")

    def keyframes(self, times: Iterable[float]) -> Iterator[av.VideoFrame]:
        """The distinct keyframes near those times, with nothing else decoded."""
        seen = set()
        for packet in map(self.input.keyframe_near, times):
            if packet is not None and (packet.pts, packet.dts) not in seen:
                seen.add((packet.pts, packet.dts))
                self._decoder.restart()
                for frame in (self._decoder.decode(packet) + self._decoder.decode(None))[:1]:
                    self._timeline.retime(frame, self._timeline.new_clock(), self._decoder.reorder_depth)
                    yield frame

    def _shown(self, span: Span) -> Iterator[av.VideoFrame]:
        clock = self._timeline.new_clock()
        earlier = None  # The last frame before the span, which a pause in a screen recording may show well into it.
        for frame in self._decoded(span):
            self._timeline.retime(frame, clock, self._decoder.reorder_depth)
            if frame.time < span.start - 1e-6:
                earlier = frame
                continue
            if earlier and frame.time > span.start + min(_NOTICEABLE_SECONDS, span.end - span.start - 1e-6):
                yield self._shown_during(earlier, span.start, min(frame.time, span.end))
            earlier = None
            if frame.time < span.end - 1e-6:
                overruns = end_of(frame) > span.end + _NOTICEABLE_SECONDS
                yield self._shown_during(frame, frame.time, span.end) if overruns else frame
            elif not self.carried or frame.time > span.end + 1:  # Sound may be stored later than its pictures.
                return
        if earlier and end_of(earlier) > span.start + 1e-3:
            yield self._shown_during(earlier, span.start, min(end_of(earlier), span.end))

    def _shown_during(self, frame: av.VideoFrame, start: float, end: float) -> av.VideoFrame:
        ticks = self._timeline.time_base
        frame.pts, frame.duration = round(start / ticks), round((end - start) / ticks)
        return frame

    def _decoded(self, span: Span) -> Iterator[av.VideoFrame]:
        for packet in self.input.packets():
            if packet.stream.index == self.input.video.index:
                yield from self._decoder.decode(packet)
            if packet.stream.index in self.carried and self._within(packet, span):
                self.side_packets.append(packet)
        yield from self._decoder.decode(None)

    def _within(self, packet: "av.Packet[Any]", span: Span) -> bool:
        time = ticks_of(packet)
        if time is None or span == ALL_OF_IT:
            return True
        seconds = time * packet.time_base - self._timeline.origin
        until = seconds + (packet.duration or 0) * packet.time_base
        return (not span.start or until > span.start) and seconds < span.end
