"""HLS playlists (RFC 8216)."""

from collections.abc import Sequence
from typing import Any

import m3u8
from av.stream import Disposition

from vidsal_av.media.pixels.colour import HLG, PQ

from ..file_set import FileSet
from .labels import Label
from .presentation import Picture, Presentation
from .segments import Segment

_VERSION = "7"
_VIDEO_RANGES = {PQ: "PQ", HLG: "HLG"}
_CHARACTERISTICS = {
    Disposition.visual_impaired: "public.accessibility.describes-video",
    Disposition.hearing_impaired: "public.accessibility.transcribes-spoken-dialog",
}


class _Rendition(m3u8.Media):
    def dumps(self) -> str:
        """The address comes last, as in the specification's examples, where the library would put it first."""
        address, _, facts = super().dumps().removeprefix("#EXT-X-MEDIA:").partition(",")
        return f"#EXT-X-MEDIA:{facts},{address}"


class HlsLists:
    def __init__(self, presentation: Presentation, files: FileSet) -> None:
        self._presentation, self._files = presentation, files
        self._texts: list[list[Segment]] = [[] for _ in presentation.subtitles]

    def write(self, has_ended: bool) -> None:
        """Each file is written before any that names it."""
        self._write_subtitle_segments()
        for number, segments in enumerate(self._texts):
            self._write_list(self._list_name("text", number), segments, None, has_ended)
        for each in self._presentation.segmenters:
            self._write_list(self._list_name("media", each.number), each.segments, each.header_name, has_ended)
        self._files.put_playlist(self._master().dumps().encode())

    def _list_name(self, kind: str, number: int) -> str:
        return self._files.name(f"{kind}-{number}", "m3u8")

    def _write_subtitle_segments(self) -> None:
        for number, (subtitles, written) in enumerate(zip(self._presentation.subtitles, self._texts, strict=True)):
            new = self._presentation.segmenters[0].segments[len(written) :]
            for segment, data in zip(new, subtitles.cut_like(new), strict=True):
                name = self._files.name(f"text-{number}-{len(written) + 1:05}", "vtt")
                self._files.put(name, data)
                written.append(Segment(name, segment.start, segment.end))

    def _write_list(self, name: str, segments: Sequence[Segment], header: str | None, has_ended: bool) -> None:
        playlist = m3u8.M3U8()
        playlist.version, playlist.is_endlist = _VERSION, has_ended
        playlist.playlist_type = "event" if self._presentation.is_live else "vod"
        playlist.target_duration = self._presentation.segment_seconds  # No segment is half a second longer.
        for each in segments:
            section = {"uri": header} if header else None
            playlist.add_segment(m3u8.Segment(each.name, duration=each.seconds, init_section=section))
        self._files.put(name, playlist.dumps(infspec="microseconds").encode())

    def _master(self) -> m3u8.M3U8:
        master = m3u8.M3U8()
        master.version, master.is_independent_segments = _VERSION, True
        for sound in self._presentation.sounds:
            name = self._list_name("media", sound.segmenter.number)
            default = "YES" if sound is self._presentation.main_sound else "NO"
            channels = str(sound.layout.nb_channels)
            facts = {"type": "AUDIO", "group_id": "sound", "default": default, "channels": channels}
            master.add_media(self._rendition(name, sound.label, facts))
        for number, subtitles in enumerate(self._presentation.subtitles):
            forced = "YES" if subtitles.label.disposition & Disposition.forced else "NO"
            facts = {"type": "SUBTITLES", "group_id": "text", "forced": forced}
            master.add_media(self._rendition(self._list_name("text", number), subtitles.label, facts))
        for picture in self._presentation.pictures:
            address = self._files.address(self._list_name("media", picture.segmenter.number))
            master.add_playlist(m3u8.Playlist(address, self._variant(picture), master.media, ""))
        return master

    def _rendition(self, name: str, label: Label, facts: dict[str, str]) -> _Rendition:
        return _Rendition(
            self._files.address(name),
            name=label.title,
            language=label.language,
            autoselect="YES",
            characteristics=",".join(text for flag, text in _CHARACTERISTICS.items() if flag & label.disposition),
            **facts,
        )

    def _variant(self, picture: Picture) -> dict[str, Any]:
        sounds = [each.segmenter for each in self._presentation.sounds]
        peak, mean = picture.segmenter.bit_rates()
        sound_rates = [each.bit_rates() for each in sounds] or [(0, 0)]
        return {
            "bandwidth": peak + max(peak for peak, _ in sound_rates),
            "average_bandwidth": mean + max(mean for _, mean in sound_rates),
            "resolution": "{}x{}".format(*picture.track.conform.size),
            "frame_rate": float(picture.track.rate),
            "codecs": ",".join(each.codec for each in [picture.segmenter, *sounds[:1]]),
            "video_range": _VIDEO_RANGES.get(picture.track.model.color_trc, "SDR"),
            "audio": "sound",
            "subtitles": "text",
        }
