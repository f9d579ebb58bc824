"""Carries one of the source's other tracks into the output: copied where the container allows, else converted."""

import io
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
from av.audio import AudioStream
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.stream import Stream
from av.video import VideoStream

from vidsal_av.media.clock import Clock
from vidsal_av.media.read.decoder import TrackDecoder
from vidsal_av.media.read.packets import Packet
from vidsal_av.media.resampler import Resampler

# Muxers accept more than players do, so these containers get only what plays.
_PLAYS = {
    "mp4": {"aac", "mp3", "ac3", "eac3", "opus", "flac", "alac", "mov_text", "h264", "hevc", "av1", "vp9", "mpeg4"},
    "mpegts": {"aac", "mp2", "mp3", "ac3", "eac3", "opus", "dts", "dvb_subtitle", "h264", "hevc", "mpeg2video"},
    "avi": {"mp3", "ac3", "pcm_s16le"},
}
_AUDIO_ENCODERS = {"webm": "libopus", "matroska": "flac", "nut": "flac", "avi": "pcm_s16le"}
_USUAL_LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "quad", 5: "5.0", 6: "5.1", 7: "6.1", 8: "7.1"}
_TRIED_AS = {
    "hls": "mp4",
    "dash": "mp4",
    "rtsp": "mpegts",
    "rtp_mpegts": "mpegts",
}  # These would open files or sockets.
_PREROLL_SECONDS = 0.002
_TEXT_ENCODERS = {"mp4": "mov_text", "mov": "mov_text", "webm": "webvtt", "matroska": "ass", "webvtt": "webvtt"}


class Copy:
    """The source's time `shift` becomes 0, and cues end by `length`."""

    def __init__(self, source: Stream, output: OutputContainer, shift: Fraction, length: float) -> None:
        self._aspect_filter: BitStreamFilterContext | None = None
        self.stream: Any = self._add(source, output)
        self._ticks = source.time_base or Fraction(1, 1000)
        self._shift = round(shift / self._ticks)
        self._end = length / self._ticks
        self._clock = Clock(float(1 / self._ticks), 1)
        self.kind = source.type

    def _add(self, source: Stream, output: OutputContainer) -> Any:
        stream: Any = output.add_stream_from_template(source, opaque=True)
        if isinstance(stream, AudioStream) and stream.codec_context.layout.name.endswith("channels"):
            stream.codec_context.layout = _named_layout(stream.codec_context.layout)
        if source.codec_context and source.codec_context.name == "hevc" and output.format.name in ("mp4", "mov"):
            stream.codec_context.codec_tag = "hvc1"
        if isinstance(source, VideoStream):
            self._keep_pixel_aspect(source, stream, output.format.name)
        return stream

    def _keep_pixel_aspect(self, source: VideoStream, stream: Any, container: str) -> None:
        """One that only the container states. PyAV can hand it to MP4's muxer; for others it goes into the stream."""
        aspect = source.sample_aspect_ratio or Fraction(1)
        codec = source.codec_context.name
        if aspect == (source.codec_context.sample_aspect_ratio or 1):
            return
        stream.codec_context.sample_aspect_ratio = aspect
        if container in ("mp4", "mov"):
            return
        if codec not in ("h264", "hevc"):
            raise ValueError("the pixel aspect would be lost")
        restated = f"{codec}_metadata=sample_aspect_ratio={aspect.numerator}/{aspect.denominator}"
        self._aspect_filter = BitStreamFilterContext(restated, source, stream)

    def carry(self, packet: Packet | None) -> None:
        self.stream.container.mux(list(self.remux(packet)))

    def remux(self, packet: Packet | None) -> Iterator[Packet]:
        """What to mux for one of the source's packets. None drains."""
        if packet is None or self._is_hidden(packet):
            return
        self._retime(packet)
        for each in self._aspect_filter.filter(packet) if self._aspect_filter else [packet]:
            each.stream = self.stream
            yield each

    def _is_hidden(self, packet: Packet) -> bool:
        """Sound that an edit list hides. A little of it stays, which the decoder needs to start."""
        if self.kind != "audio" or packet.pts is None:
            return False
        return (packet.pts + packet.duration - self._shift) * self._ticks < -_PREROLL_SECONDS

    def _retime(self, packet: Packet) -> None:
        pts, dts = (None if time is None else time - self._shift for time in (packet.pts, packet.dts))
        if self.kind == "subtitle":  # Cues may overlap or start together.
            start = pts or 0
            packet.pts = packet.dts = max(start, 0)
            packet.duration = max(round(min(start + (packet.duration or 0), self._end)) - packet.pts, 0)
        elif self.kind == "video" and dts is None:  # Matroska leaves the first decoding times to the muxer.
            packet.pts = pts
        else:
            dts = min((time for time in (dts, pts) if time is not None), default=None)
            packet.dts = self._clock.repair(dts, packet.duration)
            packet.pts = packet.dts + (pts - dts if pts is not None and dts is not None else 0)


class AudioConversion(Copy):
    def _add(self, source: Any, output: OutputContainer) -> Any:
        name = _AUDIO_ENCODERS.get(output.format.name, "aac")
        self._decoder = TrackDecoder(source)
        given = source.codec_context
        rate, layout, bits = self._shape(name, given)
        stream: Any = output.add_stream(name, rate, time_base=Fraction(1, rate))
        self._encoder = stream.codec_context
        self._encoder.layout = layout
        self._encoder.bit_rate = min(bits, 5 * rate) * self._encoder.layout.nb_channels
        if name == "flac" and given.format and given.format.bits > 16:
            self._encoder.format = "s32"
        self._next: Any = None  # The next sample's number.
        self._resampler = Resampler(self._encoder.format.name, layout, rate)
        return stream

    def _shape(self, encoder: str, given: av.AudioCodecContext) -> tuple[int, str, int]:
        """The sample rate, the layout, and the bits a second for each channel."""
        rates = av.Codec(encoder, "w").audio_rates
        return given.rate if not rates or given.rate in rates else 48000, _layout_for(encoder, given.layout), 96000

    def remux(self, packet: Packet | None) -> Iterator[Packet]:
        if packet is not None:
            if self._is_hidden(packet):
                return
            self._retime(packet)
        for frame in self._decoder.decode(packet):
            yield from self._encode(frame)
        if packet is None:
            yield from self._counted(self._resampler.flush())
            yield from self.stream.encode(None)

    def _encode(self, frame: av.AudioFrame) -> Iterator[Packet]:
        rate = self._encoder.rate
        # Samples are counted, since a container's coarse clock would make them overlap; only real gaps are filled.
        due = round((frame.pts or 0) * self._ticks * rate)
        if self._next is None:
            self._next = due
        while due - self._next > rate // 25:
            yield from self._counted([silent_frame(self._encoder, min(due - self._next, rate))])
        frame.pts = None
        yield from self._counted(self._resampler.push(frame))

    def _counted(self, frames: list[av.AudioFrame]) -> Iterator[Packet]:
        for frame in frames:
            frame.pts = self._next
            frame.rate = self._encoder.rate
            frame.time_base = Fraction(1, self._encoder.rate)
            self._next += frame.samples
            yield from self.stream.encode(frame)


class LightSound(AudioConversion):
    def _shape(self, encoder: str, given: av.AudioCodecContext) -> tuple[int, str, int]:
        return super()._shape(encoder, given)[0], "mono", 32000


class BrowserSound(AudioConversion):
    """AAC that every browser takes in a stream. They refuse layouts that AAC has no number for."""

    rates: tuple[int, ...] = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
    layouts: tuple[str, ...] = ("mono", "stereo", "5.1")
    most_bits = 96000

    @classmethod
    def is_needless(cls, given: Any) -> bool:
        """AAC in a broadcast has no header, and may change its layout at any packet, so it is never copied."""
        header = given.extradata or b""
        if given.codec.canonical_name != "aac" or given.profile != "LC" or len(header) < 2:
            return False
        configuration, has_short_frames = header[1] >> 3 & 15, header[1] & 4
        is_usual = configuration in [av.AudioLayout(each).nb_channels for each in cls.layouts]
        return is_usual and given.rate in cls.rates and not has_short_frames

    def _shape(self, encoder: str, given: av.AudioCodecContext) -> tuple[int, str, int]:
        channels = max(given.layout.nb_channels, 1)
        # A frugal track stays small.
        needed = max(2 * given.bit_rate // channels, 32000) if given.bit_rate else self.most_bits
        layout = self.layouts[min(channels, len(self.layouts)) - 1]
        return given.rate if given.rate in self.rates else 48000, layout, min(needed, self.most_bits)


class IngestSound(BrowserSound):
    """AAC that the services behind RTMP take."""

    rates = (44100, 48000)
    layouts = ("mono", "stereo")
    most_bits = 80000


_STREAM_SOUND = {"hls": BrowserSound, "dash": BrowserSound, "flv": IngestSound}


class TextConversion(Copy):
    def _add(self, source: Any, output: OutputContainer) -> Any:
        self._decoder = TrackDecoder(source)
        self._decoder.codec.open(strict=False)
        stream: Any = output.add_stream(_TEXT_ENCODERS[output.format.name], time_base=Fraction(1, 1000))
        stream.codec_context.subtitle_header = self._decoder.codec.subtitle_header
        return stream

    def remux(self, packet: Packet | None) -> Iterator[Packet]:
        if packet is None:
            return
        self._retime(packet)
        try:
            cue = self._decoder.codec.decode2(packet)
        except av.FFmpegError:
            return
        if cue:
            converted = self.stream.codec_context.encode_subtitle(cue)
            converted.stream, converted.time_base = self.stream, self._ticks
            converted.pts, converted.dts, converted.duration = packet.pts, packet.pts, packet.duration
            yield converted


def way_to_carry(source: Stream, container: str) -> type[Copy] | None:
    """Muxers refuse a track at any of several stages, so each way is tried out in memory first."""
    if source.codec_context is None or source.type not in ("audio", "subtitle", "video"):
        return None
    codec = source.codec_context.codec
    ways: list[type[Copy]] = [Copy] if codec.canonical_name in _PLAYS.get(container, [codec.canonical_name]) else []
    if container == "mov" and codec.canonical_name.startswith("amr"):
        ways = []  # Refused only once packets arrive.
    if conversion := _STREAM_SOUND.get(container):
        if source.type != "audio":
            return None
        ways = [Copy, conversion] if conversion.is_needless(source.codec_context) else [conversion]
    elif source.type == "audio":
        ways.append(AudioConversion)
    if source.type == "subtitle" and codec.text_sub and container in _TEXT_ENCODERS:
        ways.append(TextConversion)
    return next((way for way in ways if _works(way, source, _TRIED_AS.get(container, container))), None)


def silent_frame(encoder: Any, samples: int) -> av.AudioFrame:
    frame = av.AudioFrame(encoder.format, encoder.layout, samples)
    frame.rate = encoder.rate
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    return frame


def _works(way: type[Copy], source: Stream, container: str) -> bool:
    try:
        with av.open(io.BytesIO(), "w", container) as trial:
            way(source, trial, Fraction(0), math.inf)
            trial.start_encoding()
    except av.FFmpegError, ValueError:
        return False
    return True


def _named_layout(layout: av.AudioLayout) -> str:
    """A layout that is only a count of channels becomes the usual one for that count."""
    return _USUAL_LAYOUTS.get(layout.nb_channels, layout.name) if layout.name.endswith("channels") else layout.name


def _layout_for(encoder: str, layout: av.AudioLayout) -> str:
    """The layout itself if the encoder has it, or else the smallest usual one that has room for its speakers."""
    name = _named_layout(layout).replace("(side)", "")
    if encoder not in ("libopus", "aac") or name in _USUAL_LAYOUTS.values():
        return name
    speakers = {channel.name for channel in layout.channels}
    if layout.nb_channels <= 2:
        return _USUAL_LAYOUTS[layout.nb_channels]
    return "7.1" if layout.nb_channels > 6 else "5.1" if "LFE" in speakers else "5.0"
