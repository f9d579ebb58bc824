"""The other tracks' packets, waiting for the picture to catch up."""

import math
import pickle
from collections.abc import Iterator

import av
from av.packet import PacketSideData, packet_sidedata_type_from_literal

from vidsal_av.media.read.packets import Packet
from vidsal_av.media.spool import Spool

_MOST_BYTES = 16 << 20  # Sound may outlast its picture by hours.


class WaitingPackets:
    """The reader's thread puts them in. They come out as copies, since muxing changes a packet."""

    def __init__(self) -> None:
        self._spool = Spool(_MOST_BYTES)
        self._next: tuple[int, Packet] | None = None
        self.close = self._spool.close

    def put(self, packet: Packet) -> None:
        names = "pts", "dts", "duration", "time_base", "is_keyframe"
        facts = {name: getattr(packet, name) for name in names}
        side_data = [(each.data_type, bytes(each)) for each in packet.iter_sidedata()]
        self._spool.put(pickle.dumps((packet.stream.index, bytes(packet), facts, side_data)))

    def until(self, seconds: float = math.inf) -> Iterator[tuple[int, Packet]]:
        """Those that are due by that time on the source's own clock, each with its stream's index."""
        while waiting := self._next or self._read():
            packet = waiting[1]
            ticks = packet.pts if packet.dts is None else packet.dts
            self._next = waiting if ticks is not None and ticks * packet.time_base > seconds else None
            if self._next:
                return
            yield waiting

    def _read(self) -> tuple[int, Packet] | None:
        if (stored := self._spool.get()) is None:
            return None
        index, data, facts, side_data = pickle.loads(stored)
        packet: Packet = av.Packet(len(data))  # Its own buffer has the padding that decoders read into.
        packet.update(data)
        for name, value in facts.items():
            setattr(packet, name, value)
        for kind, content in side_data:
            entry = PacketSideData(packet_sidedata_type_from_literal(kind), len(content))  # type: ignore[call-arg]
            entry.update(content)
            packet.set_sidedata(entry)
        return index, packet
