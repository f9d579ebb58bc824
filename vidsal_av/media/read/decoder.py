"""Packets to frames, skipping damage as a player would."""

import io
from contextlib import suppress
from typing import Any

import av
from av.stream import Stream
from av.video import VideoStream

from vidsal_av.core.errors import InputError, reason
from vidsal_av.media.cores import decoder_threads
from vidsal_av.media.pixels.lavfi import Lavfi
from vidsal_av.media.pixels.linear import LINEAR_CODECS, from_linear
from vidsal_av.media.pixels.planes import copy_colour_tags, timed_like
from vidsal_av.media.pixels.upright import MOST_PIXELS

from .aperture import NO_MARGINS, Margins
from .packets import Packet


class Decoder:
    def __init__(self, video: VideoStream, name: str, margins: Margins, live: bool, threads: int) -> None:
        self._name, self._margins, stated = name, margins, video.codec_context
        self.has_decoded = False
        self.damaged = 0
        """The packets that were lost or corrupt, apart from those whose frames say so themselves."""
        self._codec: Any = stated
        has_alpha = any(key.lower() == "alpha_mode" and value == "1" for key, value in video.metadata.items())
        if has_alpha and stated.name in ("vp8", "vp9"):  # FFmpeg's own decoders drop the alpha.
            self._codec = av.CodecContext.create("libvpx-vp9" if stated.name == "vp9" else "libvpx", "r")
            copy_colour_tags(stated, self._codec)
        self._codec.thread_type = "SLICE" if live else "AUTO"  # Each frame thread adds a frame of delay.
        self._codec.thread_count = threads or decoder_threads(stated.width * stated.height)
        self._codec.options = {"max_pixels": str(MOST_PIXELS)}

    @property
    def reorder_depth(self) -> int:
        return self._codec.reorder_depth

    def decode(self, packet: Packet | None) -> list[av.VideoFrame]:
        """None drains."""
        try:
            frames = self._codec.decode(packet)
        except av.error.MemoryError as error:
            raise InputError(f"cannot decode {self._name}: {reason(error)}") from None
        except av.EOFError:
            return []
        except av.FFmpegError:
            # A recording that starts between keyframes is not damaged; players skip to the first one too.
            self.damaged += self.has_decoded or packet is None or packet.is_keyframe
            return []
        self.damaged += packet is not None and packet.is_corrupt and not any(frame.is_corrupt for frame in frames)
        self.has_decoded |= bool(frames)
        return list(map(from_linear, frames)) if self._codec.name in LINEAR_CODECS else frames

    def cropped(self, frame: av.VideoFrame) -> av.VideoFrame:
        """Without the edges that the container hides."""
        left, top, right, bottom = self._margins
        if self._margins == NO_MARGINS or left + right >= frame.width or top + bottom >= frame.height:
            return frame
        window = f"iw-{left + right}:ih-{top + bottom}:{left}:{top}:exact=1"
        return timed_like(Lavfi(frame, [("crop", window), ("copy", "")]).push(frame)[0], frame)

    def restart(self, every_frame: bool = True) -> None:
        """After a seek. Leaving out the frames that no other depends on roughly halves the decoding."""
        if self._codec.is_open:
            self._codec.flush_buffers()
        self._codec.skip_frame = "DEFAULT" if every_frame else "NONREF"


class TrackDecoder:
    """A decoder of its own for a track, since several may read one track at once."""

    def __init__(self, stream: Stream) -> None:
        # Only a stream's template takes over all that a codec must know. The container is never written.
        self._holder = av.open(io.BytesIO(), "w", "null")
        self.codec: Any = self._holder.add_stream_from_template(stream, opaque=True).codec_context

    def decode(self, packet: Packet | None) -> list[av.AudioFrame]:
        """A damaged packet leaves a gap, as in a player."""
        with suppress(av.FFmpegError):
            return self.codec.decode(packet)
        return []
