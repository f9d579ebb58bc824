"""Weighs the evidence of who speaks: how the lips move, whether a voice is heard, and whether the two agree."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array

_TALK_SECONDS = 0.3  # The spread of the Gaussian over which the lips' talk is averaged.
_VOICE_SECONDS = 0.3  # The same, for the voice.
_AGREEMENT_SECONDS = 1.5  # The same, over which their agreement is summed.
_TALK_WEIGHT = 1.0
_SILENCE_WEIGHT = 4.5  # What is taken from the logit when no voice is heard.
_MOST_LAG = 6  # Steps by which the sound may be early or late.
_LAGS = np.arange(-_MOST_LAG, _MOST_LAG + 1)
_LAG_SHARES = np.exp(-0.5 * (_LAGS / 2.5) ** 2) / np.exp(-0.5 * (_LAGS / 2.5) ** 2).sum()
_DUBBED = 0.25  # The chance that a speaker's sound does not fit their lips, as when it is dubbed or far out of step.
_MOST_AGREEMENT = 3.0  # A logit. More would keep the floor for one who has just stopped.


@dataclass(frozen=True, eq=False)
class Series:
    """What a model says of each face, or of each channel of sound, at each step."""

    values: Array
    """(series, steps): the logit of talk for lips, and the chance of a voice for sound."""
    codes: Array
    """(series, steps, code)."""
    known: Array
    """(series, steps): whether it was seen or heard then."""

    def mean(self, weights: Array) -> Array:
        return (self.values * self.known) @ weights / (self.known @ weights + 1e-9)


def speaking_chances(seconds: Array, lips: Series, sound: Series | None) -> Array:
    """Gives each face's chance at the moment from which the steps' `seconds` count. They sum to less than 1."""
    logits = _TALK_WEIGHT * lips.mean(_gaussian(seconds, _TALK_SECONDS))
    if sound is not None:
        silence = 1 - sound.mean(_gaussian(seconds, _VOICE_SECONDS))
        logits += (_agreement(seconds, lips, sound) - _SILENCE_WEIGHT * silence).max(axis=1)
    odds = np.exp(logits.clip(-30, 30))
    return odds / (1 + odds.sum())


def _agreement(seconds: Array, lips: Series, sound: Series) -> Array:
    """Gives (faces, channels): the log of how much likelier that sound is if those lips make it.

    Only the steps at which lips talk count, so that having listened is not held against the next speaker.
    """
    weights = _gaussian(seconds, _AGREEMENT_SECONDS) * lips.known * (0.5 + np.tanh(lips.values / 2) / 2)
    heard = np.pad(sound.codes * sound.known[..., None], ((0, 0), (_MOST_LAG, _MOST_LAG), (0, 0)))
    lagged = np.lib.stride_tricks.sliding_window_view(heard, len(seconds), axis=1)
    sums = np.tensordot(lips.codes * weights[..., None], lagged, ((1, 2), (3, 2)))
    ratios = np.exp(sums.clip(max=30)) @ _LAG_SHARES
    return np.minimum(np.log(_DUBBED + (1 - _DUBBED) * ratios), _MOST_AGREEMENT)


def _gaussian(seconds: Array, spread: float) -> Array:
    return np.exp(-0.5 * (seconds / spread) ** 2)
