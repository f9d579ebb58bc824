"""Pictures held in memory, to draw from at random."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from vidsal_av.vision.arrays import Array, size_of

from .store import Layer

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
    def __init__(self, work: Path, names: list[str], *layers: str, may_hold_text: bool = False) -> None:
        arrays = {layer: Layer(work, layer).all(names) for layer in ("image", "faces", *layers)}
        self._pictures = [
            Picture(**{layer: each[index] for layer, each in arrays.items()}, may_hold_text=may_hold_text)
            for index in range(len(names))
        ]

    def __len__(self) -> int:
        return len(self._pictures)

    def __getitem__(self, index: int) -> Picture:
        return self._pictures[index]

    def any(self, random: Generator) -> Picture:
        return self[random.integers(len(self))]

    def where(self, is_kept: Callable[[Picture], bool]) -> Self:
        return self._holding(list(filter(is_kept, self._pictures)))

    def steepened(self) -> Self:
        """A teacher's masks of people have soft edges, and a size of their own."""
        return self._holding(
            [
                replace(each, people=cv2.LUT(cv2.resize(each.people, size_of(each.image)), _STEEPER))
                for each in self._pictures
            ]
        )

    def _holding(self, pictures: list[Picture]) -> Self:
        pool = copy(self)
        pool._pictures = pictures
        return pool


class Mixture:
    """Draws from several pools, each with its weight."""

    def __init__(self, *weighted: tuple[Pool, float]) -> None:
        self._pools, weights = zip(*weighted, strict=True)
        self._chances = np.divide(weights, sum(weights))

    def any(self, random: Generator) -> Picture:
        return self._pools[random.choice(len(self._pools), p=self._chances)].any(random)
