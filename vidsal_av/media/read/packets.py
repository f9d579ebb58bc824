"""Streams of packets, put on one clock and in order of time."""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from vidsal_av.media.clock import Clock

Packet = Any  # PyAV's Packet is generic in its stubs only.
_LEAP_SECONDS, _STEP_BACK_SECONDS = 10, 0.25
_UNNOTICED_SECONDS = 0.045  # Of sound against picture.
_MOST_WAITING_BYTES = 64 << 20
_SOUND_LEAD_SECONDS = 0.2  # A frame's sound must be there before the frame is.


def ticks_of(packet: Packet) -> int | None:
    return packet.dts if packet.pts is None else packet.pts


def is_steady(packet: Packet) -> bool:
    """Pictures and sound come all the time; subtitles come when they will."""
    return packet.stream.type in ("video", "audio")


def continued(packets: Iterable[Packet]) -> Iterator[Packet]:
    """Where a broadcast's clock starts again, all its tracks are moved alike to go on from there.

    A track that merely falls silent comes back near the others, and keeps its gap.
    """
    tracks: dict[int, _Track] = {}
    restarts, offset = 0, 0.0  # The latest restart that any track has met.
    for packet in packets:
        ticks = packet.pts if packet.dts is None else packet.dts
        if ticks is None:
            yield packet
            continue
        given = float(ticks * packet.time_base)
        length = float(packet.duration * packet.time_base)
        track = _Track(restarts, offset, given + offset)
        if is_steady(packet):
            track = tracks.setdefault(packet.stream.index, track)
            now = max(each.end for each in tracks.values())
            if track.last - _STEP_BACK_SECONDS <= given + track.offset <= now + _LEAP_SECONDS:
                track.step = length or min(given + track.offset - track.last, 1)
            else:
                if track.restarts == restarts:  # It is the first to meet this one.
                    restarts = restarts + 1
                    offset = (track.end if now - track.end < _LEAP_SECONDS else now) - given
                seamless = packet.stream.type == "video" and abs(given + offset - track.end) < _UNNOTICED_SECONDS
                track.restarts = restarts
                track.offset = track.end - given if seamless else offset
            track.last = given + track.offset
        shift = round(track.offset / packet.time_base)
        packet.pts, packet.dts = (None if time is None else time + shift for time in (packet.pts, packet.dts))
        yield packet


@dataclass
class _Track:
    restarts: int
    offset: float
    last: float
    step: float = 0

    @property
    def end(self) -> float:
        return self.last + self.step


def timed(packets: Iterable[Packet], origin: Fraction) -> Iterator[tuple[float, Packet]]:
    """Each packet with its decoding time in seconds, repaired so that a track's times always rise."""
    clocks: dict[int, Clock] = {}
    for packet in packets:
        ticks = packet.pts if packet.dts is None else packet.dts
        tick = float(packet.time_base)
        if is_steady(packet):
            if packet.stream.index not in clocks:
                clocks[packet.stream.index] = Clock(1 / tick, packet.duration or 1)
            ticks = clocks[packet.stream.index].repair(ticks, packet.duration)
        yield (ticks or 0) * tick - float(origin), packet


def in_order(packets: Iterable[tuple[float, Packet]], tracks: set[int], reach: float) -> Iterator[tuple[float, Packet]]:
    """Packets wait until each of those tracks has caught up, for at most `reach` seconds of the file."""
    waiting: list[tuple[float, int, float, Packet]] = []
    counts, numbers, size = Counter[int](), itertools.count(), 0
    for time, packet in packets:
        lead = _SOUND_LEAD_SECONDS if packet.stream.type == "audio" else 0
        heapq.heappush(waiting, (time - lead, next(numbers), time, packet))
        counts[packet.stream.index] += 1
        size += packet.size
        while waiting and (all(map(counts.get, tracks)) or time - waiting[0][2] > reach or size > _MOST_WAITING_BYTES):
            *_, due, first = heapq.heappop(waiting)
            counts[first.stream.index] -= 1
            size -= first.size
            yield due, first
    yield from ((due, packet) for *_, due, packet in sorted(waiting))
