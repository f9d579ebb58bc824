"""Observations in brief, ten times a second: all that the planner looks at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vidsal_av.core.frame import BAR_MARKS, Observation
from vidsal_av.vision.arrays import Array, ramp, resize
from vidsal_av.vision.box import Box

SAMPLE_SECONDS = 0.1
_UNSURE, _SURE = 0.3, 0.8  # A map's peak.
_HEAD_WEIGHT = 0.8
_HEAD_SHARE, _BODY_SHARE = 0.2, 0.4  # Of a subject's mass from the top: all head up to the first, none past the second.


@dataclass(frozen=True, eq=False)
class Sample:
    time: float
    seconds: float
    """How long it stands for."""
    sureness: float
    """0..1: how far its weights are to be followed."""
    weights: Array
    """Small, over the whole picture."""
    text: tuple[Box, ...]
    bar_marks: bool

    @cached_property
    def profiles(self) -> tuple[Array, Array]:
        """The weights summed onto x, and onto y."""
        return self.weights.sum(axis=0), self.weights.sum(axis=1)


def sample_of(seen: Observation, seconds: float, ignored: Sequence[Box]) -> Sample:
    saliency = resize(seen.map, (seen.map.shape[1] // 2, seen.map.shape[0] // 2))
    text, presence = tuple(line for line in seen.text_lines if not any(map(line.centred_in, ignored))), seen.presence
    if text and presence < _SURE:  # A title is the subject where there is no other.
        saliency[:], presence = 0, 1
        for line in text:
            line.of(saliency)[:] = 1
    for zone in ignored:
        zone.of(saliency)[:] = 0
    sureness = ramp(min(presence, saliency.max()), _UNSURE, _SURE) ** 2
    return Sample(seen.time, seconds, sureness, _subject_weights(saliency), text, seen.get(BAR_MARKS, False))


def _subject_weights(saliency: Array) -> Array:
    """The sure part of a map, with the top of the subject counting more: that is where heads are."""
    weights = np.clip(saliency / max(saliency.max(), _UNSURE) * 2 - 0.5, 0, 1)
    above = np.cumsum(weights.sum(axis=1))
    headness = np.interp(above / max(above[-1], 1e-6), (_HEAD_SHARE, _BODY_SHARE), (1, 0)).astype(np.float32)
    return weights * (1 + _HEAD_WEIGHT * headness)[:, None]
