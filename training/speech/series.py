"""Measures the clips once: how the largest face's lips move, and the power in each band of the sound."""

import zlib
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from numpy.random import Generator

from training.data.store import Layer
from training.teachers.faces import FaceFinder
from vidsal_av.core.sound import Sound
from vidsal_av.models.faces import read_faces
from vidsal_av.models.speech import RATE, band_powers
from vidsal_av.vision.arrays import Array, size_of
from vidsal_av.vision.box import Box

from .clips import Clips

_LONGEST_PICTURE_SECONDS = 9
_LONGEST_SOUND_SECONDS = 60
_SEARCH_SECONDS = 1.5  # How often a lost face is looked for.
_SEARCHED_SIDE = 256  # Pixels.
_SURE_FACE = 0.8  # YuNet's score.
_SMALLEST_FACE = 24  # Pixels of its height.
_SHRUNK_SHARE = 0.4  # So many clips are read as if they were filmed from afar.
_SHRUNK_FACES = (26, 70)  # Pixels of their height.


def measure_sound(clips: Clips, work: Path) -> dict[str, Array]:
    """Gives (steps, bands) for each clip."""

    def powers(name: str) -> Array:
        resampler, parts = av.AudioResampler("flt", "mono", Sound.rate), [np.empty((1, 0), np.float32)]
        with clips[name]() as container:
            frames = container.decode(audio=0) if container.streams.audio else ()
            for frame in takewhile(lambda frame: frame.time < _LONGEST_SOUND_SECONDS, frames):
                if len(parts) == 1:  # Sound that starts after its picture keeps its place.
                    parts.append(np.zeros((1, max(round(frame.time * Sound.rate), 0)), np.float32))
                parts += [each.to_ndarray() for each in resampler.resample(frame)]
        return band_powers(np.hstack(parts))[0]

    layer = Layer(work / "speech", "powers")
    layer.fill(list(clips), powers)
    return {name: layer[name] for name in clips}


def measure_lips(clips: Clips, work: Path, reader: Path) -> dict[str, Array]:
    """Gives (steps, measures) for each clip, with NaN where no face is seen."""
    finder = FaceFinder(work, _SURE_FACE, _SEARCHED_SIDE)

    def lips(name: str) -> Array:
        with clips[name]() as container:
            rows = np.array([*_followed(container, finder, reader, np.random.default_rng(zlib.crc32(name.encode())))])
        times = np.arange(0, rows[-1, 0], 1 / RATE)
        return np.column_stack([np.interp(times, rows[:, 0], each) for each in rows.T[1:]]).astype(np.float32)

    layer = Layer(work / "speech", "lips")
    layer.fill(list(clips), lips)
    return {name: layer[name] for name in clips}


def _followed(container: InputContainer, finder: FaceFinder, reader: Path, random: Generator) -> Iterator[list[float]]:
    """Yields each frame's time and lips."""
    wanted_height = random.uniform(*_SHRUNK_FACES) if random.random() < _SHRUNK_SHARE else np.inf
    box, searched, scale = None, -np.inf, 1.0
    for frame in takewhile(lambda frame: frame.time < _LONGEST_PICTURE_SECONDS, container.decode(video=0)):
        if box is None and frame.time >= searched + _SEARCH_SECONDS:
            searched = frame.time
            found = [Box(*row[:4].tolist()) for row in finder.faces(frame.to_ndarray(format="rgb24"))]
            large = [each for each in found if each.height * frame.height >= _SMALLEST_FACE]
            box = max(large, key=lambda each: each.area, default=None)
            scale = min(wanted_height / (box.height * frame.height), 1) if box else 1
        lips = [np.nan] * 4
        if box:
            luma = frame.to_ndarray(format="yuv420p")[: frame.height]
            luma = cv2.resize(luma, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            (reading,) = read_faces(luma, 255, size_of(luma), [box], reader)
            box = box.towards(reading.face.box, 0.5) if reading.logit > -1 else None
            lips = reading.lips if box else lips
        yield [frame.time, *lips]
