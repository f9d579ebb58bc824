"""Encodes frames into a container, beside whatever is carried over from the source."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import av
from av.stream import Disposition

from vidsal_av.core.errors import OptionError
from vidsal_av.media.pixels.upright import shown_size
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.packets import Packet

from .output import Target, open_output
from .pauses import PauseFiller
from .remux import Carriage, Carrying, Remuxer
from .sizes import usual_bits
from .video_track import Tag, TrackOptions, VideoTrack
from .waiting import WaitingPackets

SOUND_AHEAD_SECONDS = 0.2
_BURST_SECONDS = 1
_SIDE_DATA = {  # What frames may bring that PyAV gives no way to write.
    "A53_CC": "closed captions",
    "DOVI_METADATA": "Dolby Vision data",
    "DYNAMIC_HDR_PLUS": "HDR10+ data",
    "SPHERICAL": "360-degree layout",
    "STEREO3D": "3D layout",
}


def lost_side_data(source: SourceInfo) -> list[str]:
    return [name for kind, name in _SIDE_DATA.items() if kind in source.side_data]


class VideoWriter:
    """Opened for frames like `first`, which decides the encoder and pixel format."""

    def __init__(
        self,
        target: Target,
        options: TrackOptions,
        first: av.VideoFrame,
        pixel_aspect: Fraction,
        source: SourceInfo,
        carriage: Carriage,
        waiting: WaitingPackets,
    ) -> None:
        self._output = output = open_output(target, options.container, options.low_delay)
        self._remuxer = None
        self._lost = []
        self._ahead = math.inf if options.low_delay else SOUND_AHEAD_SECONDS
        self._clock: float | None = None
        self._is_paced = isinstance(target, str) and not source.live
        self._pauses = PauseFiller[av.VideoFrame](source.rate, options.checkpoint) if options.is_streamed else None
        if options.container == "flv":  # Ingest services drop a stream that bursts.
            usual = usual_bits(options.size or shown_size(first, pixel_aspect))
            options = replace(options, ceiling=options.encoding.bits_per_second or usual)
        try:
            if carriage.carrying is Carrying.PICTURE:  # Players take the first video track, so the mask goes last.
                self._remuxer = Remuxer(source, output, carriage, waiting)
                if source.video is None or source.video.index not in self._remuxer.tracks:
                    mend = "try .mkv, .mov or .nut, or a mask without --track"
                    raise OptionError(f"{options.container} cannot hold this picture unchanged: {mend}")
            self.track = VideoTrack(output, options, first, pixel_aspect, source, carriage.span.start)
            if carriage.carrying is Carrying.PICTURE:
                self.track.stream.metadata.update(title="Saliency mask", handler_name="Saliency mask")
            elif carriage.carrying and source.video:
                self.track.stream.metadata.update(carriage.tags(source.video.metadata, source))
                self.track.stream.disposition = source.video.disposition | Disposition.default
                self._remuxer = Remuxer(source, output, carriage, waiting)
                self._lost = lost_side_data(source) if carriage.carrying >= Carrying.TRACKS else []
            output.start_encoding()
        except BaseException:
            self.close()
            raise

    @property
    def lost(self) -> list[str]:
        return self.track.lost + self._lost + (self._remuxer.lost if self._remuxer else [])

    def write(self, frame: av.VideoFrame, tag: Tag | None = None) -> None:
        shown = self.track.prepared(frame, tag), self.track.showing(frame)
        for picture, showing in self._pauses.push(*shown) if self._pauses else [shown]:
            self._mux(self.track.encode(picture, showing))

    def finish(self) -> None:
        for picture, showing in self._pauses.flush() if self._pauses else ():
            self._mux(self.track.encode(picture, showing))
        self._mux(self.track.drain())
        if self._remuxer:
            self._remuxer.finish()
        self._output.close()

    def close(self) -> None:
        """Let go of the file, whether or not it was finished."""
        with suppress(av.FFmpegError, OSError, ValueError):
            self._output.close()

    def _mux(self, packets: list[Packet]) -> None:
        """The encoder runs far behind the reader, so the other tracks are paced by what it gives out."""
        for packet in packets:
            seconds = float((packet.dts or 0) * packet.time_base)
            if self._is_paced:  # A server takes a stream no faster than it plays.
                self._clock = self._clock or time.monotonic() - seconds
                time.sleep(max(self._clock + seconds - _BURST_SECONDS - time.monotonic(), 0))
            if self._remuxer:
                self._remuxer.write_until(seconds + self._ahead)
            self._output.mux(packet)
