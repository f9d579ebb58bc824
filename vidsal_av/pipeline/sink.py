"""One output: its renderer, and the writer that the first rendered picture opens."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import av

from vidsal_av.core.frame import Frame
from vidsal_av.media.names import Destination, is_named, kind_of, name_of
from vidsal_av.media.read.info import Reader
from vidsal_av.media.span import Span
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.images import IMAGE_KINDS, KINDS_WITH_ALPHA, ImageEncoder, ImageWriter, is_series, numbered
from vidsal_av.media.write.remux import Carriage, Carrying
from vidsal_av.media.write.staging import Staging, writing
from vidsal_av.media.write.video import VideoWriter
from vidsal_av.media.write.video_track import TrackOptions
from vidsal_av.media.write.waiting import WaitingPackets
from vidsal_av.render.look import Renderer
from vidsal_av.vision.arrays import Size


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
    has_regions: bool = False
    conforms_source: bool = False
    """Whether the renderer gets frames as the encoder will have them, since regions are in the encoder's pixels."""
    size: Size | None = None
    stand_in: Path | None = None
    """A scratch file to write instead, with the source's own times."""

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
    def region_gain(self) -> float:
        return 1 if self.image_kind else self.encoding.region_gain(self.container)


@dataclass(frozen=True)
class Surroundings:
    """What all the outputs of a job share."""

    reader: Reader
    staging: Staging
    span: Span
    low_delay: bool
    threads: int


class Sink:
    """With no renderer, pictures are given to `write`."""

    def __init__(self, renderer: Renderer | None, output: Output, surroundings: Surroundings) -> None:
        self._renderer, self._output, self._around = renderer, output, surroundings
        span = Span() if output.stand_in else surroundings.span
        self._carriage = Carriage(output.carrying, span, output.encoding.keep_location)
        self._writer: VideoWriter | ImageWriter | None = None
        self._pixel_aspect = Fraction(1)
        self.waiting, self.streams = WaitingPackets(), frozenset[int]()
        """The packets that it carries over, and their streams."""
        if output.image_kind:
            surroundings.staging.check(
                numbered(output.destination, 0) if is_series(output.destination) else output.destination
            )
        else:
            self._container, self.streams = output.container, self._carriage.streams(surroundings.reader.info)
            self.target = output.stand_in or surroundings.staging.target(output.destination)

    @property
    def lost(self) -> list[str]:
        has_sound = any(stream.type == "audio" for stream in self._around.reader.info.streams)
        silenced = has_sound and self._output.image_kind and self._output.carrying
        return (self._writer.lost if self._writer else []) + (["sound"] if silenced else [])

    @property
    def encoder(self) -> str:
        """Once a picture of a video has been written."""
        assert isinstance(self._writer, VideoWriter)
        return self._writer.track.encoder

    def push(self, frame: Frame) -> None:
        self._pixel_aspect = Fraction(1) if self._output.square_pixels else frame.pixel_aspect
        if self._output.conforms_source:
            frame = replace(frame, source=self.conformed(frame.source))
        for picture in self._renderer.push(frame) if self._renderer else ():
            self.write(picture)

    def conformed(self, picture: av.VideoFrame) -> av.VideoFrame:
        with writing(name_of(self._output.destination)):
            return self._writer_for(picture).conformed(picture)

    def write(self, picture: av.VideoFrame) -> None:
        with writing(name_of(self._output.destination)):
            self._writer_for(picture).write(picture)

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

    def _writer_for(self, first: av.VideoFrame) -> VideoWriter | ImageWriter:
        self._writer = self._writer or self._opened(first)
        return self._writer

    def _opened(self, first: av.VideoFrame) -> VideoWriter | ImageWriter:
        output, around, source = self._output, self._around, self._around.reader.info
        if not output.shows_source:
            source = replace(source, colour_profile=b"")
        if output.image_kind:
            encoder = ImageEncoder(output.image_kind, source.colour_profile)
            return ImageWriter(output.destination, encoder, around.staging, self._pixel_aspect, output.size)
        options = TrackOptions(
            container=self._container,
            encoding=output.encoding,
            is_mask=output.is_mask,
            has_regions=output.has_regions,
            size=output.size,
            low_delay=around.low_delay,
            threads=around.threads,
        )
        return VideoWriter(self.target, options, first, self._pixel_aspect, source, self._carriage, self.waiting)
