"""A ladder's subtitles, as WebVTT."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from vidsal_av.media.read.packets import Packet

from ..tracks import Copy
from ..webvtt import cue, document
from .labels import Label
from .segments import CLOCK_OFFSET, Segment

_TIMESTAMP_MAP = f"X-TIMESTAMP-MAP=MPEGTS:{round(CLOCK_OFFSET * 90000)},LOCAL:00:00:00.000"


@dataclass(frozen=True)
class _Cue:
    start: Fraction
    end: Fraction
    text: str


class Subtitles:
    kind = "subtitle"

    def __init__(self, track: Copy, label: Label) -> None:
        self._track, self.label = track, label
        self._cues: list[_Cue] = []

    def carry(self, packet: Packet | None) -> None:
        for each in self._track.remux(packet):
            start, end = (Fraction(ticks * each.time_base) for ticks in (each.pts, each.pts + each.duration))
            text = bytes(each).decode(errors="replace").strip("\0")
            placing = bytes(each.get_sidedata("webvtt_settings")) if each.has_sidedata("webvtt_settings") else b""
            if text.strip() and end > start:
                self._cues.append(_Cue(start, end, cue(start, end, text, placing.decode(errors="replace"))))

    def whole(self) -> bytes:
        return document([each.text for each in self._ordered()])

    def cut_like(self, segments: Sequence[Segment]) -> list[bytes]:
        """A file for each, with the cues that show during it and their place on the segments' clock."""
        starts, ends = [each.start for each in segments], [each.end for each in segments]
        shown: list[list[str]] = [[] for _ in segments]
        for each in self._ordered():
            for texts in shown[bisect_right(ends, each.start) : bisect_left(starts, each.end)]:
                texts.append(each.text)
        return [document(texts, _TIMESTAMP_MAP) for texts in shown]

    def _ordered(self) -> list[_Cue]:
        return sorted(self._cues, key=lambda each: each.start)
