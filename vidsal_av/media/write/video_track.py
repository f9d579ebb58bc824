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
from vidsal_av.media.pixels.planes import copy_colour_tags, depth, has_alpha, is_see_through
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.packets import Packet
from vidsal_av.media.read.timeline import exact
from vidsal_av.vision.arrays import Size

from .conform import Conformer
from .encoders import Settings, Traits, traits_of
from .encoding import Encoding
from .hdr import hdr_settings
from .pauses import Showing, is_slow
from .pixel_formats import LADDERS
from .roi import roi_settings
from .scheduling import scheduling_kept

KEYFRAME_SECONDS = 2
_FIXED_CLOCKS = {
    "flv": Fraction(1, 1000),
    "matroska": Fraction(1, 1000),
    "webm": Fraction(1, 1000),
    "gif": Fraction(1, 100),
    **dict.fromkeys(LADDERS, Fraction(1, 90000)),
}
_TINY_SIDE = 16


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
    ceiling: int | None = None
    """The most bits a second."""
    settings: Settings = field(default_factory=dict)
    low_delay: bool = False
    threads: int = 0
    checkpoint: Callable[[], None] = lambda: None
    """Raises once the job is cancelled."""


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
        lossless = options.is_mask and not (options.encoding.names_quality or options.ceiling)
        self.encoder = options.encoding.encoder_for(options.container, first, alpha, lossless)
        self.traits = traits_of(self.encoder)
        profile = b"" if options.is_mask else source.colour_profile
        self.conform = Conformer(
            first, pixel_aspect, self.encoder, options.container, alpha, lossless, options.size, profile
        )
        self._start, self._is_gif = start, options.container == "gif"
        self._ticks = _time_base(options.container, self.traits, source)
        self._rounded = math.floor if options.is_mask else round
        self._pts, self._count, self._dropped_frames = -1, 0, False
        self._keyframe_due = 0 if options.is_streamed else math.inf
        self._durations: dict[int, int] = {}
        for name, value in self.traits.environment.items():
            os.environ.setdefault(name, value)
        self.rate = max(source.rate, Fraction(1)) if options.is_streamed else source.rate
        try:
            self.stream: Any = output.add_stream(self.encoder, self.rate, time_base=self._ticks)
        except ValueError as error:
            raise OptionError(f"the encoder {self.encoder} cannot open: {reason(error)}") from None
        self.model = self.conform(first)
        """The first frame, as the encoder gets it."""
        self._open(options, self._settings(options, lossless, source))

    @property
    def lost(self) -> list[str]:
        return sorted(self.conform.lost) + (["frames past 50 a second"] if self._dropped_frames else [])

    def prepared(self, frame: av.VideoFrame, tag: Tag | None) -> av.VideoFrame:
        return tag(self, self.conform(frame)) if tag else self.conform(frame)

    def showing(self, frame: av.VideoFrame) -> Showing:
        ticks = exact(frame.time_base) or self._ticks
        return Showing(((frame.pts or 0) - round(self._start / ticks)) * ticks, frame.duration * ticks)

    def encode(self, frame: av.VideoFrame, showing: Showing) -> list[Packet]:
        """The frame must have been `prepared`."""
        due = showing.start / self._ticks
        if self._is_gif and self._count and due < self._pts + 1.5:  # Viewers stretch delays under 20 ms to 100.
            self._dropped_frames = True
            return []
        self._pts = max(self._rounded(due), self._pts + 1)  # A coarser clock may round two times to one.
        self._durations[self._pts] = duration = max(round(showing.duration / self._ticks), 2 if self._is_gif else 1)
        timing = frame.pts, frame.duration, frame.time_base or self._ticks
        frame.pts, frame.duration, frame.time_base = self._pts, duration, self._ticks
        # Left as it is, the encoder would obey the source's frame types.
        frame.pict_type = PictureType.I if self._is_keyframe_due() else PictureType.NONE
        self._count += 1
        packets = self.stream.encode(frame)
        frame.pts, frame.duration, frame.time_base = timing  # Another output may get the same frame.
        return self._with_durations(packets)

    def _is_keyframe_due(self) -> bool:
        if (seconds := self._pts * self._ticks) < self._keyframe_due:
            return False
        self._keyframe_due = (seconds // KEYFRAME_SECONDS + 1) * KEYFRAME_SECONDS
        return True

    def drain(self) -> list[Packet]:
        packets = self.stream.encode(None)
        if self._count <= 2:  # x265 leaves decoding times unset until its third frame. Two are never reordered.
            for packet in packets:
                packet.dts = packet.pts
        return self._with_durations(packets)

    def _settings(self, options: TrackOptions, lossless: bool, source: SourceInfo) -> Settings:
        more = [
            options.settings,
            self.traits.forced_keyframes if options.is_streamed else {},
            {"bf": "0"} if options.is_streamed and is_slow(self.rate) else {},
            hdr_settings(source.side_data, self.traits) if is_hdr(self.model) else {},
            self.traits.deep if depth(self.model) > 8 else {},
            self.traits.tiny if min(self.conform.size) < _TINY_SIDE else {},
        ]
        settings = options.encoding.settings_for(self.encoder, lossless, options.low_delay, options.ceiling, more)
        return roi_settings(self.encoder, settings) if options.has_regions else settings

    def _open(self, options: TrackOptions, settings: Settings) -> None:
        context, model = self.stream.codec_context, self.model
        known = {each.name for each in (*context.supported_options.generic, *context.supported_options.private)}
        if unknown := [key for key in settings if key not in known]:
            raise OptionError(f"the encoder {self.encoder} has no option {', '.join(map(repr, unknown))}")
        in_parallel = self.traits.has_frame_threads and not options.low_delay
        context.width, context.height, context.pix_fmt = model.width, model.height, model.format.name
        context.sample_aspect_ratio = self.conform.pixel_aspect
        copy_colour_tags(model, context)
        context.thread_type = "SLICE" if options.low_delay else "AUTO"
        context.thread_count = options.threads or (frame_threads() if in_parallel else 0)
        if context.codec.canonical_name == "hevc" and options.container in ("mp4", "mov"):
            context.codec_tag = "hvc1"
        context.options = settings
        try:
            with scheduling_kept():
                context.open()
        except (av.FFmpegError, ValueError) as error:
            raise OptionError(f"the encoder {self.encoder} cannot open: {reason(error)}") from None

    def _with_durations(self, packets: list[Packet]) -> list[Packet]:
        for packet in packets:  # Not every encoder passes durations on, and the last frame's sets the video's end.
            packet.duration = self._durations.pop(packet.pts or 0, packet.duration)
        return packets


Tag = Callable[[VideoTrack, av.VideoFrame], av.VideoFrame]
"""Gives a frame its regions of interest. They are in the encoder's pixels, so this comes after any scaling."""


def _time_base(container: str, traits: Traits, source: SourceInfo) -> Fraction:
    if traits.ticks_by_frame or container == "avi":
        return 1 / source.rate
    ticks = _FIXED_CLOCKS.get(container, source.time_base)
    return Fraction(1, traits.most_ticks) if traits.most_ticks and ticks.denominator > traits.most_ticks else ticks
