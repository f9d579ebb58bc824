"""Pictures held in memory, to draw from at random."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from vidsal_av.vision.arrays import Array

from .store import Layer, unpacked

_STEEPER = np.interp(np.arange(256), (70, 170), (0, 255)).astype(np.uint8)


@dataclass(frozen=True)
class Picture:
    """An image and those of its labels that are known. training/data/sources.py describes them."""

    image: Array
    faces: Array
    subject: Array | None = None
    people: Array | None = None
    persons: Array | None = None
    attention: Array | None = None
    may_hold_text: bool = False
    """Whether it may have captions of its own, which are not labelled."""


class Pool:
    """With `is_soft`, the masks of people may be a teacher's, whose edges are made steeper."""

    def __init__(
        self, work: Path, names: list[str], *layers: str, may_hold_text: bool = False, is_soft: bool = False
    ) -> None:
        self._is_soft = is_soft
        self._may_hold_text = may_hold_text
        stored = {layer: Layer(work, layer) for layer in ("image", "faces", *layers)}
        self._pictures = [{layer: each.packed(name) for layer, each in stored.items()} for name in names]

    def __len__(self) -> int:
        return len(self._pictures)

    def __getitem__(self, index: int) -> Picture:
        layers = {layer: unpacked(packed) for layer, packed in self._pictures[index].items() if packed}
        if self._is_soft:
            layers["people"] = cv2.LUT(layers["people"], _STEEPER)
        return Picture(**layers, may_hold_text=self._may_hold_text)

    def any(self, random: Generator) -> Picture:
        return self[random.integers(len(self))]


class Mixture:
    """Draws from several pools, each with its weight."""

    def __init__(self, *weighted: tuple[Pool, float]) -> None:
        self._pools, weights = zip(*weighted, strict=True)
        self._chances = np.divide(weights, sum(weights))

    def any(self, random: Generator) -> Picture:
        return self._pools[random.choice(len(self._pools), p=self._chances)].any(random)
