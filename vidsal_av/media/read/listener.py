"""Decodes the sound for the analysis. That is every track, since a recorder may put the voice on any."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import av
from av.container import InputContainer

from .decoder import TrackDecoder
from .packets import Packet

_MOST_TRACKS = 16


@dataclass(frozen=True)
class _OtherTrack:
    index: int


def other_track_of(sound: av.AudioFrame) -> int | None:
    """Gives the index of its stream, or None if it is of the track that a player would choose."""
    return sound.opaque.index if isinstance(sound.opaque, _OtherTrack) else None


class Listener:
    def __init__(self, container: InputContainer) -> None:
        self._main = container.streams.best("audio")
        streams = [self._main, *container.streams.audio[:_MOST_TRACKS]]
        self._decoders = {
            each.index: TrackDecoder(each) for each in dict.fromkeys(streams) if each and each.codec_context
        }
        self.streams = set(self._decoders)

    def decode(self, packet: Packet, time: float) -> Iterator[av.AudioFrame]:
        """The packet starts at `time`."""
        for frame in self._decoders[packet.stream.index].decode(packet):
            frame.pts = round(time * frame.rate)
            frame.time_base = Fraction(1, frame.rate)
            if self._main and packet.stream.index != self._main.index:
                frame.opaque = _OtherTrack(packet.stream.index)
            time += frame.samples / frame.rate
            yield frame
