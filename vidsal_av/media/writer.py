"""Encodes frames into a container, beside whatever is carried over from the source."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from typing import Any, TypeAlias

import av
from av.container import OutputContainer
from av.stream import Disposition

from ..errors import OptionError
from .colour import is_hdr
from .conform import Conformer, is_see_through
from .encoders import Settings, can_hold_alpha, traits_of
from .encoding import Encoding, merged
from .extras import Extras, carried_tags
from .hdr import hdr_settings
from .input import is_cover
from .output import Target, open_output
from .planes import has_alpha, side_data
from .reader import Reader
from .span import ALL_OF_IT, Span
from .staging import writing
from .video_track import VideoTrack

Adjustment: TypeAlias = Callable[[str, Settings], Settings]
"""The last word on an encoder's settings."""
_SIDE_DATA = {  # What frames may bring that PyAV gives no way to write.
    "A53_CC": "closed captions",
    "DOVI_METADATA": "Dolby Vision data",
    "DYNAMIC_HDR_PLUS": "HDR10+ data",
    "SPHERICAL": "360-degree layout",
    "STEREO3D": "3D layout",
}


class Carrying(IntEnum):
    """What comes along from the source. Each includes those before it."""

    NOTHING = 0
    TRACKS = 1
    """Sound, subtitles, chapters, attachments and titles."""
    OTHER_VIDEOS = 2
    PICTURE = 3
    """The source's own picture is copied, and the frames become a second track."""


@dataclass
class VideoWriter:
    """It opens on the first frame, which decides the encoder and pixel format."""

    target: Target
    name: str
    container: str
    encoding: Encoding
    reader: Reader
    carrying: Carrying = Carrying.NOTHING
    span: Span = ALL_OF_IT
    """The part of the source that is written. Its start becomes time 0."""
    live: bool = False
    threads: int = 0
    adjust: Adjustment | None = None
    encoder: str = field(default="", init=False)
    _output: OutputContainer | None = field(default=None, init=False)
    _conform: Conformer = field(init=False, repr=False)
    _track: VideoTrack = field(init=False, repr=False)
    _extras: Extras | None = field(default=None, init=False)

    @property
    def lost(self) -> list[str]:
        lost = [*sorted(self._conform.lost), *["frames past 50 a second"] * self._track.dropped_frames]
        if self.reader.first and self.carrying in (Carrying.TRACKS, Carrying.OTHER_VIDEOS):
            lost += [name for kind, name in _SIDE_DATA.items() if side_data(self.reader.first, kind)]
        return lost + (self._extras.lost if self._extras else [])

    @property
    def wanted_streams(self) -> set[int]:
        """The streams whose packets it takes. Video cannot be cut between keyframes, so it is copied only whole."""
        streams = self.reader.input.container.streams
        wanted = {stream.index for stream in (*streams.audio, *streams.subtitles)} if self.carrying else set()
        if self.carrying >= Carrying.OTHER_VIDEOS and self.span == ALL_OF_IT:
            wanted |= {stream.index for stream in streams.video if not is_cover(stream)}
        return wanted if self.carrying is Carrying.PICTURE else wanted - {self.reader.input.video.index}

    @property
    def holds_alpha(self) -> bool:
        encoder = self.encoding.encoder_for(self.container, av.VideoFrame(2, 2, "yuva420p"), alpha=True)
        return self.container != "mp4" and can_hold_alpha(encoder)

    @property
    def region_gain(self) -> float:
        return traits_of(self.encoding.encoder_for(self.container, av.VideoFrame(2, 2), alpha=False)).region_gain

    @property
    def is_open(self) -> bool:
        return self._output is not None

    def conformed(self, frame: av.VideoFrame, pixel_aspect: Fraction) -> av.VideoFrame:
        """The frame as the encoder will get it. The first one opens the output."""
        if self._output is None:
            with writing(self.name):
                return self._open(frame, pixel_aspect)
        return self._conform(frame)

    def write(self, frame: av.VideoFrame, pixel_aspect: Fraction = Fraction(1)) -> None:
        frame = self.conformed(frame, pixel_aspect)
        with writing(self.name):
            self._track.write(frame)

    def convey(self, packet: "av.Packet[Any]") -> None:
        if self._extras:
            with writing(self.name):
                self._extras.convey(packet)

    def finish(self) -> None:
        assert self._output is not None
        with writing(self.name):
            self._track.finish()
            if self._extras:
                self._extras.finish()
            self._output.close()

    def close(self) -> None:
        """Let go of the file, whether or not it was finished."""
        if self._output is not None:
            with suppress(av.FFmpegError, OSError):
                self._output.close()

    def _open(self, first: av.VideoFrame, pixel_aspect: Fraction) -> av.VideoFrame:
        input, is_mask = self.reader.input, first.format.name == "gray"
        # Every GIF decodes with an alpha channel. In other files an opaque first frame says nothing of the rest.
        alpha = has_alpha(first) and (is_see_through(first) or input.video.codec_context.name != "gif")
        self.encoder = self.encoding.encoder_for(self.container, first, alpha)
        self._conform = Conformer(first, pixel_aspect, self.encoder, self.container, alpha)
        first = self._conform(first)
        self._output = output = open_output(self.target, self.container, self.live)
        if self.carrying is Carrying.PICTURE:  # Players take the first video track, so the mask goes last.
            if input.video.index not in self._add_extras(output).tracks:
                mend = "try .mkv, .mov or .nut, or a mask without --track"
                raise OptionError(f"{self.name} cannot hold this picture unchanged: {mend}")
            self._add_video(output, first, is_mask)
            self._track.stream.metadata.update(title="Saliency mask", handler_name="Saliency mask")
        else:
            self._add_video(output, first, is_mask)
            if self.carrying:
                self._track.stream.metadata.update(carried_tags(input.video.metadata, self.encoding.keep_location))
                self._track.stream.disposition = input.video.disposition | Disposition.default
                self._add_extras(output)
        output.start_encoding()
        if self._extras:
            self._extras.begin()
        return first

    def _add_extras(self, output: OutputContainer) -> Extras:
        self._extras = Extras(self.reader.input, output, self.span, self.encoding.keep_location, self.wanted_streams)
        return self._extras

    def _add_video(self, output: OutputContainer, first: av.VideoFrame, is_mask: bool) -> None:
        encoder = self.encoder
        settings = self.encoding.settings_for(encoder, is_mask, self.live)
        if is_hdr(first) and self.reader.first:
            settings = merged(hdr_settings(self.reader.first, encoder), settings)
        if encoder == "ffv1" and min(self._conform.size) < 16:
            settings["level"] = "1"  # Level 3 cuts a frame into slices.
        if self.adjust:
            settings = self.adjust(encoder, settings)
        self._track = VideoTrack(output, encoder, self.reader.input.timeline, self.span.start, is_mask)
        self._track.open(first, self._conform.pixel_aspect, settings, self.live, self.threads)
