"""One output: its renderer, and the writer that the first rendered picture opens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import av

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame
from vidsal_av.core.storage import STREAMING_SCHEMES, scheme_of
from vidsal_av.media.names import Destination, is_named, kind_of, name_of
from vidsal_av.media.pixels.upright import shown_size
from vidsal_av.media.read.info import Reader
from vidsal_av.media.span import Span
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.file_set import FileSet
from vidsal_av.media.write.images import IMAGE_KINDS, KINDS_WITH_ALPHA, ImageEncoder, ImageWriter, is_series, numbered
from vidsal_av.media.write.ladder.steps import Step
from vidsal_av.media.write.output import Target
from vidsal_av.media.write.pixel_formats import LADDERS
from vidsal_av.media.write.remux import Carriage, Carrying
from vidsal_av.media.write.sizes import Scaling
from vidsal_av.media.write.staging import Staging, writing
from vidsal_av.media.write.video import VideoWriter
from vidsal_av.media.write.video_track import Tag, TrackOptions, VideoTrack
from vidsal_av.media.write.waiting import WaitingPackets
from vidsal_av.render.emphasis import RoiTagger, importance_of
from vidsal_av.render.look import Renderer
from vidsal_av.vision.arrays import Array

if TYPE_CHECKING:
    from vidsal_av.media.write.ladder.writer import LadderWriter

type Writer = VideoWriter | LadderWriter | ImageWriter


@dataclass(frozen=True)
class Output:
    """What to write, and where. Its name says whether it is images or video."""

    destination: Destination
    encoding: Encoding
    carrying: Carrying = Carrying.TRACKS
    is_mask: bool = False
    shows_source: bool = True
    """Whether its colours are the source's, so that a photo's colour profile holds for it."""
    square_pixels: bool = False
    """Whether the renderer gives those, whatever the source has."""
    strength: float = 0
    """How far bits move to what `importance` marks in a frame's picture."""
    importance: Callable[[Frame], Array] = importance_of
    scaling: Scaling | None = None
    ladder: Sequence[Step] = ()
    stand_in: Path | None = None
    """A scratch file to write instead. If it carries nothing, it keeps the source's own times."""

    @property
    def image_kind(self) -> str | None:
        """WebP is video unless it is numbered."""
        kind = kind_of(self.destination, self.encoding.format)
        is_image = kind in IMAGE_KINDS and (kind != "webp" or is_series(self.destination))
        return kind if is_image and is_named(self.destination) else None

    @property
    def container(self) -> str:
        return self.encoding.container_for(self.destination)

    @property
    def holds_alpha(self) -> bool:
        return self.image_kind in KINDS_WITH_ALPHA if self.image_kind else self.encoding.holds_alpha(self.container)

    @property
    def is_ladder(self) -> bool:
        return not self.image_kind and self.container in LADDERS


@dataclass(frozen=True)
class Surroundings:
    """What all the outputs of a job share."""

    reader: Reader
    staging: Staging
    span: Span
    low_delay: bool
    threads: int
    checkpoint: Callable[[], None]
    """Raises once the job is cancelled."""


class Sink:
    """With no renderer it writes the source frames, or the pictures that are given to `write`."""

    def __init__(self, renderer: Renderer | None, output: Output, surroundings: Surroundings) -> None:
        self._renderer, self._output, self._around = renderer, output, surroundings
        span = Span() if output.stand_in and not output.carrying else surroundings.span
        is_streamed = not output.image_kind and (output.is_ladder or scheme_of(output.destination) in STREAMING_SCHEMES)
        carrying = min(output.carrying, Carrying.TRACKS) if is_streamed else output.carrying
        is_rtmp = is_streamed and output.container == "flv"
        self._carriage = Carriage(carrying, span, output.encoding.keep_location, main_sound_only=is_rtmp)
        self._writer: Writer | None = None
        self._pixel_aspect = Fraction(1)
        self._taggers: dict[VideoTrack, RoiTagger] = {}
        self.waiting, self.streams = WaitingPackets(), frozenset[int]()
        """The packets that it carries over, and their streams."""
        self.target: Target | FileSet
        if output.image_kind:
            surroundings.staging.check(
                numbered(output.destination, 0) if is_series(output.destination) else output.destination
            )
        else:
            self._container = output.container
            self.streams = self._carriage.streams(surroundings.reader.info)
            if output.is_ladder and (output.scaling or output.encoding.bitrate):
                raise OptionError("HLS and DASH take their sizes and bit rates from --ladder")
            if output.is_ladder:
                is_live = surroundings.reader.info.live
                self.target = surroundings.staging.file_set(output.destination, self._container, is_live)
            else:
                self.target = output.stand_in or surroundings.staging.target(output.destination)

    @property
    def lost(self) -> list[str]:
        has_sound = any(stream.type == "audio" for stream in self._around.reader.info.streams)
        silenced = has_sound and self._output.image_kind and self._output.carrying
        return (self._writer.lost if self._writer else []) + (["sound"] if silenced else [])

    @property
    def track(self) -> VideoTrack:
        """Once a picture of a plain video has been written."""
        assert isinstance(self._writer, VideoWriter)
        return self._writer.track

    def rendered(self, frame: Frame) -> list[tuple[av.VideoFrame, Tag | None]]:
        """What to `write` for the frame. Another thread may work this out."""
        self._pixel_aspect = Fraction(1) if self._output.square_pixels else frame.pixel_aspect
        tag = partial(self._tagged, frame, self._output.importance(frame)) if self._output.strength else None
        return [(picture, tag) for picture in (self._renderer.push(frame) if self._renderer else [frame.source])]

    def write(self, picture: av.VideoFrame, tag: Tag | None = None) -> None:
        with writing(name_of(self._output.destination)):
            self._writer = self._writer or self._opened(picture)
            self._writer.write(picture, tag)

    def finish(self) -> None:
        for picture in self._renderer.flush() if self._renderer else ():
            self.write(picture)
        with writing(name_of(self._output.destination)):
            if self._writer:
                self._writer.finish()

    def close(self) -> None:
        self.waiting.close()
        if self._writer:
            self._writer.close()

    def _tagged(self, frame: Frame, importance: Array, track: VideoTrack, picture: av.VideoFrame) -> av.VideoFrame:
        if track not in self._taggers:
            self._taggers[track] = RoiTagger(self._output.strength, track.traits.region_gain)
        return self._taggers[track].tag(picture, frame, importance)

    def _opened(self, first: av.VideoFrame) -> Writer:
        output, around, source = self._output, self._around, self._around.reader.info
        size = output.scaling.of(shown_size(first, self._pixel_aspect)) if output.scaling else None
        if not output.shows_source:
            source = replace(source, colour_profile=b"")
        if output.image_kind:
            encoder = ImageEncoder(output.image_kind, source.colour_profile)
            return ImageWriter(output.destination, encoder, around.staging, self._pixel_aspect, size)
        options = TrackOptions(
            container=self._container,
            encoding=output.encoding,
            is_mask=output.is_mask,
            has_regions=output.strength > 0,
            is_streamed=isinstance(self.target, FileSet | str),
            size=size,
            low_delay=around.low_delay,
            threads=around.threads,
            checkpoint=around.checkpoint,
        )
        if isinstance(self.target, FileSet):
            from vidsal_av.media.write.ladder.writer import LadderWriter  # Other video should not wait for it to load.

            return LadderWriter(
                self.target, options, output.ladder, first, self._pixel_aspect, source, self._carriage, self.waiting
            )
        return VideoWriter(self.target, options, first, self._pixel_aspect, source, self._carriage, self.waiting)
