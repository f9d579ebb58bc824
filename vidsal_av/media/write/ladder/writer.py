"""Encodes a ladder: several renditions of the picture, and each sound and subtitle track once."""

import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from fractions import Fraction

import av
from av.container import OutputContainer
from av.stream import Stream

from vidsal_av.core.errors import OptionError
from vidsal_av.media.pixels.upright import shown_size
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.packets import Packet
from vidsal_av.vision.arrays import Size

from ..encoders import traits_of
from ..encoding import Encoding
from ..file_set import FileSet
from ..pauses import PauseFiller, Showing
from ..pixel_formats import is_deep
from ..remux import Carriage, Carrier
from ..sizes import usual_bits
from ..tracks import way_to_carry
from ..video import SOUND_AHEAD_SECONDS, lost_side_data
from ..video_track import KEYFRAME_SECONDS, Tag, TrackOptions, VideoTrack
from ..waiting import WaitingPackets
from .codec_names import VIDEO_CODECS
from .dash import DashManifest
from .hls import HlsLists
from .labels import Label
from .presentation import Picture, Presentation
from .segments import Segmenter, new_holder
from .sound import Sound
from .steps import Step, fitted, frugal_bits
from .subtitles import Subtitles

_COARSER = 5  # A step's CRF is so much above that of a file.
_COARSEST = 12  # To keep a frugal source small, it may rise to so much above.
# hls.js ends a stream only once its sound plays, and Chromium plays a very short one only once the stream has ended.
_SHORTEST_SOUND_SECONDS = Fraction(2, 5)
_LATEST_SOUND_SECONDS = 4  # Live sound that is further behind its picture has stopped.


class LadderWriter:
    """`options.container` is hls or dash."""

    def __init__(
        self,
        files: FileSet,
        options: TrackOptions,
        steps: Sequence[Step],
        first: av.VideoFrame,
        pixel_aspect: Fraction,
        source: SourceInfo,
        carriage: Carriage,
        waiting: WaitingPackets,
    ) -> None:
        self._files, self._options, self._source, self._carriage = files, options, source, carriage
        self._holders = ExitStack()
        self._ladder = Presentation([], [], [], KEYFRAME_SECONDS * (1 if source.live else 2), source.live)
        self._carrier = Carrier(source, carriage, waiting)
        size = shown_size(first, pixel_aspect)
        try:
            self._families = [
                self._add_pictures(encoding, fitted(steps, size), first, pixel_aspect)
                for encoding in _encodings(options, first)
            ]
            self._add_other_tracks()
        except BaseException:
            self.close()
            raise
        self._lost = [
            f"the step {step.scaling}, which is larger than the picture" for step in steps if step.exceeds(size)
        ]
        self._pauses = PauseFiller[list[av.VideoFrame]](source.rate, options.checkpoint)
        self._lists = (HlsLists if options.container == "hls" else DashManifest)(self._ladder, files)
        self._listed = 0

    @property
    def lost(self) -> list[str]:
        late = ["sound that came long after its picture"] if any(each.came_late for each in self._ladder.sounds) else []
        return self._families[-1][0].lost + lost_side_data(self._source) + self._lost + self._carrier.lost + late

    def write(self, frame: av.VideoFrame, tag: Tag | None) -> None:
        prepared = []
        for family in self._families:
            scaled = frame
            for track in family:
                scaled = track.conform(scaled)  # Each is scaled from the one above, which is quicker and as good.
                prepared.append(track.prepared(scaled, tag))
        self._encode(self._pauses.push(prepared, self._families[0][0].showing(frame)))

    def finish(self) -> None:
        self._carrier.finish()
        sound_ends = [max(each.segmenter.end, _SHORTEST_SOUND_SECONDS) for each in self._ladder.sounds]
        self._encode(self._pauses.flush(until=max(sound_ends, default=Fraction(0))))
        for picture in self._ladder.pictures:
            _add(picture.segmenter, picture.track.drain())
        for sound in self._ladder.sounds:
            sound.last_until(self._ladder.pictures[0].segmenter.end)
        for segmenter in self._ladder.segmenters:
            segmenter.finish()
        self._lists.write(has_ended=True)

    def close(self) -> None:
        with suppress(av.FFmpegError, OSError, ValueError):
            self._holders.close()

    def _encode(self, frames: Iterable[tuple[list[av.VideoFrame], Showing]]) -> None:
        for prepared, showing in frames:
            for picture, frame in zip(self._ladder.pictures, prepared, strict=True):
                _add(picture.segmenter, picture.track.encode(frame, showing))
            self._carrier.write_until(float(showing.start) + SOUND_AHEAD_SECONDS)
            if self._ladder.is_live:
                self._keep_up(showing.start)

    def _keep_up(self, now: Fraction) -> None:
        """Lists the segments that every track has finished."""
        for sound in self._ladder.sounds:
            sound.last_until(now - _LATEST_SOUND_SECONDS)
        if (finished := min(len(each.segments) for each in self._ladder.segmenters)) > self._listed:
            self._listed = finished
            self._lists.write(has_ended=False)

    def _add_pictures(
        self, encoding: Encoding, steps: list[tuple[Size, int | None]], frame: av.VideoFrame, pixel_aspect: Fraction
    ) -> list[VideoTrack]:
        tracks = []
        for size, bits in steps:
            options = _step_options(replace(self._options, encoding=encoding), size, bits, self._source)
            holder = self._holder(new_holder())
            track = VideoTrack(holder, options, frame, pixel_aspect, self._source, self._carriage.span.start)
            timescale = track.stream.codec_context.time_base.denominator
            self._ladder.pictures.append(Picture(track, self._segmenter(track.stream, timescale)))
            tracks.append(track)
            frame = track.model
        return tracks

    def _add_other_tracks(self) -> None:
        wanted = self._carriage.streams(self._source)
        for stream in self._source.streams if self._carriage.carrying else ():
            if stream is not self._source.video and not (stream.index in wanted and self._add_track(stream)):
                self._carrier.leave_out(stream)
        if self._carriage.carrying and self._source.container and self._source.container.chapters():
            self._carrier.lost.append("chapters")

    def _add_track(self, stream: Stream) -> bool:
        """Whether a ladder can hold it."""
        is_sound = stream.type == "audio"
        if not (way := way_to_carry(stream, self._options.container if is_sound else "webvtt")):
            return False
        holder = self._holder(new_holder() if is_sound else av.open(io.BytesIO(), "w", "webvtt"))
        track = way(stream, holder, self._carrier.shift, self._carrier.length)
        tags = self._carriage.tags(stream.metadata, self._source)
        if is_sound:
            label = Label.of(tags, stream.disposition, "Sound", [each.label for each in self._ladder.sounds])
            segmenter = self._segmenter(track.stream, track.stream.codec_context.rate)
            self._ladder.sounds.append(Sound(track, segmenter, label))
        else:
            holder.start_encoding()
            label = Label.of(tags, stream.disposition, "Subtitles", [each.label for each in self._ladder.subtitles])
            self._ladder.subtitles.append(Subtitles(track, label))
        self._carrier.tracks[stream.index] = self._ladder.sounds[-1] if is_sound else self._ladder.subtitles[-1]
        return True

    def _holder(self, container: OutputContainer) -> OutputContainer:
        self._holders.callback(container.close)
        return container

    def _segmenter(self, stream: Stream, timescale: int) -> Segmenter:
        return Segmenter(stream, timescale, len(self._ladder.segmenters), self._ladder.segment_seconds, self._files)


def _add(segmenter: Segmenter, packets: list[Packet]) -> None:
    for packet in packets:
        segmenter.add(packet)


def _encodings(options: TrackOptions, first: av.VideoFrame) -> list[Encoding]:
    """One for each set of steps. Not every browser has HEVC, so unless a codec is named, H.264 comes first."""
    encoder = options.encoding.encoder_for(options.container, first, alpha=False)
    if av.Codec(encoder, "w").canonical_name not in VIDEO_CODECS:
        raise OptionError(f"HLS and DASH cannot hold {encoder}: use H.264, HEVC, VP9 or AV1")
    own = replace(options.encoding, codec=encoder)
    needs_h264 = is_deep(first) and not options.encoding.codec
    return [replace(own, codec="libx264", codec_option=()), own] if needs_h264 else [own]


def _step_options(options: TrackOptions, size: Size, bits: int | None, source: SourceInfo) -> TrackOptions:
    """A step aims at its bit rate if it has one and no quality is given. Else it keeps a quality, under a ceiling."""
    options, encoding = replace(options, size=size), options.encoding
    traits = traits_of(encoding.codec or "")
    usual = usual_bits(size)
    if encoding.crf is not None:
        return replace(options, ceiling=bits or usual)
    if bits or traits.crf is None:
        return replace(options, encoding=replace(encoding, bitrate=bits or usual))
    options = replace(options, encoding=replace(encoding, crf=traits.crf + _COARSER))
    if traits.quality_floor and (frugal := frugal_bits(source, size) or usual) < usual:
        return replace(options, ceiling=frugal, settings=traits.quality_floor(traits.crf + _COARSEST))
    return replace(options, ceiling=usual)
