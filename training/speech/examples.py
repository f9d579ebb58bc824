"""Batches for the speech models: stretches of talk, of listening and of noise, spliced and spoilt."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from numpy.random import Generator
from scipy.ndimage import maximum_filter1d
from scipy.signal import lfilter

from training.loop import Batch
from vidsal_av.models.speech import BANDS
from vidsal_av.vision.arrays import Array

PAIRS = 32  # A batch opens with so many lips and their own sound.
LONGEST = 80  # Steps of an example.
_SHORTEST = 14
_OTHERS = 16  # Lips and sounds that have nothing in common, in which talk starts, stops or is missing.
_VOICED = 0.01  # Of a clip's loud steps' power.
_VOICE_GAP = 7  # Steps. A shorter pause is part of the voice.
_TALK_GAP = 15  # Steps. A shorter pause is part of the turn.


@dataclass(frozen=True)
class Talk:
    lips: Array
    powers: Array

    @cached_property
    def labels(self) -> Array:
        """Has two rows: whether each step is part of a turn, and whether it is part of a voice."""
        loudness = self.powers[:, 2:].sum(axis=1)
        is_loud = loudness > _VOICED * np.percentile(loudness, 90)
        return np.array([maximum_filter1d(is_loud, gap) for gap in (_TALK_GAP, _VOICE_GAP)])


def runs(marked: Array, shortest: int) -> list[slice]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
    return [slice(start, end) for start, end in edges if end - start >= shortest]


@dataclass
class Examples:
    talks: list[Talk]
    backgrounds: list[list[Array]]
    """The powers of each kind of sound that holds no voice."""
    listeners: list[Array] = field(default_factory=list)
    """Lips that were filmed while no voice was heard."""

    def batch(self, random: Generator) -> Batch:
        """Gives lips, whether they talk, powers, and whether those hold a voice."""
        steps = int(random.triangular(_SHORTEST, LONGEST, LONGEST))
        examples = [self._pair(steps, random) for _ in range(PAIRS)]
        examples += [self._other(steps, random) for _ in range(_OTHERS)]
        spoilt = [
            (_as_tracked(lips, random), talking, self._as_recorded(powers, random), voiced)
            for lips, talking, powers, voiced in examples
        ]
        return [torch.from_numpy(np.array(part, np.float32)) for part in zip(*spoilt, strict=True)]

    def _pair(self, steps: int, random: Generator) -> tuple[Array, Array, Array, Array]:
        talk = self.talks[random.integers(len(self.talks))]
        places = _places(len(talk.lips), steps, np.exp(random.normal(0, 0.1)), random)
        nearest = places.round().astype(int)
        talking, voiced = talk.labels[:, nearest]
        return _between(talk.lips, places), talking, talk.powers[nearest] / (BANDS * talk.powers.mean()), voiced

    def _other(self, steps: int, random: Generator) -> tuple[Array, Array, Array, Array]:
        lips, talking, powers, voiced = self._pair(steps, random)
        turn = (np.arange(steps) < random.integers(steps)) ^ (random.random() < 0.5)
        turn &= random.random() < 0.5
        resting = self._listener(steps, random)
        resting += _at_rest(lips) - resting.mean(axis=0) if turn.any() else 0
        return np.where(turn[:, None], lips, resting), talking & turn, powers * turn[:, None], voiced & turn

    def _listener(self, steps: int, random: Generator) -> Array:
        """Talk that is slowed down stands in for smiles and laughs, of which there is little footage."""
        if self.listeners and random.random() < 0.5:
            lips = self.listeners[random.integers(len(self.listeners))]
            return _between(lips, _places(len(lips), steps, random.uniform(0.6, 1.1), random))
        lips = self.talks[random.integers(len(self.talks))].lips
        return _between(lips, _places(len(lips), steps, np.exp(random.uniform(np.log(0.01), np.log(0.15))), random))

    def _as_recorded(self, powers: Array, random: Generator) -> Array:
        """Adds music or noise, a room's echo, another pitch, and a microphone's colour and hiss."""
        if random.random() < 0.6:
            kind = self.backgrounds[random.integers(len(self.backgrounds))]
            sound = kind[random.integers(len(kind))]
            sound = sound[_places(len(sound), len(powers), random.uniform(0.8, 1.3), random).round().astype(int)]
            powers = powers + sound / (sound.sum(axis=1).mean() + 1e-9) * 10 ** -random.triangular(-0.3, 1, 3)
        echo = random.uniform(0, 0.7) ** 2
        powers = _between(lfilter([1], [1, -echo], powers, axis=0).T, np.arange(BANDS) + random.normal(0, 1)).T
        hiss = 10 ** -random.uniform(2.7, 8) * _colour(random) * random.uniform(0.2, 1.8, powers.shape)
        return (powers + hiss * (random.random() < 0.9)) * _colour(random) * 10 ** random.uniform(-2, 3)


def _places(length: int, steps: int, speed: float, random: Generator) -> Array:
    """Steps through a series of that length from anywhere, and turns back at its end if it is too short."""
    places = random.uniform(0, max(length - 1 - speed * steps, 0)) + speed * np.arange(steps)
    return length - 1 - np.abs(places % (2 * (length - 1)) - (length - 1))


def _between(series: Array, places: Array) -> Array:
    places = places.clip(0, len(series) - 1)
    before = np.minimum(places.astype(int), len(series) - 2)
    return series[before] + (places - before)[:, None] * (series[before + 1] - series[before])


def _at_rest(lips: Array) -> Array:
    return np.sort(lips, axis=0)[len(lips) // 5]


def _colour(random: Generator) -> Array:
    return 10 ** np.interp(np.arange(BANDS) * 5 / BANDS, np.arange(6), random.normal(0, 0.5, 6))


def _as_tracked(lips: Array, random: Generator) -> Array:
    """Lips are read about twelve times a second, with noise, and some people hardly move theirs."""
    steps, apart = np.arange(len(lips)), random.triangular(1.5, 2, 2.8)
    reads = np.arange(-random.uniform(0, apart), len(lips) + apart, apart).round()
    rest = _at_rest(lips)
    read = rest + (_between(lips, reads) - rest) * np.exp(random.normal(-0.15, 0.3) + random.normal(0, 0.15, 4))
    shared, own = random.standard_normal((len(read), 1)), random.standard_normal(read.shape)
    read += np.exp(random.uniform(np.log(0.0003), np.log(0.004))) * (shared + 0.7 * own) * (random.random() < 0.9)
    return _between(read, np.interp(steps, reads, np.arange(len(reads))))
