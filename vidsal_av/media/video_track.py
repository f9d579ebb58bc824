"""An output's own video track: its encoder and its clock."""

import math
import os
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer

from ..errors import OptionError, reason
from .cores import frame_threads
from .encoders import Settings
from .planes import copy_colour_tags
from .timeline import Timeline

_FIXED_CLOCKS = {"matroska": Fraction(1, 1000), "webm": Fraction(1, 1000), "gif": Fraction(1, 100)}


class VideoTrack:
    """Takes frames that already fit its encoder. The source's time `start` becomes 0."""

    def __init__(self, output: OutputContainer, encoder: str, timeline: Timeline, start: float, is_mask: bool) -> None:
        self._output, self._encoder, self._start = output, encoder, start
        self._ticks = _time_base(output.format.name, encoder, timeline)
        self._is_gif = output.format.name == "gif"
        # A mask that came a moment after its picture would be paired with the next one.
        self._rounded = math.floor if is_mask else round
        self._pts, self._count = -1, 0
        self._durations: dict[int, int] = {}
        self.dropped_frames = False
        os.environ.setdefault("SVT_LOG", "0")  # SVT-AV1 has no other way to be kept from printing.
        try:
            self.stream: Any = output.add_stream(encoder, timeline.rate, time_base=self._ticks)
        except ValueError as error:
            raise OptionError(f"the encoder {encoder} cannot open: {reason(error)}") from None

    def open(self, model: av.VideoFrame, pixel_aspect: Fraction, settings: Settings, live: bool, threads: int) -> None:
        context = self.stream.codec_context
        context.width, context.height, context.pix_fmt = model.width, model.height, model.format.name
        context.sample_aspect_ratio = pixel_aspect
        copy_colour_tags(model, context)
        context.thread_type = "SLICE" if live else "AUTO"
        context.thread_count = threads or (frame_threads() if self._encoder == "libx264" and not live else 0)
        if context.codec.canonical_name == "hevc" and self._output.format.name in ("mp4", "mov"):
            context.codec_tag = "hvc1"
        context.options = settings
        try:
            context.open()
        except (av.FFmpegError, ValueError) as error:
            raise OptionError(f"the encoder {self._encoder} cannot open: {reason(error)}") from None
        if context.options:
            raise OptionError(f"the encoder {self._encoder} has no option {', '.join(map(repr, context.options))}")

    def write(self, frame: av.VideoFrame) -> None:
        given = frame.time_base or self._ticks
        scale = given / self._ticks
        exact = ((frame.pts or 0) - round(self._start / given)) * scale
        if self._is_gif and self._count and exact < self._pts + 1.5:  # Viewers stretch delays under 20 ms to 100.
            self.dropped_frames = True
            return
        self._pts = max(self._rounded(exact), self._pts + 1)  # A coarser clock may round two times to one.
        self._durations[self._pts] = duration = max(round(frame.duration * scale), 2 if self._is_gif else 1)
        frame.pts, frame.duration, frame.time_base = self._pts, duration, self._ticks
        frame.pict_type = av.video.frame.PictureType.NONE  # Or the encoder would obey the source's frame types.
        self._count += 1
        self._mux(self.stream.encode(frame))

    def finish(self) -> None:
        packets = self.stream.encode(None)
        if self._count <= 2:  # x265 leaves decoding times unset until its third frame. Two are never reordered.
            for packet in packets:
                packet.dts = packet.pts
        self._mux(packets)

    def _mux(self, packets: list["av.Packet[Any]"]) -> None:
        for packet in packets:  # Not every encoder passes durations on, and the last frame's sets the video's end.
            packet.duration = self._durations.pop(packet.pts or 0, packet.duration)
        self._output.mux(packets)


def _time_base(container: str, encoder: str, timeline: Timeline) -> Fraction:
    if encoder in ("mpeg1video", "mpeg2video") or container == "avi":
        return 1 / timeline.rate
    ticks = _FIXED_CLOCKS.get(container, timeline.time_base)
    return Fraction(1, 60000) if encoder == "mpeg4" and ticks.denominator > 65535 else ticks
