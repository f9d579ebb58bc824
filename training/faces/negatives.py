"""Gathers what looks like a face and is none: animals, wheels, clocks, hands, ears and logos."""

import zlib
from pathlib import Path

import numpy as np

from training.data.store import Layer
from training.teachers.faces import FaceFinder
from vidsal_av.vision.arrays import Array

from .crops import Crops, crop, gray, places, shows_an_animal

# Of each set, one picture in so many is searched.
_EVERY = {"wider": 2, "things": 1, "everyday": 3, "duts": 10, "seated": 10, "rooms": 4, "software": 4}
_ANIMALS_EVERY = 2
_SIDE = 288  # Pixels at which it is searched.
_FAINTEST_SCORE = 0.03
_MOST_SUSPECTS = 6  # Of a picture.
_RANDOM_PLACES = 2  # Of a picture.
_SMALLEST = 8  # Pixels.
# From these scores of YuNet's, what it finds may be a true face.
_DOUBTFUL_SCORE = 0.35
_DOUBTFUL_SCORE_AMONG_ANIMALS = 0.85


def mine(work: Path) -> None:
    images, faces, stored = Layer(work, "image"), Layer(work, "faces"), Crops(work, "negatives")
    finder = FaceFinder(work, _FAINTEST_SCORE, _SIDE)
    names = [name for each, every in _EVERY.items() for name in images.names(each)[::every]]
    animals = [name for name in images.names("duts") if shows_an_animal(name)]
    for name in stored.missing(names + animals[::_ANIMALS_EVERY]):
        rgb = images[name]
        found = finder.faces(rgb)
        doubtful = _DOUBTFUL_SCORE_AMONG_ANIMALS if shows_an_animal(name) else _DOUBTFUL_SCORE
        true = faces[name] if name.startswith("wider/") else np.vstack([faces[name], found])
        true = true[true[:, 4] >= doubtful]
        suspects = _clear_of(true, found, rgb)[:_MOST_SUSPECTS] + _clear_of(true, _anywhere(name), rgb)
        luma = gray(rgb)
        stored.store(name, [crop(luma, centre, size) for centre, size in suspects])


def _anywhere(name: str) -> Array:
    random = np.random.default_rng(zlib.crc32(name.encode()))
    centres = random.normal(0.5, 0.17, (_RANDOM_PLACES, 2)).clip(0, 1)
    halves = np.exp(random.uniform(np.log(0.03), np.log(0.3), (_RANDOM_PLACES, 1)))
    return np.hstack([centres - halves, centres + halves])


def _clear_of(faces: Array, boxes: Array, rgb: Array) -> list[tuple[Array, float]]:
    """Returns the centre and size of each box that is not on a face."""
    face_centres, face_sizes, _ = places(faces, rgb)
    return [
        (centre, size)
        for centre, size, _ in zip(*places(boxes, rgb), strict=True)
        if size >= _SMALLEST and (np.abs(face_centres - centre).max(axis=1) > 0.4 * (face_sizes + size)).all()
    ]
