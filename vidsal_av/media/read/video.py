"""Reads a container: the frames that a player would show, their sound, and the other tracks' packets."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from operator import itemgetter
from typing import Any

import av

from vidsal_av.core.errors import InputError, OptionError
from vidsal_av.media.pixels.planes import end_of, time_of
from vidsal_av.media.pixels.side_data import side_data
from vidsal_av.media.span import ALL_OF_IT, Span

from .aperture import NO_MARGINS, hidden_margins
from .decoder import Decoder
from .info import NOTHING, Passthrough
from .input import SEEKS_TO_KEYFRAMES, Input
from .listener import Listener
from .packets import Packet, in_order, ticks_of, timed

Relay = Callable[[Iterable[Any]], Iterator[Any]]
_NOTICEABLE_SECONDS = 0.05
_LONGEST_GROUP_SECONDS = 20
# How far from its picture a track's packets are looked for. A cue is stored where it starts, and may last long.
_FILE_REACH_SECONDS, _PIPE_REACH_SECONDS, _LIVE_REACH_SECONDS, _LONGEST_CUE_SECONDS = 120, 10, 1, 300


class VideoReader:
    """A live source's packets come through `relay`, which may end them early."""

    def __init__(self, input: Input, closing: ExitStack, low_delay: bool, threads: int, relay: Relay = iter) -> None:
        self._input, self._timeline, self._low_delay, self._relay = input, input.timeline, low_delay, relay
        self.info, self.close, self.fingerprint = input.info, closing.close, input.fingerprint
        margins = hidden_margins(input.video) if input.format in SEEKS_TO_KEYFRAMES else NO_MARGINS
        self._decoder = Decoder(input.video, input.info.name, margins, low_delay, threads)
        self.seconds_read, self._corrupt_frames = 0.0, 0
        self._has_read, self._has_described = False, False

    @property
    def damaged(self) -> int:
        return self._decoder.damaged + self._corrupt_frames + self._input.gaps

    @property
    def truncated(self) -> bool:
        return self._input.truncated

    def frames(self, span: Span = ALL_OF_IT, every_frame: bool = True) -> Iterator[av.VideoFrame]:
        return self.read(span, False, NOTHING, every_frame)  # type: ignore[return-value]

    def read(
        self, span: Span, sound: bool, passthrough: Passthrough, every_frame: bool = True
    ) -> Iterator[av.VideoFrame | av.AudioFrame]:
        self._decoder.restart(every_frame)
        shown = False
        for frame in self._shown(span, self._decoded(span, sound, passthrough)):
            if isinstance(frame, av.VideoFrame):
                self._corrupt_frames += frame.is_corrupt
                self.seconds_read, shown = end_of(frame), True
                frame = self._decoder.cropped(frame)
            yield frame
        self._input.check_unchanged()
        if not shown and self._decoder.has_decoded:
            raise OptionError(f"{self.info.name} has no frame {span}")
        if not shown:
            hint = "; MP4 in a pipe needs faststart" if self._input.format == "mov" and not self.info.seekable else ""
            raise InputError(f"no frame of {self.info.name} can be decoded{hint}")

    def keyframes(self, times: Iterable[float]) -> Iterator[av.VideoFrame]:
        seen, self._has_read = set(), True
        for packet in map(self._input.keyframe_near, times):
            if packet is not None and (packet.pts, packet.dts) not in seen:
                seen.add((packet.pts, packet.dts))
                self._decoder.restart()
                for frame in (self._decoder.decode(packet) + self._decoder.decode(None))[:1]:
                    self._timeline.retime(frame, self._timeline.new_clock(), self._decoder.reorder_depth)
                    yield self._decoder.cropped(frame)
        self._input.check_unchanged()

    def keyframe_times(self, times: Iterable[float]) -> list[float]:
        """Gives when the keyframes near those times are shown. Only formats that seek exactly give any."""
        if not (self.info.indexed and self._input.format in SEEKS_TO_KEYFRAMES):
            return []
        self._has_read = True
        return [self._seconds(packet) for packet in map(self._input.keyframe_near, times) if packet is not None]

    def _shown(self, span: Span, decoded: Iterable[Any]) -> Iterator[av.VideoFrame | av.AudioFrame]:
        earlier = None  # The last frame before the span, which a pause in a screen recording may show well into it.
        for frame in decoded:
            if isinstance(frame, av.AudioFrame):
                yield frame
            elif frame.time < span.start - 1e-6:
                earlier = frame
            else:
                if earlier and frame.time > span.start + min(_NOTICEABLE_SECONDS, span.end - span.start - 1e-6):
                    yield self._shown_during(earlier, span.start, min(frame.time, span.end))
                earlier = None
                if frame.time < span.end - 1e-6:
                    overruns = end_of(frame) > span.end + _NOTICEABLE_SECONDS
                    yield self._shown_during(frame, frame.time, span.end) if overruns else frame
        # A player goes on showing the last picture for as long as the sound lasts.
        if earlier and (until := min(max(end_of(earlier), self._sound_end), span.end)) > span.start + 1e-3:
            yield self._shown_during(earlier, span.start, until)

    def _shown_during(self, frame: av.VideoFrame, start: float, end: float) -> av.VideoFrame:
        ticks = self._timeline.time_base
        frame.pts = round(start / ticks)
        frame.duration = round((end - start) / ticks)
        return frame

    def _decoded(self, span: Span, sound: bool, passthrough: Passthrough) -> Iterator[av.VideoFrame | av.AudioFrame]:
        """Until the picture and every wanted sound track are past the span, or one is far past it."""
        video = self._input.video.index
        listener = Listener(self._input.container) if sound else None
        wanted = {video, *passthrough.streams, *(listener.streams if listener else ())}
        unfinished = {stream.index for stream in self._input.container.streams.audio} & wanted | {video}
        clock, self._sound_end = self._timeline.new_clock(), 0.0

        def pictures(packet: Packet | None) -> Iterator[av.VideoFrame]:
            for frame in self._decoder.decode(packet):
                self._describe(frame)
                self._timeline.retime(frame, clock, self._decoder.reorder_depth)
                if time_of(frame) >= span.end - 1e-6:
                    unfinished.discard(video)
                yield frame

        for time, packet in self._packets(span, wanted, set(unfinished)):
            index = packet.stream.index
            if index == video and video in unfinished:
                yield from pictures(packet)
            if index in passthrough.streams and self._within(packet, span):
                passthrough.take(packet)
            if listener and index in listener.streams and span.start - 1 < time < span.end + 1:
                yield from listener.decode(packet, time)
            if packet.stream.type == "audio" and time >= span.end:
                unfinished.discard(index)
            if not unfinished or time > span.end + self._reach:
                break
        yield from pictures(None)

    def _packets(self, span: Span, wanted: set[int], steady: set[int]) -> Iterator[tuple[float, Packet]]:
        if self.info.seekable and (span.start or self._has_read):
            self._input.seek(span.start - self._lead(wanted))
        self._has_read = True
        untimed = self._relay(self._input.packets()) if self.info.live else self._input.packets()
        tracks = [timed(each, self.info.origin) for each in (untimed, *self._input.separate_cues(wanted))]
        packets = self._only(wanted, span, heapq.merge(*tracks, key=itemgetter(0)))
        if span.start and self._input.format in SEEKS_TO_KEYFRAMES:
            packets = self._from_last_keyframe(span.start, packets)
        return packets if self._low_delay or len(steady) < 2 else in_order(packets, steady, self._reach)

    def _only(self, wanted: set[int], span: Span, packets: Iterable[tuple[float, Packet]]) -> Iterator[Any]:
        """Unwanted tracks still tell how far the source has got when its picture has stalled."""
        for time, packet in packets:
            if packet.stream.type == "audio":
                self._sound_end = max(self._sound_end, time + float(packet.duration * packet.time_base))
            if packet.stream.index in wanted:
                yield time, packet
            if time > span.end + self._reach:
                return

    def _from_last_keyframe(self, start: float, packets: Iterable[tuple[float, Packet]]) -> Iterator[Any]:
        """Drops the pictures before the last keyframe shown by `start`. Frames that lead it need the one before."""
        group: list[tuple[float, Packet]] | None = []
        for time, packet in packets:
            if group is None or packet.stream.index != self._input.video.index:
                yield time, packet
                continue
            if packet.is_keyframe and self._seconds(packet) <= start + 1e-6:
                group = []
            group.append((time, packet))
            if time >= start or time - group[0][0] > _LONGEST_GROUP_SECONDS:
                yield from group
                group = None
        yield from group or ()

    @property
    def _reach(self) -> float:
        if self._low_delay:
            return _LIVE_REACH_SECONDS
        return _PIPE_REACH_SECONDS if self.info.live else _FILE_REACH_SECONDS

    def _lead(self, wanted: set[int]) -> float:
        """How long before a span reading must start."""
        if self._input.format not in SEEKS_TO_KEYFRAMES:
            return _LONGEST_GROUP_SECONDS
        kinds = {self.info.streams[index].type for index in wanted} if self._input.format == "matroska" else set()
        return _LONGEST_CUE_SECONDS if "subtitle" in kinds else _FILE_REACH_SECONDS if "audio" in kinds else 1

    def _describe(self, first: av.VideoFrame) -> None:
        if not self._has_described:
            self.info = replace(self.info, side_data=side_data(first))
            self._has_described = True

    def _seconds(self, packet: Packet) -> float:
        ticks = ticks_of(packet)
        return math.inf if ticks is None else float(ticks * packet.time_base - self.info.origin)

    def _within(self, packet: Packet, span: Span) -> bool:
        if packet.is_discard and packet.stream.type == "audio" and self._seconds(packet) > 0:
            return False  # An edit list cuts it out.
        if span == ALL_OF_IT or ticks_of(packet) is None:
            return True
        start = self._seconds(packet)
        end = start + float((packet.duration or 0) * packet.time_base)
        return (not span.start or end > span.start) and start < span.end
