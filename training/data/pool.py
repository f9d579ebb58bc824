"""Pictures held in memory, to draw from at random."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from vidsal_av.vision.arrays import Array

from .store import Layer, unpacked


@dataclass(frozen=True)
class Picture:
    """An image and those of its labels that are known. training/data/sources.py describes them."""

    image: Array
    faces: Array
    subject: Array | None = None
    people: Array | None = None
    persons: Array | None = None
    attention: Array | None = None


class Pool:
    """It reads only the `layers` that are named, so that labels which are made later do not change a stage."""

    def __init__(self, work: Path, names: list[str], *layers: str) -> None:
        stored = {layer: Layer(work, layer) for layer in ("image", "faces", *layers)}
        self._pictures = [{layer: each.packed(name) for layer, each in stored.items()} for name in names]

    def __len__(self) -> int:
        return len(self._pictures)

    def __getitem__(self, index: int) -> Picture:
        return Picture(**{layer: unpacked(packed) for layer, packed in self._pictures[index].items() if packed})

    def any(self, random: Generator) -> Picture:
        return self[random.integers(len(self))]


class Mixture:
    """Draws from several pools, each with its weight."""

    def __init__(self, *weighted: tuple[Pool, float]) -> None:
        self._pools, weights = zip(*weighted, strict=True)
        self._chances = np.divide(weights, sum(weights))

    def any(self, random: Generator) -> Picture:
        return self._pools[random.choice(len(self._pools), p=self._chances)].any(random)
