"""Packets to frames, skipping damage as a player would."""

from typing import Any

import av

from ..errors import InputError, reason
from .cores import decoder_threads
from .input import Input
from .planes import copy_colour_tags
from .upright import MOST_PIXELS


class Decoder:
    def __init__(self, input: Input, live: bool, threads: int) -> None:
        self._name, stated = input.name, input.video.codec_context
        self.first: av.VideoFrame | None = None
        """The first frame decoded, whose side data speaks for the stream."""
        self.damaged = 0
        """The packets that were lost or corrupt, apart from those whose frames say so themselves."""
        self._codec: Any = stated
        has_alpha = any(key.lower() == "alpha_mode" and value == "1" for key, value in input.video.metadata.items())
        if has_alpha and stated.name in ("vp8", "vp9"):  # FFmpeg's own decoders drop the alpha.
            self._codec = av.CodecContext.create("libvpx-vp9" if stated.name == "vp9" else "libvpx", "r")
            copy_colour_tags(stated, self._codec)
        self._codec.thread_type = "SLICE" if live else "AUTO"  # Each frame thread adds a frame of delay.
        self._codec.thread_count = threads or decoder_threads(stated.width * stated.height)
        self._codec.options = {"max_pixels": str(MOST_PIXELS)}

    @property
    def reorder_depth(self) -> int:
        return self._codec.reorder_depth

    def decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        """None drains."""
        try:
            frames = self._codec.decode(packet)
        except av.error.MemoryError as error:
            raise InputError(f"cannot decode {self._name}: {reason(error)}") from None
        except av.EOFError:
            return []
        except av.FFmpegError:
            # A recording that starts between keyframes is not damaged; players skip to the first one too.
            self.damaged += self.first is not None or packet is None or packet.is_keyframe
            return []
        self.damaged += packet is not None and packet.is_corrupt and not any(frame.is_corrupt for frame in frames)
        self.first = self.first or next(iter(frames), None)
        return frames

    def restart(self, every_frame: bool = True) -> None:
        """After a seek. Leaving out the frames that no other depends on roughly halves the decoding."""
        if self._codec.is_open:
            self._codec.flush_buffers()
        self._codec.skip_frame = "DEFAULT" if every_frame else "NONREF"
