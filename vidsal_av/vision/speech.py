"""Tells speech from the opening of the lips and the loudness of the voice. Series have RATE values a second."""

from functools import lru_cache

import numpy as np

from .arrays import Array, ramp

RATE = 25
_SYLLABLE_SECONDS = 0.03, 0.08  # Gaussians. Between them lie syllables; a smile or a laugh opens the lips more slowly.
_ACTIVITY_SECONDS, _SYNC_SECONDS = 0.3, 0.6
_LAGS = range(-7, 4)  # Of the sound. Lips open about 0.12 s before it, and a file may be 0.1 s out of step either way.
_STILL_LIPS, _MOVING_LIPS, _MOST_ACTIVITY = 5e-4, 2e-3, 1.4
_ACTIVITY_WEIGHT, _SYNC_WEIGHT, _SILENCE_WEIGHT = 2.7, 3.0, 7.0
_CHANCE_SYNC = 0.33  # What the best of so many lags gives for lips and a voice that have nothing in common.
_STEADY_DB, _VOICED_DB = 0.35, 0.9  # How much loudness swings with syllables: in a hum or held notes, and in speech.
_VOICE_HERTZ, _OPEN_MOUTH_HERTZ = (200, 3500), (800, 3000)


def band_powers(windows: Array, sample_rate: int) -> Array:
    """(windows, 2): the power of the whole voice, and of the band that grows as the mouth opens."""
    length = windows.shape[1]
    powers = np.abs(np.fft.rfft(windows * _taper(length))) ** 2
    bands = (
        slice(low * length // sample_rate, high * length // sample_rate)
        for low, high in (_VOICE_HERTZ, _OPEN_MOUTH_HERTZ)
    )
    return np.column_stack([powers[:, band].sum(axis=1) for band in bands])


def speaking_chances(gaps: Array, powers: Array | None, now: int) -> Array:
    """For each face, from its lips' `gaps` (faces, times) and any sound's `band_powers`, at that index of time."""
    count = gaps.shape[1]
    lips = gaps @ _band_pass(count, *_SYLLABLE_SECONDS)
    # The root makes many small movements count for more than one large one.
    activity = (np.sqrt(np.abs(lips)) @ _smoothing(count, _ACTIVITY_SECONDS)[:, now]) ** 2
    logits = _ACTIVITY_WEIGHT * np.minimum(np.log((activity + _STILL_LIPS) / _MOVING_LIPS), _MOST_ACTIVITY)
    if powers is not None:
        logits += _SYNC_WEIGHT * (_sync(lips, powers[:, 1], now) - _CHANCE_SYNC)
        logits -= _SILENCE_WEIGHT * (1 - _voice(powers[:, 0], now))
    odds = np.exp(logits)
    return odds / (1 + odds.sum())


def _sync(lips: Array, power: Array, now: int) -> Array:
    """The best correlation over the lags."""
    count = len(power)
    weights = _smoothing(len(power), _SYNC_SECONDS)[:, now]
    loudness = np.pad(power**0.3 @ _band_pass(count, *_SYLLABLE_SECONDS), max(map(abs, _LAGS)))
    lagged = np.array([loudness[max(map(abs, _LAGS)) - lag :][:count] for lag in _LAGS])
    spreads = np.sqrt(np.outer(lips**2 @ weights, lagged**2 @ weights) + 1e-16)
    return ((lips * weights) @ lagged.T / spreads).max(axis=1)


def _voice(power: Array, now: int) -> float:
    decibels = 10 * np.log10(power + 0.02)  # The floor is about 65 dB under full scale.
    swing = np.abs(decibels @ _band_pass(len(power), 0.03, 0.2)) @ _smoothing(len(power), _ACTIVITY_SECONDS)[:, now]
    return ramp(swing, _STEADY_DB, _VOICED_DB)


@lru_cache(maxsize=512)
def _smoothing(count: int, seconds: float) -> Array:
    """(from, to): a Gaussian mean."""
    weights = np.exp(-0.5 * (np.subtract.outer(np.arange(count), np.arange(count)) / (seconds * RATE)) ** 2)
    return weights / weights.sum(axis=0)


@lru_cache(maxsize=256)
def _band_pass(count: int, narrow: float, wide: float) -> Array:
    return _smoothing(count, narrow) - _smoothing(count, wide)


@lru_cache(maxsize=2)
def _taper(length: int) -> Array:
    return np.hanning(length).astype(np.float32)
