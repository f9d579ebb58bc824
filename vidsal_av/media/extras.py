"""All of a source but the picture: other tracks, cover art, attachments, chapters and titles."""

import re
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer
from av.stream import Disposition, Stream

from .input import Input, is_cover
from .span import Span
from .tracks import Copy, way_to_carry

_LOCATION = re.compile(r"location|gps|xyz|latitude|longitude|^xmp$", re.IGNORECASE)
# These describe the old file or its encoding, and would be false of the new one.
_STALE = re.compile(
    r"(major_brand|minor_version|compatible_brands|encoder|duration|bps|number_of_\w+|_statistics_\w+|alpha_mode"
    r"|vendor_id|rotate|vidsal_\w+)(-\w+)?",
    re.IGNORECASE,
)
# MOV drops a language unless it is spelled as in QuickTime's own list.
_QUICKTIME_LANGUAGES = {"deu": "ger", "fre": "fra", "nld": "dut", "zho": "chi", "ell": "gre", "isl": "ice"}


def carried_tags(tags: dict[str, str], keep_location: bool) -> dict[str, str]:
    kept = {key: value for key, value in tags.items() if not _STALE.fullmatch(key)}
    if "name" in kept:  # MP4's word for a track's title.
        kept.setdefault("title", kept.pop("name"))
    if keep_location and "com.apple.quicktime.location.ISO6709" in kept:
        kept.setdefault("location", kept["com.apple.quicktime.location.ISO6709"])
    return {key: value for key, value in kept.items() if keep_location or not _LOCATION.search(key)}


class Extras:
    """Adds them to an output whose header is not yet written. `lost` names what it cannot hold."""

    def __init__(
        self, input: Input, output: OutputContainer, span: Span, keep_location: bool, streams: set[int]
    ) -> None:
        """`streams` are those whose packets will come."""
        self._input, self._output, self._keep_location = input, output, keep_location
        self._start, self._end = span.start, span.end
        self.tracks: dict[int, Copy] = {}
        self.lost: list[str] = []
        self._covers: list[Any] = []
        output.metadata.update(carried_tags(input.container.metadata, keep_location))
        if any(stream.index in streams for stream in input.container.streams.video):
            output.metadata.pop("timecode", None)
        self._add_chapters()
        for stream in sorted(
            input.container.streams, key=lambda stream: is_cover(stream) or stream.type == "attachment"
        ):
            if stream.type == "attachment" or is_cover(stream):
                self._attach(stream)
            elif stream.index in streams or stream is not input.video:
                self._add_track(stream, wanted=stream.index in streams)

    def begin(self) -> None:
        self._output.mux(self._covers)

    def convey(self, packet: "av.Packet[Any]") -> None:
        if track := self.tracks.get(packet.stream.index):
            # Several outputs may share the packet, and muxing changes it.
            own: Any = av.Packet(bytes(packet))
            own.pts, own.dts, own.duration, own.time_base = packet.pts, packet.dts, packet.duration, packet.time_base
            own.is_keyframe = packet.is_keyframe
            for side_data in packet.iter_sidedata():
                own.set_sidedata(side_data)
            self._output.mux(list(track.convey(own)))

    def finish(self) -> None:
        for track in self.tracks.values():
            self._output.mux(list(track.convey(None)))

    def _add_track(self, stream: Stream, wanted: bool) -> None:
        way = way_to_carry(stream, self._output.format.name) if wanted else None
        if way is None:
            holds_chapters = stream.type == "data" and stream.name == "bin_data" and self._input.container.chapters()
            if not holds_chapters:
                self.lost.append(f"{stream.type} track {stream.index}")
            return
        shift = self._input.timeline.origin + Fraction(self._start)
        self.tracks[stream.index] = track = way(stream, self._output, shift, self._input.timeline.restarts)
        tags = carried_tags(stream.metadata, self._keep_location)
        tags.pop("timecode", None)  # The muxer would need a frame rate, which a copied track does not bring.
        if self._output.format.name == "mov" and tags.get("language") in _QUICKTIME_LANGUAGES:
            tags["language"] = _QUICKTIME_LANGUAGES[tags["language"]]
        track.stream.metadata.update(tags)
        track.stream.disposition = stream.disposition
        if stream.type == "video":  # Players must still choose the track that was worked on.
            main = stream is self._input.video
            track.stream.disposition = stream.disposition & ~Disposition.default | Disposition.default * main

    def _attach(self, stream: Any) -> None:
        container, cover = self._output.format.name, self._input.covers.get(stream.index)
        if container == "matroska" and cover:
            kind = "png" if stream.codec_context.name == "png" else "jpeg"
            name = stream.metadata.get("filename", f"cover.{kind.replace('jpeg', 'jpg')}")
            self._output.add_attachment(name, stream.metadata.get("mimetype", f"image/{kind}"), cover)
        elif container == "matroska" and stream.type == "attachment":
            self._output.add_attachment(
                stream.name or "file", stream.mimetype or "application/octet-stream", stream.data
            )
        elif container == "mp4" and cover and stream.codec_context.name in ("png", "mjpeg"):
            packet: Any = av.Packet(cover)
            packet.stream = self._output.add_stream_from_template(stream, opaque=True)
            packet.stream.disposition = Disposition.attached_pic
            packet.pts, packet.dts, packet.time_base = 0, 0, stream.time_base
            self._covers.append(packet)
        else:
            self.lost.append("cover art" if is_cover(stream) else f"attachment {stream.name}")

    def _add_chapters(self) -> None:
        kept: list[Any] = []
        for chapter in self._input.container.chapters():
            ticks = chapter["time_base"] or Fraction(1, 1000)
            start, end = (
                float(time * ticks - self._input.timeline.origin) for time in (chapter["start"], chapter["end"])
            )
            if start < self._end and (end > self._start or start >= self._start):
                start, end = (
                    round(1000 * (min(max(time, self._start), self._end) - self._start)) for time in (start, end)
                )
                kept.append(
                    {**chapter, "id": len(kept) + 1, "start": start, "end": end, "time_base": Fraction(1, 1000)}
                )
        if self._output.format.name in ("mp4", "mov", "matroska", "webm", "nut"):
            self._output.set_chapters(kept)
        elif kept:
            self.lost.append("chapters")
