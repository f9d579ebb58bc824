"""A ladder's sound. Players wait for sound that is missing, so it runs without a gap from start to end."""

from fractions import Fraction
from functools import cached_property

import av

from vidsal_av.media.read.packets import Packet

from ..tracks import Copy, silent_frame
from .labels import Label
from .segments import CLOCK_OFFSET, Segmenter

_FRAME = 1024  # The samples in a packet of AAC-LC.
_JITTER_SECONDS = 0.04  # Smaller gaps and overlaps come from a coarse clock.


class Sound:
    kind = "audio"

    def __init__(self, track: Copy, segmenter: Segmenter, label: Label) -> None:
        self._track, self.segmenter, self.label = track, segmenter, label
        self.layout: av.AudioLayout = track.stream.codec_context.layout
        self._rate = segmenter.timescale
        self._next: int | None = None  # The next sample's number.
        self.came_late = False
        """Whether some of it came after silence had taken its place."""

    def carry(self, packet: Packet | None) -> None:
        lateness = 0
        for each in self._track.remux(packet):
            due = round(each.pts * each.time_base * self._rate)
            if self._next is None:  # Silence leads up to it exactly.
                self._next = min(due, -(-due % _FRAME))
                self._fill(due)
            if due - self._next > _JITTER_SECONDS * self._rate:
                self._fill(due - _FRAME // 2)
            lateness = self._next - due
            if lateness <= max(_JITTER_SECONDS * self._rate, _FRAME // 2):
                self._add(each)
        self.came_late |= lateness > self._rate

    def last_until(self, seconds: Fraction) -> None:
        self._fill(round(seconds * self._rate))

    def _fill(self, sample: int) -> None:
        while (self._next or 0) < sample:
            self._add(av.Packet(self._silence))

    def _add(self, packet: Packet) -> None:
        packet.pts = packet.dts = self._next or 0
        packet.duration, packet.is_keyframe = _FRAME, True
        self._next = packet.pts + _FRAME
        if packet.pts >= -CLOCK_OFFSET * self._rate:
            self.segmenter.add(packet)

    @cached_property
    def _silence(self) -> bytes:
        """A packet that fits between those of any encoder of this rate and layout."""
        encoder = av.CodecContext.create("aac", "w")
        encoder.sample_rate, encoder.layout, encoder.format = self._rate, self.layout, "fltp"
        packets = encoder.encode(silent_frame(encoder, 4 * _FRAME)) + encoder.encode(None)
        return bytes(packets[2])  # The first ones hold the encoder's name.
