"""A DASH manifest (ISO/IEC 23009-1)."""

import math
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from av.stream import Disposition

from vidsal_av.media.pixels.colour import UNSPECIFIED, is_hdr

from ..file_set import FileSet
from .labels import Label
from .presentation import Picture, Presentation
from .segments import CLOCK_OFFSET, Segmenter
from .sound import Sound

_SOUND_ROLES = {
    Disposition.comment: "commentary",
    Disposition.dub: "dub",
    Disposition.visual_impaired: "description",
}
_SUBTITLE_ROLES = {Disposition.forced: "forced-subtitle", Disposition.hearing_impaired: "caption"}
_LIVE_DELAY_SEGMENTS = 3


class DashManifest:
    def __init__(self, presentation: Presentation, files: FileSet) -> None:
        self._presentation, self._files = presentation, files
        self._began: datetime | None = None

    def write(self, has_ended: bool) -> None:
        root = Element(
            "MPD",
            xmlns="urn:mpeg:dash:schema:mpd:2011",
            profiles="urn:mpeg:dash:profile:isoff-live:2011",
            minBufferTime=_duration(self._presentation.segment_seconds),
        )
        period = _child(root, "Period", id=0, start="PT0S")
        for _, pictures in groupby(self._presentation.pictures, lambda each: each.track.encoder):
            self._add_pictures(period, list(pictures))
        for sound in self._presentation.sounds:
            self._add_sound(period, sound)
        self._add_subtitles(period)
        if has_ended:
            root.set("type", "static")
            root.set("mediaPresentationDuration", _duration(max(each.end for each in self._presentation.segmenters)))
        else:
            self._mark_as_live(root)
        indent(root)
        self._files.put_playlist(tostring(root, "utf-8", xml_declaration=True) + b"\n")

    def _mark_as_live(self, root: Element) -> None:
        now, seconds = datetime.now(UTC), self._presentation.segment_seconds
        available = min(each.segments[-1].end for each in self._presentation.segmenters)
        self._began = self._began or now - timedelta(seconds=float(available))
        root.attrib |= {
            "type": "dynamic",
            "availabilityStartTime": _moment(self._began),
            "publishTime": _moment(now),
            "minimumUpdatePeriod": _duration(seconds),
            "suggestedPresentationDelay": _duration(_LIVE_DELAY_SEGMENTS * seconds),
        }
        # Without a clock of the stream's own, players ask a public server for the time.
        _child(root, "UTCTiming", schemeIdUri="urn:mpeg:dash:utc:direct:2014", value=_moment(now))

    def _add_pictures(self, period: Element, pictures: list[Picture]) -> None:
        """Players switch freely within a set, so each codec has its own."""
        group = _adaptation_set(period, "video", "video/mp4", segmentAlignment="true", startWithSAP=1)
        model = pictures[0].track.model
        # A player skips a set whose essential properties it does not know, so it must have another to play.
        is_essential = is_hdr(model) and not is_hdr(self._presentation.pictures[0].track.model)
        colour = {
            "ColourPrimaries": model.color_primaries,
            "TransferCharacteristics": model.color_trc,
            "MatrixCoefficients": model.colorspace,
        }
        for name, value in colour.items():
            if value != UNSPECIFIED:
                kind = "EssentialProperty" if is_essential else "SupplementalProperty"
                _child(group, kind, schemeIdUri=f"urn:mpeg:mpegB:cicp:{name}", value=int(value))
        _add_roles(group, ["main"])
        for picture in pictures:
            width, height = picture.track.conform.size
            facts = {"width": width, "height": height, "sar": "1:1", "frameRate": picture.track.rate}
            self._add_segments(_representation(group, picture.segmenter, **facts), picture.segmenter)

    def _add_sound(self, period: Element, sound: Sound) -> None:
        is_main = sound is self._presentation.main_sound
        group = _adaptation_set(period, "audio", "audio/mp4", sound.label, selectionPriority=2 if is_main else 1)
        _add_roles(group, ["main" if is_main else "alternate", *_roles(sound.label, _SOUND_ROLES)])
        representation = _representation(group, sound.segmenter, audioSamplingRate=sound.segmenter.timescale)
        scheme = "urn:mpeg:dash:23003:3:audio_channel_configuration:2011"
        _child(representation, "AudioChannelConfiguration", schemeIdUri=scheme, value=sound.layout.nb_channels)
        self._add_segments(representation, sound.segmenter)

    def _add_subtitles(self, period: Element) -> None:
        for number, subtitles in enumerate(self._presentation.subtitles):
            name = self._files.name(f"text-{number}", "vtt")
            self._files.put(name, subtitles.whole())
            group = _adaptation_set(period, "text", "text/vtt", subtitles.label)
            _add_roles(group, _roles(subtitles.label, _SUBTITLE_ROLES) or ["subtitle"])
            representation = _child(group, "Representation", id=f"text-{number}", bandwidth=256)
            _child(representation, "BaseURL").text = self._files.address(name)

    def _add_segments(self, representation: Element, segmenter: Segmenter) -> None:
        scale = segmenter.timescale
        offset = round(CLOCK_OFFSET * scale)
        template = _child(
            representation,
            "SegmentTemplate",
            timescale=scale,
            presentationTimeOffset=offset,
            initialization=self._files.address(segmenter.header_name),
            media=self._files.address(segmenter.name("$Number%05d$")),
            startNumber=1,
        )
        timeline = _child(template, "SegmentTimeline")
        for duration, alike in groupby(segmenter.segments, lambda each: each.end - each.start):
            first, *repeats = alike
            _child(timeline, "S", t=first.start * scale + offset, d=duration * scale, r=len(repeats))


def _child(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items() if value is not None})


def _adaptation_set(period: Element, kind: str, mime: str, label: Label | None = None, **facts: object) -> Element:
    language = label and label.language
    group = _child(period, "AdaptationSet", id=len(period), contentType=kind, mimeType=mime, lang=language, **facts)
    if label:
        _child(group, "Label").text = label.title
    return group


def _representation(group: Element, segmenter: Segmenter, **facts: object) -> Element:
    peak, _ = segmenter.bit_rates()
    return _child(group, "Representation", id=segmenter.number, codecs=segmenter.codec, bandwidth=peak, **facts)


def _roles(label: Label, roles: dict[Disposition, str]) -> list[str]:
    return [role for flag, role in roles.items() if flag & label.disposition]


def _add_roles(group: Element, roles: list[str]) -> None:
    for role in roles:
        _child(group, "Role", schemeIdUri="urn:mpeg:dash:role:2011", value=role)


def _duration(seconds: int | Fraction) -> str:
    return f"PT{math.ceil(1000 * seconds) / 1000:.3f}S"


def _moment(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
