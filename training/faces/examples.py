"""Batches for the face reader: stored crops as a tracker or a first guess would cut them, and spoilt."""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator

from training.loop import Batch
from training.scenes.pictures import framing
from vidsal_av.models.faces import FACE, SIDE
from vidsal_av.vision.arrays import Array

from . import crops

PAIRS = 16  # A batch opens with so many pairs of frames from one clip.
_PHOTOS = 30
_NEGATIVES = 34
_FRAMES_IN_REACH = 4  # The second of a pair is the same stored frame, or one of the next few.
_TRACKED = 0.3  # How loose a tracker's box is, where a first guess has 1.
_JITTER = 0.025  # Of a face's size: how far a tracker's box wanders between two readings.
_MIDDLE = np.full(2, crops.SIDE / 2)


class Examples:
    def __init__(self, work: Path) -> None:
        self.stored = {kind: crops.Crops(work, kind).load() for kind in ("frames", "photos", "negatives")}
        self.weights = {kind: np.ones(len(self.stored[kind][0])) for kind in ("photos", "negatives")}
        """How often each crop is drawn."""

    def batch(self, random: Generator) -> Batch:
        """Gives the gray crops and their targets: the face's place, its expression, and NaN for what is not known."""
        firsts = random.integers(len(self.stored["frames"][0]) - _FRAMES_IN_REACH, size=PAIRS)
        seconds = firsts + random.integers(-1, _FRAMES_IN_REACH + 1, PAIRS).clip(0)
        looks = random.integers(2**32, size=PAIRS)
        examples = [
            self._example("frames", index, _TRACKED, np.random.default_rng(look), random)
            for indices in (firsts, seconds)
            for index, look in zip(indices, looks, strict=True)
        ]
        for kind, count in (("photos", _PHOTOS), ("negatives", _NEGATIVES)):
            weights = self.weights[kind]
            for index in random.choice(len(weights), count, p=weights / weights.sum()):
                examples.append(self._example(kind, index, random.choice([_TRACKED, 1]), random, random))
        return [torch.from_numpy(np.array(part, np.float32)) for part in zip(*examples, strict=True)]

    def _example(
        self, kind: str, index: int, looseness: float, look: Generator, random: Generator
    ) -> tuple[Array, Array]:
        """`look` draws the view and the light, which the two of a pair share."""
        stored, (aspect, mouth_x, mouth_y, *expression, turn) = (each[index] for each in self.stored[kind])
        zoom = np.exp(look.normal(0, 0.17 * looseness) + random.normal(0, _JITTER)) * FACE / crops.FACE
        centre = _MIDDLE + (look.normal(0, 0.12 * looseness, 2) + random.normal(0, _JITTER, 2)) * crops.FACE
        matrix = framing(look, centre, zoom, (SIDE, SIDE), tilt_degrees=8)
        view = cv2.warpAffine(stored, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
        if random.random() < 0.12:
            covered = self._cover(view, random)
            x, y = np.nan_to_num(matrix @ (mouth_x, mouth_y, 1)).astype(int).clip(3, SIDE - 4)
            if covered[y - 3 : y + 4, x - 3 : x + 4].all():  # Hidden lips are read as shut, so that a hand cannot talk.
                expression[:4] = 0, np.nan, np.nan, np.nan
        offset = (matrix @ (*_MIDDLE, 1) - SIDE / 2) / FACE + 0 * aspect
        sides = np.linalg.norm(matrix[:, :2], axis=0) * crops.FACE / FACE * aspect ** np.array([0.5, -0.5])
        mirrored = np.sign(np.linalg.det(matrix[:, :2]))
        return _spoilt(view, look)[None], np.array([*offset, *np.log(sides), *expression, mirrored * turn])

    def _cover(self, view: Array, random: Generator) -> Array:
        """Puts something before the lower face, as a microphone or a hand is, and gives its mask."""
        centre, axes = random.uniform((0.15, 0.7), (0.85, 1.05)) * SIDE, random.uniform(0.12, 0.5, 2) * SIDE
        mask = cv2.ellipse(np.zeros_like(view), (tuple(centre), tuple(axes), random.uniform(0, 180)), 1, -1) > 0
        things = self.stored["negatives"][0]
        view[mask] = things[random.integers(len(things)), :SIDE, :SIDE][mask]
        return mask


def _spoilt(view: Array, random: Generator) -> Array:
    """Blurs it, lights it from one side, darkens it and adds noise. The result runs from 0 to 1."""
    if random.random() < 0.2:
        side = int(random.uniform(0.45, 0.85) * SIDE)
        view = cv2.resize(cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA), (SIDE, SIDE))
    shadows = np.exp(random.normal(0, random.choice([0.08, 0.35]), (2, 3)))
    light = cv2.resize((shadows * random.triangular(0.15, 1, 1.1)).astype(np.float32), (SIDE, SIDE))
    curve = (255 * np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.25))).astype(np.float32)
    grain = np.float32(random.uniform(0, 5)) * (random.random(view.shape, np.float32) - 0.5)
    return (cv2.LUT(view, curve) * light + grain).clip(0, 255).round() / 255
