"""Encodes frames into a container, beside whatever is carried over from the source."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from pathlib import Path
from typing import IO, Any, TypeAlias

import av
from av.container import OutputContainer
from av.stream import Disposition

from ..errors import OptionError, reason
from .colour import is_hdr
from .conform import Conformer, is_see_through
from .cores import frame_threads
from .encoders import Settings, can_hold_alpha
from .encoding import Encoding, merged
from .extras import Extras, carried_tags
from .hdr import hdr_settings
from .opening import can_seek
from .planes import has_alpha, side_data
from .reader import Reader, is_cover
from .span import ALL_OF_IT, Span
from .staging import writing

Adjustment: TypeAlias = Callable[[str, Settings], Settings]
"""The last word on an encoder's settings."""
_SIDE_DATA = {  # What frames may bring that PyAV gives no way to write.
    "A53_CC": "closed captions",
    "DOVI_METADATA": "Dolby Vision data",
    "DYNAMIC_HDR_PLUS": "HDR10+ data",
    "SPHERICAL": "360-degree layout",
    "STEREO3D": "3D layout",
}
_FIXED_CLOCKS = {"matroska": Fraction(1, 1000), "webm": Fraction(1, 1000), "gif": Fraction(1, 100)}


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

    target: Path | IO[bytes]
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
    _output: OutputContainer | None = field(default=None, init=False)
    _extras: Extras | None = field(default=None, init=False)
    _pts: int = field(default=-1, init=False)
    _count: int = field(default=0, init=False)

    @property
    def lost(self) -> list[str]:
        return [*sorted(self._conform.lost), *(self._extras.lost if self._extras else ())]

    @property
    def wanted_streams(self) -> set[int]:
        """The streams whose packets it takes. Video cannot be cut between keyframes, so it is copied only whole."""
        streams = self.reader.container.streams
        wanted = {stream.index for stream in (*streams.audio, *streams.subtitles)} if self.carrying else set()
        if self.carrying >= Carrying.OTHER_VIDEOS and self.span == ALL_OF_IT:
            wanted |= {stream.index for stream in streams.video if not is_cover(stream)}
        return wanted if self.carrying is Carrying.PICTURE else wanted - {self.reader.video.index}

    @property
    def holds_alpha(self) -> bool:
        encoder = self.encoding.encoder_for(self.container, av.VideoFrame(2, 2, "yuva420p"), alpha=True)
        return self.container != "mp4" and can_hold_alpha(encoder)

    def conformed(self, frame: av.VideoFrame, pixel_aspect: Fraction) -> av.VideoFrame:
        """The frame as the encoder will get it."""
        if self._output is None:
            with writing(self.name):
                return self._open(frame, pixel_aspect)
        return self._conform(frame)

    def write(self, frame: av.VideoFrame, pixel_aspect: Fraction = Fraction(1)) -> None:
        frame = self.conformed(frame, pixel_aspect)
        ticks, given = self._stream.codec_context.time_base, frame.time_base or self.reader.time_base
        exact = (((frame.pts or 0) - round(self.span.start / given)) * given) / ticks
        if self.container == "gif" and 0 <= self._pts > exact - 1.5:  # Viewers stretch delays under 20 ms to 100.
            self._conform.lost.add("frames past 50 a second")
            return
        # A mask that came a moment after its picture would be paired with the next one.
        self._pts = max(math.floor(exact) if self._is_mask else round(exact), self._pts + 1)
        frame.pts, frame.duration, frame.time_base = (
            self._pts,
            max(round(frame.duration * given / ticks), 2 if self.container == "gif" else 1),
            ticks,
        )
        frame.pict_type = av.video.frame.PictureType.NONE  # Or the encoder would obey the source's frame types.
        self._durations[self._pts] = frame.duration
        self._count += 1
        with writing(self.name):
            self._mux(self._stream.encode(frame))

    def convey(self, packet: "av.Packet[Any]") -> None:
        if self._extras:
            with writing(self.name):
                self._extras.convey(packet)

    @property
    def is_open(self) -> bool:
        return self._output is not None

    def finish(self) -> None:
        assert self._output is not None
        with writing(self.name):
            packets = self._stream.encode(None)
            if self._count <= 2:  # x265 leaves decoding times unset until its third frame. Two are never reordered.
                for packet in packets:
                    packet.dts = packet.pts
            self._mux(packets)
            if self._extras:
                self._extras.finish()
            self._output.close()

    def close(self) -> None:
        """Let go of the file, whether or not it was finished."""
        if self._output is not None:
            with suppress(av.FFmpegError, OSError):
                self._output.close()

    def _mux(self, packets: list["av.Packet[Any]"]) -> None:
        assert self._output is not None
        for packet in packets:  # Not every encoder passes durations on, and the last frame's sets the video's end.
            packet.duration = self._durations.pop(packet.pts or 0, packet.duration)
        self._output.mux(packets)

    def _open(self, first: av.VideoFrame, pixel_aspect: Fraction) -> av.VideoFrame:
        # Every GIF decodes with an alpha channel. In other files an opaque first frame says nothing of the rest.
        alpha = has_alpha(first) and (is_see_through(first) or self.reader.video.codec_context.name != "gif")
        encoder = self.encoding.encoder_for(self.container, first, alpha)
        self._is_mask = first.format.name == "gray"
        self._durations: dict[int, int] = {}
        self._conform = Conformer(first, pixel_aspect, encoder, self.container, alpha)
        first = self._conform(first)
        if self.reader.first and self.carrying in (Carrying.TRACKS, Carrying.OTHER_VIDEOS):
            self._conform.lost.update(name for kind, name in _SIDE_DATA.items() if side_data(self.reader.first, kind))
        self._output = output = self._open_container()
        if self.carrying is not Carrying.PICTURE:
            self._add_video(output, first, encoder)
        if self.carrying:
            self._extras = Extras(self.reader, output, self.span, self.encoding.keep_location, self.wanted_streams)
        if self.carrying is Carrying.PICTURE:
            if not self._extras or self.reader.video.index not in self._extras.tracks:
                raise OptionError(
                    f"{self.name} cannot hold this picture unchanged: try .mkv, .mov or .nut, or a mask without --track"
                )
            self._add_video(output, first, encoder)
        output.start_encoding()
        if self._extras:
            self._extras.begin()
        return first

    def _open_container(self) -> OutputContainer:
        streamed = not isinstance(self.target, Path)
        settings = {"flush_packets": "1", "max_interleave_delta": "100000"} if self.live else {}
        if self.container in ("mp4", "mov"):
            # Moving the index to the front means opening the file again by name.
            settings["movflags"] = "frag_keyframe+delay_moov+default_base_moof" if streamed else "faststart"
            settings["movie_timescale"] = "90000"
            if self.live and streamed:
                settings["frag_duration"] = "1"
        elif self.container in ("matroska", "webm") and self.live and not can_seek(self.target):
            settings["cluster_time_limit"] = "0"
        elif self.container == "webp":
            settings["loop"] = "0"
        return av.open(output_file(self.target), "w", self.container, container_options=settings)

    def _add_video(self, output: OutputContainer, first: av.VideoFrame, encoder: str) -> None:
        settings = self.encoding.settings_for(encoder, self._is_mask, self.live)
        if is_hdr(first) and self.reader.first:
            settings = merged(hdr_settings(self.reader.first, encoder), settings)
        if encoder == "ffv1" and min(self._conform.size) < 16:
            settings["level"] = "1"  # Level 3 cuts a frame into slices.
        ticks = _FIXED_CLOCKS.get(self.container, self.reader.time_base)
        if encoder in ("mpeg1video", "mpeg2video") or self.container == "avi":
            ticks = 1 / self.reader.rate
        elif encoder == "mpeg4" and ticks.denominator > 65535:
            ticks = Fraction(1, 60000)
        os.environ.setdefault("SVT_LOG", "0")  # SVT-AV1 has no other way to be kept from printing.
        try:
            self._stream: Any = output.add_stream(encoder, self.reader.rate, time_base=ticks)
            context: Any = self._stream.codec_context
            context.width, context.height, context.pix_fmt = first.width, first.height, first.format.name
            for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
                setattr(context, tag, getattr(first, tag))
            context.sample_aspect_ratio = self._conform.pixel_aspect
            context.thread_type = "SLICE" if self.live else "AUTO"
            context.thread_count = self.threads or (frame_threads() if encoder == "libx264" and not self.live else 0)
            if context.codec.canonical_name == "hevc" and self.container in ("mp4", "mov"):
                context.codec_tag = "hvc1"
            context.options = self.adjust(encoder, settings) if self.adjust else settings
            context.open()
        except OptionError:
            raise
        except (av.FFmpegError, ValueError) as error:
            raise OptionError(f"the encoder {encoder} cannot open for {self.name}: {reason(error)}") from None
        if context.options:
            raise OptionError(f"the encoder {encoder} has no option {', '.join(map(repr, context.options))}")
        if self.carrying is Carrying.PICTURE:
            self._stream.metadata.update(title="Saliency mask", handler_name="Saliency mask")
        elif self.carrying:
            self._stream.metadata.update(carried_tags(self.reader.video.metadata, self.encoding.keep_location))
            self._stream.disposition = self.reader.video.disposition | Disposition.default


def output_file(target: Path | IO[bytes]) -> Any:
    """What to give `av.open`. Without its prefix, a name with a colon would be read as a URL."""
    return f"file:{target}" if isinstance(target, Path) else _Unnamed(target)


class _Unnamed:
    """A file object without its name, which PyAV would take for a path, and without short writes."""

    def __init__(self, file: Any) -> None:
        self._file = file
        if can_seek(file):
            self.seek, self.tell = file.seek, file.tell

    def write(self, data: bytes) -> int:
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) or len(rest) :]
        self._file.flush()
        return len(data)
