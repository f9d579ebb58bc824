"""An output's own video track: its encoder and its clock."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer
from av.video.frame import PictureType

from vidsal_av.core.errors import OptionError, reason
from vidsal_av.media.cores import frame_threads
from vidsal_av.media.pixels.colour import is_hdr
from vidsal_av.media.pixels.planes import copy_colour_tags, has_alpha, is_see_through
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.packets import Packet
from vidsal_av.vision.arrays import Size

from .conform import Conformer
from .encoders import Settings
from .encoding import Encoding, merged
from .hdr import hdr_settings
from .roi import roi_settings

KEYFRAME_SECONDS = 2
_NO_OTHER_KEYFRAMES = {
    "libx264": {"forced-idr": "1", "x264-params": "scenecut=0:keyint=infinite"},
    "libx265": {"forced-idr": "1", "x265-params": "scenecut=0:keyint=-1:open-gop=0"},
}
_FIXED_CLOCKS = {
    "flv": Fraction(1, 1000),
    "matroska": Fraction(1, 1000),
    "webm": Fraction(1, 1000),
    "gif": Fraction(1, 100),
}


@dataclass(frozen=True, kw_only=True)
class TrackOptions:
    container: str
    encoding: Encoding
    is_mask: bool = False
    """Masks are lossless unless a quality is given, and never come a moment after their picture."""
    has_regions: bool = False
    """Whether frames come with regions of interest, which the encoder must obey."""
    is_streamed: bool = False
    """Whether keyframes come on a fixed grid, and only there."""
    size: Size | None = None
    """To scale to, in square pixels."""
    settings: Settings = field(default_factory=dict)
    low_delay: bool = False
    threads: int = 0


class VideoTrack:
    """Opened for frames like `first`. The source's time `start` becomes 0."""

    def __init__(
        self,
        output: OutputContainer,
        options: TrackOptions,
        first: av.VideoFrame,
        pixel_aspect: Fraction,
        source: SourceInfo,
        start: float,
    ) -> None:
        # Every GIF decodes with an alpha channel. In other files an opaque first frame says nothing of the rest.
        opaque_may_last = source.video is None or source.video.codec_context.name == "gif"
        alpha = has_alpha(first) and (is_see_through(first) or not opaque_may_last)
        lossless = options.is_mask and not options.encoding.names_quality
        self.encoder = options.encoding.encoder_for(options.container, first, alpha, lossless)
        profile = b"" if options.is_mask else source.colour_profile
        self.conform = Conformer(
            first, pixel_aspect, self.encoder, options.container, alpha, lossless, options.size, profile
        )
        self._start, self._is_gif = start, options.container == "gif"
        self._ticks = _time_base(options.container, self.encoder, source)
        self._rounded = math.floor if options.is_mask else round
        self._pts, self._count, self._dropped_frames = -1, 0, False
        self._first_time = Fraction(0)
        self._keyframe_due = Fraction(0) if options.is_streamed else None
        self._durations: dict[int, int] = {}
        os.environ.setdefault("SVT_LOG", "0")  # SVT-AV1 has no other way to be kept from printing.
        try:
            self.stream: Any = output.add_stream(self.encoder, source.rate, time_base=self._ticks)
        except ValueError as error:
            raise OptionError(f"the encoder {self.encoder} cannot open: {reason(error)}") from None
        model = self.conform(first)
        self._open(model, options, self._settings(model, options, lossless, source))

    @property
    def lost(self) -> list[str]:
        return sorted(self.conform.lost) + (["frames past 50 a second"] if self._dropped_frames else [])

    def encode(self, frame: av.VideoFrame, tag: "Tag | None" = None) -> list[Packet]:
        frame = tag(self, self.conform(frame)) if tag else self.conform(frame)
        given = frame.time_base or self._ticks
        scale = given / self._ticks
        exact = ((frame.pts or 0) - round(self._start / given)) * scale
        if self._is_gif and self._count and exact < self._pts + 1.5:  # Viewers stretch delays under 20 ms to 100.
            self._dropped_frames = True
            return []
        self._pts = max(self._rounded(exact), self._pts + 1)  # A coarser clock may round two times to one.
        self._durations[self._pts] = duration = max(round(frame.duration * scale), 2 if self._is_gif else 1)
        timing = frame.pts, frame.duration, given
        frame.pts, frame.duration, frame.time_base = self._pts, duration, self._ticks
        # Left as it is, the encoder would obey the source's frame types.
        frame.pict_type = PictureType.I if self._is_keyframe_due() else PictureType.NONE
        self._count += 1
        packets = self.stream.encode(frame)
        frame.pts, frame.duration, frame.time_base = timing  # Another output may get the same frame.
        return self._with_durations(packets)

    def _is_keyframe_due(self) -> bool:
        if self._keyframe_due is None or self._pts * self._ticks < self._keyframe_due:
            return False
        self._first_time = self._pts * self._ticks if self._count == 0 else self._first_time
        passed = (self._pts * self._ticks - self._first_time) // KEYFRAME_SECONDS
        self._keyframe_due = self._first_time + (passed + 1) * KEYFRAME_SECONDS
        return True

    def drain(self) -> list[Packet]:
        packets = self.stream.encode(None)
        if self._count <= 2:  # x265 leaves decoding times unset until its third frame. Two are never reordered.
            for packet in packets:
                packet.dts = packet.pts
        return self._with_durations(packets)

    def _settings(self, model: av.VideoFrame, options: TrackOptions, lossless: bool, source: SourceInfo) -> Settings:
        settings = merged(options.encoding.settings_for(self.encoder, lossless, options.low_delay), options.settings)
        if options.is_streamed:
            settings = merged(_NO_OTHER_KEYFRAMES.get(self.encoder, {"g": "9999"}), settings)
        if is_hdr(model):
            settings = merged(hdr_settings(source.side_data, self.encoder), settings)
        if self.encoder == "ffv1" and min(self.conform.size) < 16:
            settings["level"] = "1"  # Level 3 cuts a frame into slices.
        return roi_settings(self.encoder, settings) if options.has_regions else settings

    def _open(self, model: av.VideoFrame, options: TrackOptions, settings: Settings) -> None:
        context = self.stream.codec_context
        in_parallel = self.encoder == "libx264" and not options.low_delay
        context.width, context.height, context.pix_fmt = model.width, model.height, model.format.name
        context.sample_aspect_ratio = self.conform.pixel_aspect
        copy_colour_tags(model, context)
        context.thread_type = "SLICE" if options.low_delay else "AUTO"
        context.thread_count = options.threads or (frame_threads() if in_parallel else 0)
        if context.codec.canonical_name == "hevc" and options.container in ("mp4", "mov"):
            context.codec_tag = "hvc1"
        context.options = settings
        try:
            context.open()
        except (av.FFmpegError, ValueError) as error:
            raise OptionError(f"the encoder {self.encoder} cannot open: {reason(error)}") from None
        if context.options:
            raise OptionError(f"the encoder {self.encoder} has no option {', '.join(map(repr, context.options))}")

    def _with_durations(self, packets: list[Packet]) -> list[Packet]:
        for packet in packets:  # Not every encoder passes durations on, and the last frame's sets the video's end.
            packet.duration = self._durations.pop(packet.pts or 0, packet.duration)
        return packets


Tag = Callable[[VideoTrack, av.VideoFrame], av.VideoFrame]
"""Gives a frame its regions of interest. They are in the encoder's pixels, so this comes after any scaling."""


def _time_base(container: str, encoder: str, source: SourceInfo) -> Fraction:
    if encoder in ("mpeg1video", "mpeg2video") or container == "avi":
        return 1 / source.rate
    ticks = _FIXED_CLOCKS.get(container, source.time_base)
    return Fraction(1, 60000) if encoder == "mpeg4" and ticks.denominator > 65535 else ticks
