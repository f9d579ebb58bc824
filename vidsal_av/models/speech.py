"""Runs the two small models of speech. Their codes agree where these lips make this sound."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from vidsal_av.core.sound import Sound
from vidsal_av.vision.arrays import Array

from .runtime import loaded

VOICE = Path(__file__).with_name("voice.onnx")
LIPS = Path(__file__).with_name("lips.onnx")
RATE = 25  # Steps of a series in a second.
BANDS = 40
_STEP = Sound.rate // RATE  # Samples.
_LOWEST_HERTZ = 75
_HIGHEST_HERTZ = 7000
_LOUDEST = 1e3  # Damaged floating-point sound can hold any number.
# A voice is taken to be there once its chance has averaged so much, for so long.
_SURE_VOICE = 0.85
_SURE_VOICE_STEPS = 10


def band_powers(samples: Array) -> Array:
    """Turns (channels, samples) into (channels, steps, bands) on the mel scale. A last part of a step is dropped."""
    steps = samples[:, : samples.shape[1] // _STEP * _STEP].reshape(len(samples), -1, _STEP)
    taper, bands = _filters()
    return (np.abs(np.fft.rfft(np.fmin(np.fmax(steps, -_LOUDEST), _LOUDEST) * taper)) ** 2 @ bands).astype(np.float32)


@cache
def _filters() -> tuple[Array, Array]:
    mels = np.log1p(np.fft.rfftfreq(_STEP, 1 / Sound.rate) / 700)
    centres, apart = np.linspace(np.log1p(_LOWEST_HERTZ / 700), np.log1p(_HIGHEST_HERTZ / 700), BANDS, retstep=True)
    triangles = (1 - np.abs(mels[:, None] - centres) / apart).clip(0)
    return np.sqrt(np.hanning(_STEP)).astype(np.float32), triangles.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Spectrogram:
    """A stretch of one sound track. The model runs on it only if it is asked about."""

    end: float
    powers: Array
    """(channels, steps, bands)."""

    @cached_property
    def voice(self) -> tuple[Array, Array]:
        """The chance of a voice, as (channels, steps), and its code, as (channels, steps, code)."""
        logits, codes = loaded(VOICE).run({"powers": self.powers}, ["logits", "codes"]).values()
        return 0.5 + np.tanh(logits / 2) / 2, codes

    @cached_property
    def holds_a_voice(self) -> bool:
        totals = self.voice[0].cumsum(axis=1)
        means = (totals[:, _SURE_VOICE_STEPS:] - totals[:, :-_SURE_VOICE_STEPS]) / _SURE_VOICE_STEPS
        return bool((means > _SURE_VOICE).any())


def read_lips(lips: Array) -> tuple[Array, Array]:
    """Turns (faces, steps, measures) into the logit that they talk, as (faces, steps), and their code."""
    logits, codes = loaded(LIPS).run({"lips": lips.astype(np.float32)}, ["logits", "codes"]).values()
    return logits, codes
