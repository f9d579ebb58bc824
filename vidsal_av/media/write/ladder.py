"""HLS and DASH: several renditions of the picture, and the sound once, in fragmented MP4 segments."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer
from av.stream import Disposition, Stream

from vidsal_av.media.pixels.upright import shown_size
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.packets import Packet

from .file_set import FileSet
from .manifests import TextTrack, dash_manifest, hls_master, hls_text
from .remux import Carriage, Remuxer
from .sizes import Rung, renditions
from .video import SOUND_AHEAD_SECONDS, lost_side_data
from .video_track import KEYFRAME_SECONDS, Tag, TrackOptions, VideoTrack
from .waiting import WaitingPackets

_ROOT = "vidsal://set/"  # FFmpeg opens every file through us, so no real name meets its patterns.
_SEGMENT_SECONDS = 2 * KEYFRAME_SECONDS


class _Collected(io.BytesIO):
    """A file that is handed on, whole, when FFmpeg closes it."""

    def __init__(self, name: str, take: Callable[[str, bytes], None]) -> None:
        super().__init__()
        self._name, self._take = name, take

    def close(self) -> None:
        if not self.closed:
            self._take(self._name, self.getvalue())
        super().close()


class LadderWriter:
    """`options.container` is hls or dash."""

    def __init__(
        self,
        files: FileSet,
        options: TrackOptions,
        rungs: Sequence[Rung],
        first: av.VideoFrame,
        pixel_aspect: Fraction,
        source: SourceInfo,
        carriage: Carriage,
        waiting: WaitingPackets,
    ) -> None:
        self._files = files
        self._is_hls = options.container == "hls"
        self._is_live = source.live
        self._closed: list[tuple[str, bytes]] = []
        self._sizes: dict[str, int] = {}
        self._lists: dict[str, str] = {}
        self._texts: list[tuple[TextTrack, io.BytesIO]] = []
        self._text_segments = 0
        _, height = picture = shown_size(first, pixel_aspect)
        name = "media-%v.m3u8" if self._is_hls else "main"
        self._output = av.open(_ROOT + name, "w", options.container, io_open=self._opened)
        try:
            self._tracks = [
                VideoTrack(
                    self._output, _rendition(options, size, bits), first, pixel_aspect, source, carriage.span.start
                )
                for size, bits in renditions(rungs, picture)
            ]
            self._remuxer = Remuxer(
                source, self._output, carriage, waiting, carriage.streams(source), self._text_output
            )
            self._output.container_options.update(self._hls_settings() if self._is_hls else self._dash_settings())
            self._output.start_encoding()
        except BaseException:
            self.close()
            raise
        self._titles = self._sound_titles()
        self._lost = lost_side_data(source)
        self._lost += [
            f"the step {each.scaling}, which is larger than the picture"
            for each in rungs
            if each.scaling.height > height
        ]
        self._queues: list[list[Packet]] = [[] for _ in self._tracks]

    @property
    def lost(self) -> list[str]:
        return self._tracks[0].lost + self._lost + self._remuxer.lost

    def write(self, frame: av.VideoFrame, tag: Tag | None) -> None:
        for track, queue in zip(self._tracks, self._queues, strict=True):
            frame = track.conform(frame)  # Each is scaled from the one above, which is quicker and as good.
            queue += track.encode(frame, tag)
        while all(self._queues):  # The encoders' delays differ.
            self._mux([queue.pop(0) for queue in self._queues])
        self._pass_on()

    def finish(self) -> None:
        rests = [queue + track.drain() for track, queue in zip(self._tracks, self._queues, strict=True)]
        for packets in zip(*rests, strict=True):
            self._mux(packets)
        self._remuxer.finish()
        self._output.close()
        self._pass_on(ended=True)

    def close(self) -> None:
        with suppress(av.FFmpegError, OSError, ValueError):
            self._output.close()

    def _mux(self, packets: Sequence[Packet]) -> None:
        self._remuxer.write_until(float((packets[0].dts or 0) * packets[0].time_base) + SOUND_AHEAD_SECONDS)
        self._output.mux(list(packets))

    def _opened(self, url: str, *_: object) -> _Collected:
        return _Collected(url.removeprefix(_ROOT), lambda name, data: self._closed.append((name, data)))

    def _text_output(self, stream: Stream) -> OutputContainer:
        number, cues = len(self._texts), io.BytesIO()
        title = stream.metadata.get("title") or stream.language or "Subtitles"
        title += f" {number + 1}" if any(track.title == title for track, _ in self._texts) else ""
        self._texts.append(
            (TextTrack(f"text-{number}", stream.language, title, bool(stream.disposition & Disposition.forced)), cues)
        )
        return av.open(cues, "w", "webvtt", container_options={"flush_packets": "1"})

    def _pass_on(self, ended: bool = False) -> None:
        """Segments first, and then the lists that name them."""
        closed, self._closed = self._closed, []
        lists = {name: data.decode() for name, data in closed if name == "main" or name.endswith(".m3u8")}
        for name, data in (each for each in closed if each[0] not in lists):
            self._sizes[name] = len(data)
            self._files.put(name, data)
        self._lists |= lists
        if "main" in self._lists and (ended or (lists and self._is_live)):
            self._files.put(None, (self._hls_lists() if self._is_hls else self._dash_lists()).encode())

    def _hls_lists(self) -> str:
        playlists = {name: text for name, text in self._lists.items() if name != "main"}
        segments = dict[str, str]()
        for track, cues in self._texts:
            playlist, segments = hls_text(
                track.name, cues.getvalue().decode(), playlists["media-0.m3u8"], self._text_segments
            )
            for name, text in (segments | {f"{track.name}.m3u8": playlist}).items():
                self._files.put(name, text.encode())
        self._text_segments += len(segments)
        for name, text in playlists.items():
            self._files.put(name, text.encode())
        texts = [track for track, _ in self._texts]
        return hls_master(self._lists["main"], self._files.folder_name, playlists, self._sizes, self._titles, texts)

    def _sound_titles(self) -> dict[str, str]:
        """By the name of each track's playlist. No two may be alike."""
        titles: dict[str, str] = {}
        for number, stream in enumerate(self._output.streams.audio):
            title = stream.metadata.get("title") or stream.language or "Sound"
            title += f" {number + 1}" if title in titles.values() else ""
            titles[f"media-{len(self._tracks) + number}.m3u8"] = title
        return titles

    def _dash_lists(self) -> str:
        for track, cues in self._texts:
            self._files.put(f"{track.name}.vtt", cues.getvalue() or b"WEBVTT\n")
        return dash_manifest(
            self._lists["main"], self._files.folder_name, self._sizes, [track for track, _ in self._texts]
        )

    def _hls_settings(self) -> dict[str, str]:
        sound: Sequence[Any] = self._output.streams.audio
        default = next((each for each in sound if each.disposition & Disposition.default), sound[0] if sound else None)
        variants = [f"v:{number}" + (",agroup:sound" if sound else "") for number in range(len(self._tracks))]
        for number, stream in enumerate(sound):
            language = f",language:{stream.language}" if (stream.language or "").replace("-", "").isalnum() else ""
            variants.append(f"a:{number},agroup:sound,default:{'yes' if stream is default else 'no'}{language}")
        return {
            "var_stream_map": " ".join(variants),
            "master_pl_name": "main",
            "hls_segment_type": "fmp4",
            "hls_fmp4_init_filename": "init-%v.mp4" if len(variants) > 1 else "init-0.mp4",
            "hls_segment_filename": _ROOT + "segment-%v-%05d.m4s",
            "hls_time": str(KEYFRAME_SECONDS if self._is_live else _SEGMENT_SECONDS),
            "hls_playlist_type": "event" if self._is_live else "vod",
            "hls_flags": "independent_segments",
        }

    def _dash_settings(self) -> dict[str, str]:
        # FFmpeg refuses a set whose shapes differ by rounding, so the pictures' sets are joined afterwards.
        sets = [f"id={stream.index},streams={stream.index}" for stream in self._output.streams]
        return {
            "adaptation_sets": " ".join(sets),
            "dash_segment_type": "mp4",
            "init_seg_name": "init-$RepresentationID$.mp4",
            "media_seg_name": "segment-$RepresentationID$-$Number%05d$.m4s",
            "seg_duration": str((KEYFRAME_SECONDS if self._is_live else _SEGMENT_SECONDS) - 0.5),
        }


def _rendition(options: TrackOptions, size: tuple[int, int], bits: int) -> TrackOptions:
    """A quality that the user gave is capped at the step's bit rate."""
    if options.encoding.crf is None:
        return replace(options, container="mp4", size=size, encoding=replace(options.encoding, bitrate=bits))
    return replace(options, container="mp4", size=size, settings={"maxrate": str(bits), "bufsize": str(2 * bits)})
