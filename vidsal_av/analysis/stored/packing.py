"""Observations as they are stored and sent between processes: a compressed map, and the signals that have changed."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import av
import msgspec
import numpy as np
from av.video.reformatter import ColorRange

from vidsal_av.core.frame import ATTENTION, Observation
from vidsal_av.core.keys import Key
from vidsal_av.core.stored_values import encoded
from vidsal_av.vision.arrays import Array, Size, size_of, to_bytes
from vidsal_av.vision.box import Box

from .format import NULL

type Signals = dict[str, tuple[Key[Any], Any]]
TICK = Fraction(1, 1000)  # Matroska's clock.


class PackedMap(msgspec.Struct, frozen=True):
    """One frame of FFV1, which needs no other to be decoded."""

    size: Size
    data: bytes

    def read(self) -> Array:
        codec: Any = av.CodecContext.create("ffv1", "r")
        codec.width, codec.height = self.size
        codec.thread_count = 1
        return codec.decode(av.Packet(self.data))[0].to_ndarray() / np.float32(255)


PACKED_MAP = Key[PackedMap]("packed_map")
"""Spares an observation's map from being decoded only to be encoded again."""


class Packed(msgspec.Struct):
    time: float
    duration: float
    size: Size
    area: Box
    starts_shot: bool
    map: PackedMap
    changes: dict[str, msgspec.Raw]
    """The signals that differ from those of the frame before."""


class Packer:
    """It packs one stream's observations in turn."""

    def __init__(self) -> None:
        self._values: dict[str, object] = {}
        self._raw: dict[str, msgspec.Raw] = {}
        self._encoder: Any = None
        self._last_map: tuple[Array, PackedMap] | None = None

    def packed(self, seen: Observation) -> Packed:
        map = seen[PACKED_MAP] if PACKED_MAP in seen else self._packed_map(seen.map_reader()())
        return Packed(seen.time, seen.duration, seen.size, seen.area, seen.starts_shot, map, self._changes(seen))

    def _changes(self, seen: Observation) -> dict[str, msgspec.Raw]:
        values = {name: value for name, (key, value) in seen.signals.items() if key.stored_as}
        raw = {name: self._encoded(name, value) for name, value in values.items()}
        changed = {name: each for name, each in raw.items() if self._raw.get(name) != each}
        gone = dict.fromkeys(self._raw.keys() - raw.keys(), NULL)
        self._values, self._raw = values, raw
        return changed | gone

    def _encoded(self, name: str, value: object) -> msgspec.Raw:
        """Most signals are held for several frames. Only those that are never changed in place can be known by that."""
        is_held = self._values.get(name) is value and (isinstance(value, tuple) or name == ATTENTION.name)
        return self._raw[name] if is_held else encoded(value)

    def _packed_map(self, values: Array) -> PackedMap:
        if self._last_map is None or self._last_map[0] is not values:
            if self._encoder is None:
                self._encoder = av.CodecContext.create("ffv1", "w")
                set_up_for_maps(self._encoder, size_of(values))
            (packet,) = self._encoder.encode(av.VideoFrame.from_ndarray(to_bytes(values), "gray"))
            self._last_map = values, PackedMap(size_of(values), bytes(packet))
        return self._last_map[1]


def set_up_for_maps(encoder: Any, size: Size) -> None:
    """At level 1 each frame holds its own header, so frames from many encoders make one stream."""
    encoder.width, encoder.height = size
    encoder.pix_fmt = "gray"
    encoder.color_range = ColorRange.JPEG
    encoder.sample_aspect_ratio = Fraction(1)
    encoder.time_base = TICK
    encoder.thread_count = 1
    encoder.options = {"level": "1", "g": "1"}


def updated(signals: Signals, changes: Mapping[str, msgspec.Raw]) -> Signals:
    """Gives the signals of the next frame."""
    merged = signals | {name: (_stored_key(name), raw) for name, raw in changes.items()}
    for name, raw in changes.items():
        if raw == NULL:
            merged.pop(name)
    return merged


@lru_cache(maxsize=256)
def _stored_key(name: str) -> Key[Any]:
    return Key(name, stored_as=Any)
