"""All of a source but the picture: other tracks, cover art, attachments, chapters and titles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from typing import Any, Protocol

import av
from av.container import OutputContainer
from av.stream import Disposition, Stream

from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.input import is_cover
from vidsal_av.media.read.packets import Packet
from vidsal_av.media.span import ALL_OF_IT, Span

from .tags import carried_tags, has_coordinates, is_track_log, without_metadata
from .tracks import LightSound, way_to_carry
from .waiting import WaitingPackets

# MOV drops a language unless it is spelled as in QuickTime's own list.
_QUICKTIME_LANGUAGES = {"deu": "ger", "fre": "fra", "nld": "dut", "zho": "chi", "ell": "gre", "isl": "ice"}
_HOLD_CHAPTERS = ("mp4", "mov", "matroska", "webm", "nut")


class Carrying(IntEnum):
    """What comes along from the source. Each includes those before it."""

    NOTHING = 0
    LIGHT_SOUND = 1
    """Only the main sound, as a small AAC track that any browser plays."""
    TRACKS = 2
    """Sound, subtitles, chapters, attachments and titles."""
    OTHER_PICTURES = 3
    """Cover art and other videos. They would show what a crop or a cutout hides."""
    PICTURE = 4
    """The source's own picture is copied, and the frames become a second track."""


@dataclass(frozen=True)
class Carriage:
    """What an output takes over from its source."""

    carrying: Carrying = Carrying.NOTHING
    span: Span = ALL_OF_IT
    """The part of the source that is written. Its start becomes time 0."""
    keep_location: bool = False
    main_sound_only: bool = False

    def streams(self, source: SourceInfo) -> frozenset[int]:
        """Those whose packets it takes. Video cannot be cut between keyframes, so it is copied only whole."""
        if self.carrying is Carrying.LIGHT_SOUND or (self.carrying and self.main_sound_only):
            main = _main_sound([each for each in source.streams if each.type == "audio" and each.codec_context])
            return frozenset([main.index] if main else [])
        kinds = {"audio", "subtitle"} if self.carrying else set()
        if self.carrying >= Carrying.OTHER_PICTURES and self.span == ALL_OF_IT:
            kinds.add("video")
        unwanted = None if self.carrying is Carrying.PICTURE else source.video
        wanted = (each for each in source.streams if each.type in kinds and each is not unwanted)
        return frozenset(each.index for each in wanted if not is_cover(each))

    def tags(self, tags: dict[str, str], source: SourceInfo) -> dict[str, str]:
        return carried_tags(tags, self.keep_location, self.span.start, source.rate)


class Carried(Protocol):
    @property
    def kind(self) -> str: ...

    def carry(self, packet: Packet | None) -> None:
        """Takes one of the source's packets. None drains."""


class Carrier:
    """Hands the source's packets to the `tracks` that carry them. `lost` names what is left out."""

    def __init__(self, source: SourceInfo, carriage: Carriage, waiting: WaitingPackets) -> None:
        self._source, self._carriage, self._waiting = source, carriage, waiting
        self.shift = source.origin + Fraction(carriage.span.start)
        self.length = carriage.span.end - carriage.span.start
        self.tracks: dict[int, Carried] = {}
        self.lost: list[str] = []

    def write_until(self, seconds: float) -> None:
        """Carry the packets that are due by that time of the output."""
        for index, packet in self._waiting.until(seconds + float(self.shift)):
            if index in self.tracks and not self._tells_location(index, packet):
                self.tracks[index].carry(packet)

    def finish(self) -> None:
        self.write_until(math.inf)
        for track in self.tracks.values():
            track.carry(None)

    def leave_out(self, stream: Stream) -> None:
        holds_chapters = stream.type == "data" and stream.name == "bin_data" and stream.container.chapters()
        if _is_attached(stream):
            self.lost.append("cover art" if is_cover(stream) else f"attachment {stream.name}")
        elif not holds_chapters:
            self.lost.append(f"{stream.type} track {stream.index}")

    def _tells_location(self, index: int, packet: Any) -> bool:
        """Drones and dashboard cameras write their position as subtitles."""
        if self._carriage.keep_location or self.tracks[index].kind != "subtitle":
            return False
        tells = has_coordinates(bytes(packet).decode("latin-1"))
        if tells and (loss := f"the GPS cues of subtitle track {index}") not in self.lost:
            self.lost.append(loss)
        return tells


class Remuxer(Carrier):
    """Adds all that is carried to one output, whose header is not yet written."""

    def __init__(
        self, source: SourceInfo, output: OutputContainer, carriage: Carriage, waiting: WaitingPackets
    ) -> None:
        super().__init__(source, carriage, waiting)
        self._output = output
        streams = carriage.streams(source)
        self._covers: list[Any] = []
        if source.container is None:
            return
        if carriage.carrying is Carrying.LIGHT_SOUND:
            self.tracks = {index: LightSound(source.streams[index], output, self.shift, math.inf) for index in streams}
            return
        output.metadata.update(carriage.tags(source.container.metadata, source))
        if any(stream.index in streams for stream in source.container.streams.video):
            output.metadata.pop("timecode", None)
        self._add_chapters(source.container.chapters())
        for stream in sorted(source.streams, key=_is_attached):
            if _is_attached(stream):
                self._attach(stream)
            elif stream.index in streams or stream is not source.video:
                self._add_track(stream, wanted=stream.index in streams)

    def write_until(self, seconds: float) -> None:
        self._output.mux(self._covers)
        self._covers = []
        super().write_until(seconds)

    def _add_track(self, stream: Stream, wanted: bool) -> None:
        if not (wanted and (way := way_to_carry(stream, self._output.format.name))):
            self.leave_out(stream)
            return
        self.tracks[stream.index] = track = way(stream, self._output, self.shift, self.length)
        tags = self._carriage.tags(stream.metadata, self._source)
        tags.pop("timecode", None)  # The muxer would need a frame rate, which a copied track does not bring.
        if self._output.format.name == "mov" and tags.get("language") in _QUICKTIME_LANGUAGES:
            tags["language"] = _QUICKTIME_LANGUAGES[tags["language"]]
        track.stream.metadata.update(tags)
        track.stream.disposition = stream.disposition
        if stream.type == "video":  # Players must still choose the track that was worked on.
            default = Disposition.default if stream is self._source.video else Disposition(0)
            track.stream.disposition = stream.disposition & ~Disposition.default | default

    def _attach(self, stream: Any) -> None:
        container = self._output.format.name
        cover = is_cover(stream)
        data = self._attachment(stream)
        if data and container == "matroska" and cover:
            kind = "png" if stream.codec_context.name == "png" else "jpeg"
            name = stream.metadata.get("filename", f"cover.{kind.replace('jpeg', 'jpg')}")
            self._output.add_attachment(name, stream.metadata.get("mimetype", f"image/{kind}"), data)
        elif data and container == "matroska":
            self._output.add_attachment(stream.name or "file", stream.mimetype or "application/octet-stream", data)
        elif data and container == "mp4" and cover and stream.codec_context.name in ("png", "mjpeg"):
            packet: Any = av.Packet(data)
            packet.stream = self._output.add_stream_from_template(stream, opaque=True)
            packet.stream.disposition = Disposition.attached_pic
            packet.pts, packet.dts, packet.time_base = 0, 0, stream.time_base
            self._covers.append(packet)
        else:
            self.leave_out(stream)

    def _attachment(self, stream: Any) -> bytes | None:
        """As much of it as may be passed on."""
        data = self._source.covers.get(stream.index) if is_cover(stream) else stream.data
        is_picture = is_cover(stream) or (stream.mimetype or "").startswith("image/")
        if not data or (is_picture and self._carriage.carrying < Carrying.OTHER_PICTURES):
            return None
        if self._carriage.keep_location:
            return data
        if is_picture:
            return without_metadata(data)
        return None if is_track_log(stream.name or "", data) else data

    def _add_chapters(self, chapters: list[Any]) -> None:
        kept: list[Any] = []
        span, milliseconds = self._carriage.span, Fraction(1, 1000)
        for chapter in chapters:
            ticks = chapter["time_base"] or milliseconds
            start, end = (float(chapter[key] * ticks - self._source.origin) for key in ("start", "end"))
            if start < span.end and (end > span.start or start >= span.start):
                times = {"start": max(start, span.start), "end": min(max(end, span.start), span.end)}
                moved = {key: round((time - span.start) / milliseconds) for key, time in times.items()}
                tags = self._carriage.tags(chapter["metadata"], self._source)
                kept.append({"id": len(kept) + 1, "time_base": milliseconds, "metadata": tags, **moved})
        if self._output.format.name in _HOLD_CHAPTERS:
            self._output.set_chapters(kept)
        elif kept:
            self.lost.append("chapters")


def _main_sound(sounds: Sequence[Stream]) -> Stream | None:
    """The one that a player starts with."""
    return next(iter([each for each in sounds if each.disposition & Disposition.default] or sounds), None)


def _is_attached(stream: Stream) -> bool:
    return stream.type == "attachment" or is_cover(stream)
